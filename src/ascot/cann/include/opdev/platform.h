#pragma once

#include "opdev/common_types.h"
#include "platform/soc_spec.h"

namespace op {

// Operators compare these with < and >, so the order is CANN's.
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND910_93,
  ASCEND910_95,
  ASCEND950 = ASCEND910_95,
  ASCEND910E,
  ASCEND310,
  ASCEND310P,
  ASCEND310B,
  ASCEND310C,
  ASCEND610LITE,
  KIRINX90,
  KIRIN9030,
  ASCEND350,
  RESERVED_VERSION = 99999,
};

struct PlatformInfo {
  SocVersion GetSocVersion() const {
    return static_cast<SocVersion>(ascot::Host("aclnnSocVersion"));
  }
  NpuArch GetCurNpuArch() const {
    if (GetSocVersion() == SocVersion::ASCEND310P) return NpuArch::DAV_2002;
    return GetSocVersion() == SocVersion::ASCEND950 ? NpuArch::DAV_3510 : NpuArch::DAV_2201;
  }
  std::string GetSocLongVersion() const { return aclrtGetSocName(); }
  uint32_t GetVectorCoreNum() const { return ascot::Host("aclnnVectorCores"); }
  int64_t GetBlockSize() const { return 32; }
  int32_t GetDeviceId() const { return 0; }
  bool Valid() const { return true; }
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
  static PlatformInfo platform;
  return platform;
}

inline ge::AscendString ToString(SocVersion version) {
  return ascot::aclnn::Make<char>("aclnnDescribeSoc", version);
}

}  // namespace op
