// CANN needs this header for launches on its CPU twin. Here every launch is simulated.
#pragma once

#include "acl/acl.h"
#include "tikicpulib.h"
