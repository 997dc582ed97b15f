// The generations of the AI core. Each has the number that a kernel sees as __NPU_ARCH__.
#pragma once

#include <cstdint>

#define ASCOT_ARCH(number) DAV_##number = number
// clang-format off
enum class NpuArch : uint32_t {
  ASCOT_ARCH(1001), ASCOT_ARCH(1002), ASCOT_ARCH(2002), ASCOT_ARCH(2102), ASCOT_ARCH(2201),
  ASCOT_ARCH(3002), ASCOT_ARCH(3003), ASCOT_ARCH(3004), ASCOT_ARCH(3102), ASCOT_ARCH(3103),
  ASCOT_ARCH(3113), ASCOT_ARCH(3502), ASCOT_ARCH(3505), ASCOT_ARCH(3510), ASCOT_ARCH(5102),
  ASCOT_ARCH(9201), ASCOT_ARCH(9202), DAV_RESV = 0xFFFF
};
// clang-format on
#undef ASCOT_ARCH
