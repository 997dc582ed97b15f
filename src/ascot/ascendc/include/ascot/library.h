// The library. Its calls are generated from their declarations in ascot.asc.adv. This file has
// what those calls build on, and the few names that no declaration describes.
#pragma once

#include "../kernel_tiling/kernel_tiling.h"
#include "generated/adv_records.h"
#include "params.h"
#include "tensors.h"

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

inline constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;
inline constexpr AtanConfig defaultAtanConfig;
inline constexpr CosConfig defaultCosConfig;
inline constexpr CumSumConfig defaultCumSumConfig = ascot::kDefault<CumSumConfig>;
inline constexpr ErfConfig defaultErfConfig;
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG;
inline constexpr LayerNormConfig LNCFG_NORM;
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

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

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

#include "generated/adv.h"
