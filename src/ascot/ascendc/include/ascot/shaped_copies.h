// The copies that change the layout of their data: slices, the cube's NZ format, and several axes.
#pragma once

#include "copies.h"
#include "generated/memory_shaped_copies.h"

namespace AscendC {

struct SliceInfo {
  constexpr SliceInfo() {}
  constexpr SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t burst, uint32_t size = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(burst), shapeValue(size) {}

  uint32_t startIndex = 0, endIndex = 31, stride = 0, burstLen = 32, shapeValue = 0;
  ASCOT_RECORD(SliceInfo, p.startIndex, p.endIndex, p.stride, p.burstLen, p.shapeValue)
};

#define ASCOT_SLICE_COPY(Dst, Src)                                                   \
  template <class T>                                                                 \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, const SliceInfo* dstSlices,    \
                const SliceInfo* srcSlices, uint32_t axes = 1, ASCOT_SITE) {         \
    ascot::Call(site, "DataCopy", dst, src, ascot::List<SliceInfo>{dstSlices, axes}, \
                ascot::List<SliceInfo>{srcSlices, axes}, axes);                      \
  }
ASCOT_SLICE_COPY(LocalTensor, GlobalTensor)
ASCOT_SLICE_COPY(GlobalTensor, LocalTensor)
#undef ASCOT_SLICE_COPY

template <class T, bool smallC0 = false, template <class> class Src>
void DataCopy(const LocalTensor<T>& dst, const Src<T>& src, const Nd2NzParams& params, ASCOT_SITE) {
  if (smallC0) ascot::NotModelled(site, "the cube unit, whose small C0 format this copy makes");
  ascot::Call(site, "DataCopy", dst, src, params);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params,
              ASCOT_SITE) {
  ascot::Call(site, "DataCopy", dst, src, params);
}

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xFFFF;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
  bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultNdDmaConfig, kDefaultMultiCopyConfig;

template <uint8_t axes>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[axes] = {};
  uint32_t loopDstStride[axes] = {}, loopSize[axes] = {};
  uint8_t loopLpSize[axes] = {}, loopRpSize[axes] = {};
};
template <uint8_t axes>
using MultiCopyLoopInfo = NdDmaLoopInfo<axes>;

template <class T, uint8_t axes>
struct NdDmaParams {
  NdDmaLoopInfo<axes> loopInfo;
  T constantValue;
};
template <class T, uint8_t axes>
using MultiCopyParams = NdDmaParams<T, axes>;

template <class T, uint8_t axes, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const NdDmaParams<T, axes>& params, ASCOT_SITE) {
  using ascot::List;
  NdDmaLoopInfo<axes> loops = params.loopInfo;
  for (int axis = 0; axis < axes; ++axis) {
    if (config.loopLpSize != config.unsetPad) loops.loopLpSize[axis] = config.loopLpSize;
    if (config.loopRpSize != config.unsetPad) loops.loopRpSize[axis] = config.loopRpSize;
  }
  ascot::Bits<T> filler;
  memcpy(&filler, &params.constantValue, sizeof(T));
  ascot::Call(site, "CopyAxes", dst, src, List<uint64_t>{loops.loopSrcStride, axes},
              List<uint32_t>{loops.loopDstStride, axes}, List<uint32_t>{loops.loopSize, axes},
              List<uint8_t>{loops.loopLpSize, axes}, List<uint8_t>{loops.loopRpSize, axes},
              filler.word, config.isNearestValueMode);
}

// The simulator keeps no cache for these copies.
inline void NdDmaDci() {}

inline void SetLoopModePara(const LoopModeParams& params, DataCopyMVType path, ASCOT_SITE) {
  ascot::Call(site, "SetLoopModePara", params, path);
}

inline void ResetLoopModePara(DataCopyMVType path, ASCOT_SITE) {
  ascot::Call(site, "ResetLoopModePara", path);
}

}  // namespace AscendC
