// Making masks, and computing on them. A second name on a line is the older spelling.
#pragma once

#include "types.h"

namespace AscendC::Reg {

template <class T, const RegTrait& trait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining, ASCOT_SITE) {
  constexpr uint32_t kLaneBytes = sizeof(T) > 2 ? sizeof(T) / trait.REG_NUM : sizeof(T);
  constexpr uint32_t kLanes = VECTOR_REG_WIDTH / kLaneBytes;
  MaskReg mask;
  ASCOT_UNIT.MaskFirst(ASCOT_WHERE, mask.lanes, kLaneBytes, remaining, 1);
  remaining = remaining < kLanes ? 0 : remaining - kLanes;
  return mask;
}

template <class T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
MaskReg CreateMask(ASCOT_SITE) {
  constexpr uint32_t kLaneBytes = sizeof(T) > 2 ? sizeof(T) / trait.REG_NUM : sizeof(T);
  constexpr uint32_t kAll = VECTOR_REG_WIDTH / kLaneBytes;
  // In the order of MaskPattern.
  constexpr uint32_t kCounts[] = {kAll, 1,   2, 3, 4,        8,        16, 32,
                                  64,   128, 0, 0, kAll / 2, kAll / 4, 0};
  constexpr uint32_t kCount = kCounts[static_cast<int>(pattern)];
  constexpr int kStep = pattern == MaskPattern::M3 ? 3 : pattern == MaskPattern::M4 ? 4 : 1;
  MaskReg mask;
  ASCOT_UNIT.MaskFirst(ASCOT_WHERE, mask.lanes, kLaneBytes, kCount, kStep);
  return mask;
}

template <class T = DefaultType, int16_t offset, class U>
void MaskGenWithRegTensor(MaskReg& dst, U& src, ASCOT_SITE) {
  constexpr int kLaneBytes = sizeof(typename U::ActualT);
  static_assert(kLaneBytes == 2 || kLaneBytes == 4, "the elements must have 16 or 32 bits");
  static_assert(offset >= 0 && offset < 8 * kLaneBytes, "the offset is past the register's end");
  ASCOT_UNIT.MaskFromFlags(ASCOT_WHERE, dst.lanes, kLaneBytes, src.reg[0], offset);
}

// The mask that SetVectorMask has set.
template <class T>
MaskReg MoveMask(ASCOT_SITE) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "the elements must have 16 or 32 bits");
  ascot::reg::Register flags = {};
  __builtin_memcpy(flags.bytes, ascot::Call(site, "VectorMask"), 16);
  MaskReg mask;
  ASCOT_UNIT.MaskFromFlags(ASCOT_WHERE, mask.lanes, sizeof(T), flags, 0);
  return mask;
}

#define ASCOT_COMPARISON(mode)                                     \
  (mode == CMPMODE::LT   ? ascot::reg::Comparison::kLess           \
   : mode == CMPMODE::GT ? ascot::reg::Comparison::kGreater        \
   : mode == CMPMODE::EQ ? ascot::reg::Comparison::kEqual          \
   : mode == CMPMODE::LE ? ascot::reg::Comparison::kLessOrEqual    \
   : mode == CMPMODE::GE ? ascot::reg::Comparison::kGreaterOrEqual \
                         : ascot::reg::Comparison::kUnequal)

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
void Compare(MaskReg& dst, U& src0, U& src1, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Compare(ASCOT_WHERE, ASCOT_COMPARISON(mode), dst.lanes, src0, src1.reg, nullptr,
                     mask.lanes);
}

#define ASCOT_COMPARE_SCALAR(Name)                                                             \
  template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>               \
  void Name(MaskReg& dst, U& src, S scalar, const MaskReg& mask, ASCOT_SITE) {                 \
    const auto element = ascot::reg::ToElement<typename U::ActualT>(scalar);                   \
    ASCOT_UNIT.Compare(ASCOT_WHERE, ASCOT_COMPARISON(mode), dst.lanes, src, nullptr, &element, \
                       mask.lanes);                                                            \
  }

#define ASCOT_UNARY(Name, op)                                                              \
  inline void Name(MaskReg& dst, MaskReg& src, const MaskReg& mask, ASCOT_SITE) {          \
    ASCOT_UNIT.MaskLogic(ASCOT_WHERE, ascot::reg::Op::op, dst.lanes, src.lanes, src.lanes, \
                         mask.lanes);                                                      \
  }

#define ASCOT_BINARY(Name, op)                                                                    \
  inline void Name(MaskReg& dst, MaskReg& src0, MaskReg& src1, const MaskReg& mask, ASCOT_SITE) { \
    ASCOT_UNIT.MaskLogic(ASCOT_WHERE, ascot::reg::Op::op, dst.lanes, src0.lanes, src1.lanes,      \
                         mask.lanes);                                                             \
  }

#define ASCOT_MOVE(Name)   \
  ASCOT_UNARY(Name, kMove) \
  inline void Name(MaskReg& dst, MaskReg& src, ascot::Site = ascot::Site()) { dst = src; }

#define ASCOT_SELECT(Name)                                                                        \
  inline void Name(MaskReg& dst, MaskReg& src0, MaskReg& src1, const MaskReg& mask, ASCOT_SITE) { \
    ASCOT_UNIT.MaskSelect(ASCOT_WHERE, dst.lanes, src0.lanes, src1.lanes, mask.lanes);            \
  }

#define ASCOT_INTERLEAVE(Name, inverse)                                                            \
  template <class T>                                                                               \
  void Name(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1, ASCOT_SITE) {              \
    ASCOT_UNIT.MaskInterleave(ASCOT_WHERE, inverse, sizeof(T), dst0.lanes, dst1.lanes, src0.lanes, \
                              src1.lanes);                                                         \
  }

#define ASCOT_REPACK(Name, packs)                                                                  \
  template <HighLowPart part = HighLowPart::LOWEST>                                                \
  void Name(MaskReg& dst, MaskReg& src, ASCOT_SITE) {                                              \
    ASCOT_UNIT.MaskRepack(ASCOT_WHERE, packs, part == HighLowPart::HIGHEST, dst.lanes, src.lanes); \
  }

// clang-format off
ASCOT_COMPARE_SCALAR(Compares) ASCOT_COMPARE_SCALAR(CompareScalar)
ASCOT_UNARY(Not, kNot) ASCOT_UNARY(MaskNot, kNot)
ASCOT_BINARY(And, kAnd) ASCOT_BINARY(MaskAnd, kAnd)
ASCOT_BINARY(Or, kOr) ASCOT_BINARY(MaskOr, kOr)
ASCOT_BINARY(Xor, kXor) ASCOT_BINARY(MaskXor, kXor)
ASCOT_MOVE(Move) ASCOT_MOVE(MaskMov)
ASCOT_SELECT(Select) ASCOT_SELECT(MaskSel)
ASCOT_INTERLEAVE(Interleave, false) ASCOT_INTERLEAVE(MaskInterleave, false)
ASCOT_INTERLEAVE(DeInterleave, true) ASCOT_INTERLEAVE(MaskDeInterleave, true)
ASCOT_REPACK(Pack, true) ASCOT_REPACK(MaskPack, true)
ASCOT_REPACK(UnPack, false) ASCOT_REPACK(MaskUnPack, false)
// clang-format on

#undef ASCOT_COMPARISON
#undef ASCOT_COMPARE_SCALAR
#undef ASCOT_UNARY
#undef ASCOT_BINARY
#undef ASCOT_MOVE
#undef ASCOT_SELECT
#undef ASCOT_INTERLEAVE
#undef ASCOT_REPACK

}  // namespace AscendC::Reg
