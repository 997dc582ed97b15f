// What host code asks about the chip.
#pragma once

#include "platform/platform_infos_def.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// clang-format off
enum class SocVersion {
  ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, AS31XM1, ASCEND031,
  ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS,
  HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350,
  ASCEND910_95 = ASCEND950, RESERVED_VERSION = 99999
};
// clang-format on

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* infos) : infos_(infos) {}

  NpuArch GetCurNpuArch() const { return NpuArch(infos_->architecture); }
  // As in CANN, a 910_93 says that it is a 910B.
  SocVersion GetSocVersion() const {
    if (GetCurNpuArch() == NpuArch::DAV_2002) return SocVersion::ASCEND310P;
    return Is910B() ? SocVersion::ASCEND910B : SocVersion::ASCEND950;
  }

  uint32_t GetCoreNum() const { return infos_->GetCoreNum(); }
  uint32_t GetCoreNumAiv() const { return infos_->vector_cores; }
  uint32_t GetCoreNumAic() const { return infos_->cube_cores; }
  uint32_t GetCoreNumVector() const { return infos_->spare_vector_cores; }
  uint32_t GetVecRegLen() const { return GetCurNpuArch() == NpuArch::DAV_3510 ? 256 : 0; }

  // Each block of a mixed kernel is one cube core with its share of the vector cores.
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    if (!cubes || cubes > vectors) return slices;
    const uint32_t share = vectors / cubes, blocks = (slices + share - 1) / share;
    return share == 2 && blocks > cubes ? 0 : blocks;
  }
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    return CalcTschNumBlocks(slices, cubes, vectors);
  }

  void GetCoreMemSize(CoreMemType type, uint64_t& size) const {
    size = type < CoreMemType::RESERVED ? infos_->bytes[int(type)] : 0;
    if (type == CoreMemType::UB || type == CoreMemType::L1) size -= infos_->unreported_bytes;
    if (type == CoreMemType::UB) size -= reserved_bytes_;
  }
  void GetCoreMemBw(CoreMemType type, uint64_t& rate) const {
    infos_->GetLocalMemBw(fe::LocalMemType(type), rate);
  }
  void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192 << int(size); }

  uint32_t GetLibApiWorkSpaceSize() const {
    return (GetCurNpuArch() == NpuArch::DAV_2002 ? 2 : 16) * kMebibyte;
  }
  uint32_t GetResCubeGroupWorkSpaceSize() const { return Is910B() ? kMebibyte : -1; }
  uint32_t GetResGroupBarrierWorkSpaceSize() const { return Is910B() ? kMebibyte : -1; }

 private:
  friend class PlatformAscendCManager;
  static constexpr uint32_t kMebibyte = 1 << 20;
  bool Is910B() const { return GetCurNpuArch() == NpuArch::DAV_2201; }

  fe::PlatFormInfos* infos_;
  uint32_t reserved_bytes_ = 0;
};

class PlatformAscendCManager {
 public:
  // Describes the SoC of this name, or else the active device. It is null for an unknown name.
  static PlatformAscendC* GetInstance(const char* soc = nullptr) {
    static PlatformAscendC platform(nullptr);
    const int64_t infos = ascot::Host("ActivePlatform", soc);
    if (!infos) return nullptr;
    platform.infos_ = reinterpret_cast<fe::PlatFormInfos*>(infos);
    return &platform;
  }
};

}  // namespace platform_ascendc
