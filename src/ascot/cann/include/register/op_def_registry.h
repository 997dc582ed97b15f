#pragma once
#include "op_def.h"
