// The library. Its calls are generated from their declarations in ascot.asc.adv. This file has
// what those calls build on, and the few names that no declaration describes.
#pragma once

#include "../kernel_tiling/kernel_tiling.h"
#include "generated/adv_records.h"
#include "params.h"
#include "tensors.h"
#include "traits.h"

namespace ascot {

template <class Tiling>
List<uint32_t> WordsOf(const Tiling& tiling) {
  return {reinterpret_cast<const uint32_t*>(&tiling), sizeof tiling / sizeof(uint32_t)};
}

// A tensor that some options leave unused, and that may then have no buffer.
template <class T>
struct Spare {
  const AscendC::LocalTensor<T>& tensor;

  friend void Put(Writer& out, Spare spare) {
    spare.tensor.GetSize() ? Put(out, spare.tensor) : Put(out, nullptr);
  }
};

template <class T>
Spare<T> SpareOf(const AscendC::LocalTensor<T>& tensor) {
  return {tensor};
}

template <>
inline constexpr AscendC::CumSumConfig kDefault<AscendC::CumSumConfig>{true, false, true};

}  // namespace ascot

namespace AscendC {

// The options of the calls that have none but a reserved flag.
struct ReservedConfig {
  bool isReuseSource;
};
using BitwiseAndConfig = ReservedConfig;
using BitwiseNotConfig = ReservedConfig;
using BitwiseOrConfig = ReservedConfig;
using BitwiseXorConfig = ReservedConfig;
using ClampConfig = ReservedConfig;
using FmaConfig = ReservedConfig;
using IsInfConfig = ReservedConfig;
using IsNanConfig = ReservedConfig;
using LogicalAndConfig = ReservedConfig;
using LogicalNotConfig = ReservedConfig;
using LogicalOrConfig = ReservedConfig;
using LogicalXorConfig = ReservedConfig;
using RintConfig = ReservedConfig;
using SinCosConfig = ReservedConfig;

inline constexpr ReservedConfig DEFAULT_BITWISE_AND_CONFIG{}, DEFAULT_BITWISE_NOT_CONFIG{},
    DEFAULT_BITWISE_OR_CONFIG{}, DEFAULT_BITWISE_XOR_CONFIG{}, DEFAULT_CLAMP_CONFIG{},
    DEFAULT_FMA_CONFIG{}, DEFAULT_IS_INF_CONFIG{}, DEFAULT_IS_NAN_CONFIG{},
    DEFAULT_LOGICAL_AND_CONFIG{}, DEFAULT_LOGICAL_NOT_CONFIG{}, DEFAULT_LOGICAL_OR_CONFIG{},
    DEFAULT_LOGICAL_XOR_CONFIG{}, DEFAULT_RINT_CONFIG{}, DEFAULT_SINCOS_CONFIG{};
inline constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;
inline constexpr AtanConfig defaultAtanConfig;
inline constexpr CosConfig defaultCosConfig;
inline constexpr CumSumConfig defaultCumSumConfig = ascot::kDefault<CumSumConfig>;
inline constexpr ErfConfig defaultErfConfig;
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG;
inline constexpr LayerNormConfig LNCFG_NORM;
inline constexpr LogicalAndsConfig DEFAULT_LOGICAL_ANDS_CONFIG;
inline constexpr LogicalOrsConfig DEFAULT_LOGICAL_ORS_CONFIG;
inline constexpr NormalizeConfig NLCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NOBETA{ReducePattern::AR, -1, true, false};
inline constexpr NormalizeConfig NLCFG_NOGAMMA{ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT{ReducePattern::AR, -1, true, true};
inline constexpr PowerConfig defaultPowerConfig;
inline constexpr SinConfig defaultSinConfig;
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;
inline constexpr SortConfig DEFAULT_SORT_CONFIG;
inline constexpr TanhConfig DEFAULT_TANH_CONFIG;
inline constexpr TopKConfig defaultTopKConfig;
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG;
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

inline constexpr uint16_t PHILOX_KEY_SIZE = 2, PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];

namespace Pattern::Reduce {
struct AR {
  static constexpr ReducePattern kValue = ReducePattern::AR;
};
struct RA {
  static constexpr ReducePattern kValue = ReducePattern::RA;
};
}  // namespace Pattern::Reduce

// Broadcast takes the shapes again, so only their rank is kept.
struct BroadcastTiling {
  uint32_t oriRank;
};

template <class T, int = -1, uint32_t* = nullptr, uint32_t* = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool,
                            BroadcastTiling& tiling) {
  tiling.oriRank = rank;
}

template <class Src, class Dst>
struct TransDataParams {
  Src srcLayout;
  Dst dstLayout;
};

}  // namespace AscendC

namespace ascot {

// The sizes of whichever of TransData's layouts is NCDHW. The packed ones have more axes.
struct PlainShape {
  static constexpr int kAxes = 5;
  uint32_t sizes[kAxes] = {};

  template <class Src, class Dst>
  explicit PlainShape(const AscendC::TransDataParams<Src, Dst>& params) {
    const auto take = [this](auto... each) {
      uint32_t* next = sizes;
      if constexpr (sizeof...(each) == kAxes) ((*next++ = each), ...);
    };
    std::apply(take, params.srcLayout.GetShape());
    std::apply(take, params.dstLayout.GetShape());
  }

  List<uint32_t> Words() const { return {sizes, kAxes}; }
};

}  // namespace ascot

#include "generated/adv.h"
