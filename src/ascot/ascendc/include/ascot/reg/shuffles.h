// Filling registers, and moving elements between lanes. A second name on a line is the older one.
#pragma once

#include "options.h"

namespace AscendC::Reg {

template <class T = DefaultType, class U, class S>
void Duplicate(S& dst, U scalar, ASCOT_SITE) {
  const auto element = ascot::reg::ToElement<typename S::ActualT>(scalar);
  ASCOT_UNIT.ComputeWithScalar(ASCOT_WHERE, ascot::reg::Op::kMove, {}, dst, nullptr, &element,
                               nullptr);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S,
          class = std::enable_if_t<!std::is_same_v<U, S>>>
void Duplicate(S& dst, U scalar, const MaskReg& mask, ASCOT_SITE) {
  const auto element = ascot::reg::ToElement<typename S::ActualT>(scalar);
  ASCOT_UNIT.ComputeWithScalar(ASCOT_WHERE, ascot::reg::Op::kMove, ascot::reg::kMode<mode>, dst,
                               nullptr, &element, &mask.lanes);
}

template <class T = DefaultType, HighLowPart lane = HighLowPart::LOWEST,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
void Duplicate(S& dst, S& src, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Broadcast(ASCOT_WHERE, lane == HighLowPart::HIGHEST, ascot::reg::kMode<mode>, dst, src,
                       mask.lanes);
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
void Arange(S& dst, U start, ASCOT_SITE) {
  const auto element = ascot::reg::ToElement<typename S::ActualT>(start);
  ASCOT_UNIT.Arange(ASCOT_WHERE, order == IndexOrder::DECREASE_ORDER, dst, &element);
}

template <class T = DefaultType, class U>
void Select(U& dst, U& src0, U& src1, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Select(ASCOT_WHERE, dst, src0.reg, src1.reg, mask.lanes);
}

template <class T = DefaultType, class U = DefaultType, class S, class V>
void Gather(S& dst, S& src, V& index, ASCOT_SITE) {
  ASCOT_UNIT.Permute(ASCOT_WHERE, dst, src, index);
}

#define ASCOT_MOVE(Name)                                                                          \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U>          \
  void Name(U& dst, U& src, const MaskReg& mask, ASCOT_SITE) {                                    \
    ASCOT_UNIT.Compute(ASCOT_WHERE, ascot::reg::Op::kMove, ascot::reg::kMode<mode>, dst, src.reg, \
                       src.reg, &mask.lanes);                                                     \
  }                                                                                               \
  template <class T = DefaultType, class U>                                                       \
  void Name(U& dst, U& src, ASCOT_SITE) {                                                         \
    ASCOT_UNIT.Compute(ASCOT_WHERE, ascot::reg::Op::kMove, {}, dst, src.reg, src.reg, nullptr);   \
  }

#define ASCOT_INTERLEAVE(Name, inverse)                                  \
  template <class T = DefaultType, class U>                              \
  void Name(U& dst0, U& dst1, U& src0, U& src1, ASCOT_SITE) {            \
    ASCOT_UNIT.Interleave(ASCOT_WHERE, inverse, dst0, dst1, src0, src1); \
  }

#define ASCOT_REPACK(Name, Wide, Narrow)                                                          \
  template <class T = DefaultType, class U = DefaultType, HighLowPart part = HighLowPart::LOWEST, \
            class S, class V>                                                                     \
  void Name(S& dst, V& src, ASCOT_SITE) {                                                         \
    static_assert(sizeof(typename Wide::ActualT) == 2 * sizeof(typename Narrow::ActualT),         \
                  "one element type must be twice as wide as the other");                         \
    ASCOT_UNIT.Repack(ASCOT_WHERE, part == HighLowPart::HIGHEST, dst, src);                       \
  }

#define ASCOT_SQUEEZE(Name)                                                                      \
  template <class T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, class U> \
  void Name(U& dst, U& src, const MaskReg& mask, ASCOT_SITE) {                                   \
    ASCOT_UNIT.Squeeze(ASCOT_WHERE, store == GatherMaskMode::STORE_REG, dst, src, mask.lanes);   \
  }

#define ASCOT_UNSQUEEZE(Name)                           \
  template <class T = DefaultType, class U>             \
  void Name(U& dst, const MaskReg& mask, ASCOT_SITE) {  \
    ASCOT_UNIT.Unsqueeze(ASCOT_WHERE, dst, mask.lanes); \
  }

// clang-format off
ASCOT_MOVE(Move) ASCOT_MOVE(Copy)
ASCOT_INTERLEAVE(Interleave, false)
ASCOT_INTERLEAVE(DeInterleave, true)
ASCOT_REPACK(Pack, V, S)
ASCOT_REPACK(UnPack, S, V)
ASCOT_SQUEEZE(Squeeze) ASCOT_SQUEEZE(GatherMask)
ASCOT_UNSQUEEZE(Unsqueeze) ASCOT_UNSQUEEZE(PrefixSum)
// clang-format on

#undef ASCOT_MOVE
#undef ASCOT_INTERLEAVE
#undef ASCOT_REPACK
#undef ASCOT_SQUEEZE
#undef ASCOT_UNSQUEEZE

}  // namespace AscendC::Reg

// The compiler's own spelling of Duplicate, which kernels use on one part of a 64-bit register.
inline constexpr ascot::reg::Mode MODE_ZEROING = {false, false}, MODE_MERGING = {true, false};

template <class S, class U>
void vdup(S& dst, U scalar, const AscendC::Reg::MaskReg& mask, ascot::reg::Mode mode, ASCOT_SITE) {
  const auto element = ascot::reg::ToElement<typename S::ActualT>(scalar);
  ASCOT_UNIT.ComputeWithScalar(ASCOT_WHERE, ascot::reg::Op::kMove, mode, dst, nullptr, &element,
                               &mask.lanes);
}
