// The template arguments that choose how an instruction masks, rounds and treats subnormals.
#pragma once

#include "../generated/vector_precision.h"
#include "types.h"

namespace AscendC {

enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

namespace Reg {

using AscendC::ReduceType;

template <class Algo>
struct SpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  Algo algo = Algo::INTRINSIC;

  constexpr bool KeepsSubnormals() const { return algo == Algo::PRECISION_1ULP_FTZ_FALSE; }
};
using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = SpecificMode<LogAlgo>;
using Log2SpecificMode = SpecificMode<Log2Algo>;
using Log10SpecificMode = SpecificMode<Log10Algo>;

template <class Algo>
struct PreciseMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  Algo algo = Algo::INTRINSIC;

  constexpr bool KeepsSubnormals() const {
    if constexpr (std::is_same_v<Algo, SqrtAlgo>) {
      if (precisionMode || algo == Algo::FAST_INVERSE) return true;
    }
    return algo == Algo::PRECISION_1ULP_FTZ_FALSE || algo == Algo::PRECISION_0ULP_FTZ_FALSE;
  }
};
using DivSpecificMode = PreciseMode<DivAlgo>;
using SqrtSpecificMode = PreciseMode<SqrtAlgo>;

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait kDefaultCastTrait;

}  // namespace Reg

// CANN's library defines these for itself, and kernels have come to use them.
inline constexpr Reg::CastTrait layoutZMrgZ = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN,
                                               Reg::MaskMergeMode::ZEROING};
inline constexpr Reg::CastTrait LayoutZMrgZRndRSatNS = {
    Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

}  // namespace AscendC

namespace ascot::reg {

constexpr Mode ModeOf(AscendC::Reg::MaskMergeMode mode) {
  return {mode == AscendC::Reg::MaskMergeMode::MERGING, false};
}

template <class Specific>
constexpr Mode ModeOf(const Specific* mode) {
  return {ModeOf(mode->mrgMode).merges, mode->KeepsSubnormals()};
}

template <auto mode>
inline constexpr Mode kMode = ModeOf(mode);

constexpr Rounding RoundingOf(AscendC::RoundMode mode) {
  switch (mode) {
    case AscendC::RoundMode::CAST_FLOOR:
      return Rounding::kFloor;
    case AscendC::RoundMode::CAST_CEIL:
      return Rounding::kCeiling;
    case AscendC::RoundMode::CAST_ROUND:
      return Rounding::kAway;
    case AscendC::RoundMode::CAST_TRUNC:
      return Rounding::kTruncate;
    case AscendC::RoundMode::CAST_ODD:
      return Rounding::kOdd;
    case AscendC::RoundMode::CAST_HYBRID:
      return Rounding::kHybrid;
    default:
      return Rounding::kEven;
  }
}

constexpr int PlaceOf(AscendC::Reg::RegLayout layout) {
  return layout == AscendC::Reg::RegLayout::UNKNOWN ? 0 : static_cast<int>(layout);
}

}  // namespace ascot::reg
