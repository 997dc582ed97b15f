// Profiling and dump hooks, which record nothing here.
#pragma once

#include "opdev/op_log.h"

#define OP_TYPE_REGISTER(name) static_assert(true, "");
#define L0_DFX(...) ((void)0);
#define L2_DFX_PHASE_1(...) ((void)0);
#define L2_DFX_PHASE_1_WITHOUT_CACHE(...) ((void)0);
#define L2_DFX_PHASE_2(...) ((void)0);
