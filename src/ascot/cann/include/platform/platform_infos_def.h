// The description of a chip that tiling code is given. Python fills it: see cann/platform.py.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "ascot/host.h"
#include "soc_spec.h"

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
 public:
  // Describes the active device.
  bool Init() {
    *this = *reinterpret_cast<const PlatFormInfos*>(ascot::Host("ActivePlatform", ""));
    return true;
  }
  uint32_t GetCoreNum() const { return vector_cores; }
  uint32_t GetCoreNumWithLock() const { return vector_cores; }
  uint32_t GetCoreNumByType(const std::string& type) const {
    return type == "VectorCore" || type == "MIX_AIV" ? vector_cores : cube_cores;
  }
  void GetLocalMemSize(LocalMemType type, uint64_t& size) const { size = bytes[int(type)]; }
  void GetLocalMemBw(LocalMemType type, uint64_t& rate) const {
    rate = type == LocalMemType::L2 ? l2_rate : type == LocalMemType::HBM ? hbm_rate : 0;
  }
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const {
    const int64_t text = ascot::Host("PlatformSetting", this, label.c_str(), key.c_str());
    if (text) value = reinterpret_cast<const char*>(text);
    return text;
  }
  bool GetPlatformResWithLock(const std::string& label, const std::string& key,
                              std::string& value) const {
    return GetPlatformRes(label, key, value);
  }

  const char *soc_name, *short_soc_name;
  uint64_t architecture, vector_cores, cube_cores, spare_vector_cores;
  uint64_t bytes[9];  // in the order of platform_ascendc::CoreMemType
  uint64_t unreported_bytes, l2_rate, hbm_rate;
};

}  // namespace fe
