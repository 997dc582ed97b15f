// Arithmetic, logic, conversions and reductions. A second name on a line is the older spelling.
#pragma once

#include "options.h"

namespace AscendC::Reg {

#define ASCOT_UNARY(Name, op)                                                                  \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U>                \
  void Name(U& dst, U& src, const MaskReg& mask, ASCOT_SITE) {                                 \
    ASCOT_UNIT.Compute(ASCOT_WHERE, ascot::reg::Op::op, ascot::reg::kMode<mode>, dst, src.reg, \
                       src.reg, &mask.lanes);                                                  \
  }

#define ASCOT_BINARY(Name, op)                                                                  \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U>                 \
  void Name(U& dst, U& src0, U& src1, const MaskReg& mask, ASCOT_SITE) {                        \
    ASCOT_UNIT.Compute(ASCOT_WHERE, ascot::reg::Op::op, ascot::reg::kMode<mode>, dst, src0.reg, \
                       src1.reg, &mask.lanes);                                                  \
  }

#define ASCOT_WITH_SCALAR(Name, op)                                                               \
  template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S> \
  void Name(S& dst, S& src, U scalar, const MaskReg& mask, ASCOT_SITE) {                          \
    const auto element = ascot::reg::ToElement<typename S::ActualT>(scalar);                      \
    ASCOT_UNIT.ComputeWithScalar(ASCOT_WHERE, ascot::reg::Op::op, ascot::reg::kMode<mode>, dst,   \
                                 src.reg, &element, &mask.lanes);                                 \
  }

#define ASCOT_SHIFT(Name, op)                                                                   \
  template <class T = DefaultType, class U = DefaultType,                                       \
            MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>                      \
  void Name(S& dst, S& src, V& amounts, const MaskReg& mask, ASCOT_SITE) {                      \
    static_assert(                                                                              \
        sizeof(typename S::ActualT) == sizeof(typename V::ActualT) && S::REG_NUM == V::REG_NUM, \
        "the amounts must be as wide as the elements");                                         \
    ASCOT_UNIT.Compute(ASCOT_WHERE, ascot::reg::Op::op, ascot::reg::kMode<mode>, dst, src.reg,  \
                       amounts.reg, &mask.lanes);                                               \
  }

#define ASCOT_CARRY(Name, subtracts)                                                       \
  template <class T = DefaultType, class U>                                                \
  void Name(MaskReg& carry, U& dst, U& src0, U& src1, const MaskReg& mask, ASCOT_SITE) {   \
    ASCOT_UNIT.AddWithCarry(ASCOT_WHERE, subtracts, carry.lanes, dst, src0, src1, nullptr, \
                            mask.lanes);                                                   \
  }

#define ASCOT_CARRY_IN(Name, subtracts)                                                            \
  template <class T = DefaultType, class U>                                                        \
  void Name(MaskReg& carry, U& dst, U& src0, U& src1, const MaskReg& carryIn, const MaskReg& mask, \
            ASCOT_SITE) {                                                                          \
    ASCOT_UNIT.AddWithCarry(ASCOT_WHERE, subtracts, carry.lanes, dst, src0, src1, &carryIn.lanes,  \
                            mask.lanes);                                                           \
  }

#define ASCOT_EXP_SUB(Name)                                                                   \
  template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO, \
            MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>                    \
  void Name(S& dst, V& src0, V& src1, const MaskReg& mask, ASCOT_SITE) {                      \
    ASCOT_UNIT.ExpSub(ASCOT_WHERE, ascot::reg::PlaceOf(layout), dst, src0, src1, mask.lanes); \
  }

#define ASCOT_MULS_CAST(Name)                                                                    \
  template <class T = DefaultType, class U = DefaultType, class Scalar,                          \
            RegLayout layout = RegLayout::ZERO, class S, class V>                                \
  void Name(S& dst, V& src, Scalar scalar, const MaskReg& mask, ASCOT_SITE) {                    \
    ASCOT_UNIT.MulsCast(ASCOT_WHERE, ascot::reg::PlaceOf(layout), dst, src, scalar, mask.lanes); \
  }

// The last argument is the template parameters that come before the mode.
#define ASCOT_REDUCE(Name, type, group, ...)                                                    \
  template <__VA_ARGS__, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>         \
  void Name(S& dst, const V& src, const MaskReg& mask, ASCOT_SITE) {                            \
    constexpr auto kReduction = type == ReduceType::SUM   ? ascot::reg::Reduction::kSum         \
                                : type == ReduceType::MAX ? ascot::reg::Reduction::kMax         \
                                                          : ascot::reg::Reduction::kMin;        \
    ASCOT_UNIT.Reduce(ASCOT_WHERE, kReduction, ascot::reg::Group::group, dst, src, mask.lanes); \
  }

// clang-format off
ASCOT_UNARY(Abs, kAbs)
ASCOT_UNARY(Neg, kNeg)
ASCOT_UNARY(Relu, kRelu)
ASCOT_UNARY(Exp, kExp)
ASCOT_UNARY(Sqrt, kSqrt)
ASCOT_UNARY(Ln, kLn) ASCOT_UNARY(Log, kLn)
ASCOT_UNARY(Log2, kLog2)
ASCOT_UNARY(Log10, kLog10)
ASCOT_UNARY(Not, kNot)

ASCOT_BINARY(Add, kAdd)
ASCOT_BINARY(Sub, kSub)
ASCOT_BINARY(Mul, kMul)
ASCOT_BINARY(Div, kDiv)
ASCOT_BINARY(Max, kMax)
ASCOT_BINARY(Min, kMin)
ASCOT_BINARY(Prelu, kPrelu)
ASCOT_BINARY(And, kAnd)
ASCOT_BINARY(Or, kOr)
ASCOT_BINARY(Xor, kXor)
ASCOT_BINARY(AbsSub, kAbsSub) ASCOT_BINARY(FusedAbsSub, kAbsSub)
ASCOT_BINARY(MulAddDst, kMulAddDst) ASCOT_BINARY(Mula, kMulAddDst)
ASCOT_BINARY(MulDstAdd, kMulDstAdd) ASCOT_BINARY(FusedMulDstAdd, kMulDstAdd)

ASCOT_WITH_SCALAR(Adds, kAdd)
ASCOT_WITH_SCALAR(Muls, kMul)
ASCOT_WITH_SCALAR(Maxs, kMax)
ASCOT_WITH_SCALAR(Mins, kMin)
ASCOT_WITH_SCALAR(LeakyRelu, kPrelu)
ASCOT_WITH_SCALAR(Axpy, kMulAddDst)
ASCOT_WITH_SCALAR(ShiftLefts, kShiftLeft)
ASCOT_WITH_SCALAR(ShiftRights, kShiftRight)

ASCOT_SHIFT(ShiftLeft, kShiftLeft)
ASCOT_SHIFT(ShiftRight, kShiftRight)

ASCOT_CARRY(Add, false) ASCOT_CARRY(AddCarryOut, false)
ASCOT_CARRY(Sub, true) ASCOT_CARRY(SubCarryOut, true)
ASCOT_CARRY_IN(AddC, false) ASCOT_CARRY_IN(AddCarryOuts, false)
ASCOT_CARRY_IN(SubC, true) ASCOT_CARRY_IN(SubCarryOuts, true)

ASCOT_EXP_SUB(ExpSub) ASCOT_EXP_SUB(FusedExpSub)
ASCOT_MULS_CAST(MulsCast) ASCOT_MULS_CAST(FusedMulsCast)

ASCOT_REDUCE(Reduce, type, kRegister,
             ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType)
ASCOT_REDUCE(ReduceSum, ReduceType::SUM, kRegister, class T = DefaultType, class U = DefaultType)
ASCOT_REDUCE(ReduceMax, ReduceType::MAX, kRegister, class T = DefaultType)
ASCOT_REDUCE(ReduceMin, ReduceType::MIN, kRegister, class T = DefaultType)
ASCOT_REDUCE(ReduceDataBlock, type, kBlock, ReduceType type = ReduceType::SUM, class T = DefaultType)
ASCOT_REDUCE(ReduceDataBlock, type, kBlock, ReduceType type, class T, class U)
ASCOT_REDUCE(ReduceSumWithDataBlock, ReduceType::SUM, kBlock, class T = DefaultType)
ASCOT_REDUCE(ReduceMaxWithDataBlock, ReduceType::MAX, kBlock, class T = DefaultType)
ASCOT_REDUCE(ReduceMinWithDataBlock, ReduceType::MIN, kBlock, class T = DefaultType)
ASCOT_REDUCE(PairReduceElem, ReduceType::SUM, kPair,
             PairReduce = PairReduce::SUM, class T = DefaultType)
ASCOT_REDUCE(PairReduceSum, ReduceType::SUM, kPair, class T = DefaultType);
// clang-format on

#undef ASCOT_UNARY
#undef ASCOT_BINARY
#undef ASCOT_WITH_SCALAR
#undef ASCOT_SHIFT
#undef ASCOT_CARRY
#undef ASCOT_CARRY_IN
#undef ASCOT_EXP_SUB
#undef ASCOT_MULS_CAST
#undef ASCOT_REDUCE

// The modulus of a complex number.
template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class S, class V, class = std::enable_if_t<S::kType != V::kType>>
void Abs(S& dst, V& src, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Modulus(ASCOT_WHERE, dst, src, mask.lanes);
}

template <class T = DefaultType, class U>
void Mull(U& low, U& high, U& src0, U& src1, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.MultiplyWide(ASCOT_WHERE, low, high, src0, src1, mask.lanes);
}

template <class T = DefaultType, class U = DefaultType, const CastTrait& trait = kDefaultCastTrait,
          class S, class V>
void Cast(S& dst, V& src, const MaskReg& mask, ASCOT_SITE) {
  constexpr ascot::reg::Conversion kConversion = {
      ascot::reg::PlaceOf(trait.layoutMode), trait.satMode == SatMode::SAT,
      trait.mrgMode == MaskMergeMode::MERGING, ascot::reg::RoundingOf(trait.roundMode)};
  ASCOT_UNIT.Cast(ASCOT_WHERE, kConversion, dst, src, mask.lanes);
}

template <class T = DefaultType, RoundMode rounding = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
void Truncate(S& dst, S& src, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Truncate(ASCOT_WHERE, ascot::reg::RoundingOf(rounding), dst, src, mask.lanes);
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType bin, HistogramsType type,
          class S, class V>
void Histograms(V& dst, S& src, const MaskReg& mask, ASCOT_SITE) {
  ASCOT_UNIT.Histogram(ASCOT_WHERE, bin == HistogramsBinType::BIN1,
                       type == HistogramsType::ACCUMULATE, dst, src, mask.lanes);
}

}  // namespace AscendC::Reg
