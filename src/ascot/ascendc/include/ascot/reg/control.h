// The special registers: CTRL, which holds the saturation modes, and AR, which counts bytes.
#pragma once

#include <utility>

#include "types.h"

namespace ascot::reg {

inline void SetControl(Site site, uint64_t value, bool is_default) {
  const auto overflows = [](uint64_t control) {
    const bool is_global = control >> kGlobalSaturationBit & 1;
    return std::pair<bool, bool>(is_global && !(control >> kKeepInfinitiesBit & 1),
                                 is_global && control >> kWrapCastsBit & 1);
  };
  const auto before = overflows(std::exchange(ASCOT_UNIT.control, value)), now = overflows(value);
  if (now != before || is_default) Call(site, "SetSaturation", now.first, now.second, is_default);
}

template <int first, int last>
uint64_t ControlWith(uint64_t value) {
  static_assert(0 <= first && first <= last && last < 64, "CTRL has bits 0 to 63");
  const uint64_t field = ~0ULL >> (63 - last + first) << first;
  return (ASCOT_UNIT.control & ~field) | (value << first & field);
}

}  // namespace ascot::reg

inline int64_t get_ctrl() { return ASCOT_UNIT.control; }
inline void set_ctrl(uint64_t value, ASCOT_SITE) { ascot::reg::SetControl(site, value, false); }
constexpr uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(1ULL << bit); }
constexpr uint64_t sbitset1(uint64_t value, int64_t bit) { return value | 1ULL << bit; }

namespace AscendC {

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr() {
  static_assert(0 <= startBit && startBit <= endBit && endBit < 64, "CTRL has bits 0 to 63");
  return static_cast<uint64_t>(get_ctrl()) << (63 - endBit) >> (63 - endBit + startBit);
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, ASCOT_SITE) {
  set_ctrl(ascot::reg::ControlWith<startBit, endBit>(value), site);
}

template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr(ASCOT_SITE) {
  constexpr uint64_t kDefault = ascot::reg::kResetControl >> startBit;
  ascot::reg::SetControl(site, ascot::reg::ControlWith<startBit, endBit>(kDefault), true);
}

enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg = SpecialPurposeReg::AR>
int64_t GetSpr() {
  return ASCOT_UNIT.stored_bytes;
}

template <SpecialPurposeReg = SpecialPurposeReg::AR>
void ClearSpr() {
  ASCOT_UNIT.stored_bytes = 0;
}

namespace Reg {
using AscendC::ClearSpr, AscendC::GetSpr;

template <MemType src, MemType dst>
void LocalMemBar(ASCOT_SITE) {
  ASCOT_UNIT.Barrier(ASCOT_WHERE, src, dst);
}
}  // namespace Reg

}  // namespace AscendC
