#pragma once
#include "runtime_attrs.h"
