// Facts about the chip, from a tiling context.
#pragma once

#include "../../../exe_graph/runtime/tiling_context.h"
#include "../../../tiling/platform/platform_ascendc.h"
#include "../../log/log.h"

#define ASCOT_FACT(Name, value)                                             \
  template <class Context>                                                  \
  uint32_t Get##Name(const Context* context) {                              \
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo()); \
    uint64_t ub_bytes;                                                      \
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);   \
    return value;                                                           \
  }

namespace Ops::Base {

ASCOT_FACT(AivCoreNum, platform.GetCoreNumAiv())
ASCOT_FACT(AicCoreNum, platform.GetCoreNumAic())
ASCOT_FACT(WorkspaceSize, platform.GetLibApiWorkSpaceSize())
ASCOT_FACT(UbSize, ub_bytes)
ASCOT_FACT(UbBlockSize, 32)
ASCOT_FACT(VRegSize, 256)
ASCOT_FACT(CacheLineSize, 256)
ASCOT_FACT(SectorCacheLineSize, 128)
ASCOT_FACT(NddmaDcacheSize, 8192)
ASCOT_FACT(SimtMaxThreadNum, 2048)
ASCOT_FACT(SimtMaxDCacheSize, 131072)

}  // namespace Ops::Base

#undef ASCOT_FACT
