#pragma once
#include "opdev/fast_vector.h"
