// The register API of the Ascend 950, under both of its spellings.
#pragma once

#include <utility>

#include "bridge.h"
#include "generated/vector_precision.h"

// These functions only pass their operands on, once for every 256 bytes, so checks would cost much.
#ifdef __clang__
#pragma clang attribute push([[clang::no_sanitize("kernel-address", "undefined")]], \
                             apply_to = function)
#endif
#include "reg/arithmetic.h"
#include "reg/control.h"
#include "reg/dump.h"
#include "reg/functions.h"
#include "reg/masks.h"
#include "reg/shuffles.h"
#include "reg/transfers.h"
#ifdef __clang__
#pragma clang attribute pop
#endif

namespace AscendC {
namespace MicroAPI = Reg;
}
