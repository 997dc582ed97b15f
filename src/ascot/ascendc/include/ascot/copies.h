// The plain copies between GM and UB, and within UB. They go straight to the machine.
#pragma once

#include "params.h"
#include "tensors.h"

namespace ascot {

template <class T>
ASCOT_UNCHECKED CopyEnd EndOf(const AscendC::LocalTensor<T>& tensor) {
  return {&tensor.ascot_place, {}};
}

template <class T>
ASCOT_UNCHECKED CopyEnd EndOf(const AscendC::GlobalTensor<T>& tensor) {
  return {nullptr, tensor.ascot_place};
}

// A copy does not look at its elements, so any type of a number's size moves as that number does.
template <class T>
inline constexpr const char* kCopiedAs = DtypeName<T>()   ? DtypeName<T>()
                                         : sizeof(T) == 1 ? "uint8"
                                         : sizeof(T) == 2 ? "uint16"
                                         : sizeof(T) == 4 ? "uint32"
                                         : sizeof(T) == 8 ? "uint64"
                                                          : "";

ASCOT_UNCHECKED inline void Copy(Site site, const CopyEnd& dst, const CopyEnd& src,
                                 const CopyParams& params) {
  ASCOT_MACHINE(copy, site, &dst, &src, &params);
}

template <class T, class Params>
ASCOT_UNCHECKED CopyParams Bursts(CopyForm form, const Params& params) {
  return {form,
          kCopiedAs<T>,
          kBits<T>,
          params.blockCount,
          params.blockLen,
          params.srcStride,
          params.dstStride};
}

template <class Pad>
CopyParams Padded(CopyParams copy, const Pad& pad) {
  copy.is_pad = pad.isPad, copy.left = pad.leftPadding, copy.right = pad.rightPadding;
  if (pad.isPad) memcpy(&copy.pad_bits, &pad.paddingValue, (copy.element_bits + 7) / 8);
  return copy;
}

constexpr CopyForm FormOf(AscendC::PaddingMode mode, CopyForm normal) {
  return mode == AscendC::PaddingMode::Compact ? CopyForm::kCompact : normal;
}

}  // namespace ascot

namespace AscendC {

// Only the cube's copies read these.
struct DataCopyEnhancedParams {
  template <class... Fields>
  DataCopyEnhancedParams(const Fields&...) {}
  BlockMode blockMode{};
  DeqScale deqScale{};
  uint64_t deqValue = 0, sidStoreMode = 0, padMode = 0, padValue = 0, deqTensorAddr = 0;
  bool isRelu = false;
};

#define ASCOT_DATA_COPY(Dst, Src)                                                                  \
  template <class T>                                                                               \
  ASCOT_UNCHECKED void DataCopy(const Dst<T>& dst, const Src<T>& src, int64_t count, ASCOT_SITE) { \
    ascot::Copy(site, ascot::EndOf(dst), ascot::EndOf(src),                                        \
                {ascot::CopyForm::kCount, ascot::kCopiedAs<T>, ascot::kBits<T>, 1, count});        \
  }                                                                                                \
  template <class T>                                                                               \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params, ASCOT_SITE) {  \
    ascot::Copy(site, ascot::EndOf(dst), ascot::EndOf(src),                                        \
                ascot::Bursts<T>(ascot::CopyForm::kBlocks, params));                               \
  }                                                                                                \
  template <class T, class U>                                                                      \
  void DataCopy(const Dst<T>& dst, const Src<U>& src, const DataCopyParams& params,                \
                const DataCopyEnhancedParams&, ASCOT_SITE) {                                       \
    if constexpr (std::is_same_v<T, U>) return DataCopy(dst, src, params, site);                   \
    ascot::NotModelled(site, "the cube unit, whose results this copy converts");                   \
  }
ASCOT_DATA_COPY(LocalTensor, GlobalTensor)
ASCOT_DATA_COPY(GlobalTensor, LocalTensor)
ASCOT_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCOT_DATA_COPY

#define ASCOT_DATA_COPY_PAD(Params, Pad, form)                                                  \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                    \
  void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params, \
                   const Pad& pad, ASCOT_SITE) {                                                \
    ascot::Copy(site, ascot::EndOf(dst), ascot::EndOf(src),                                     \
                ascot::Padded(ascot::Bursts<T>(ascot::FormOf(mode, form), params), pad));       \
  }                                                                                             \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                    \
  void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, \
                   ASCOT_SITE) {                                                                \
    ascot::Copy(site, ascot::EndOf(dst), ascot::EndOf(src),                                     \
                ascot::Bursts<T>(ascot::FormOf(mode, form), params));                           \
  }
ASCOT_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<ascot::As<T>>,
                    ascot::CopyForm::kManyBytes)
ASCOT_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams, ascot::CopyForm::kBytes)
#undef ASCOT_DATA_COPY_PAD

template <class T, TPosition = TPosition::MAX>
void SetPadValue(T value, ASCOT_SITE) {
  ascot::Bits<T> bits;
  bits.value = value;
  ascot::Call(site, "SetPadBits", bits.word);
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T>& dst, int64_t size, ascot::As<T> value, ASCOT_SITE) {
  ascot::Call(site, "InitGlobalMemory", dst, size, value);
}

template <class T>
void Fill(const GlobalTensor<T>& dst, int64_t size, ascot::As<T> value, ASCOT_SITE) {
  InitGlobalMemory(dst, size, value, site);
}

template <class T>
void InitOutput(const GlobalTensor<T>& dst, int64_t size, ascot::As<T> value = 0, ASCOT_SITE) {
  ascot::Call(site, "InitOutput", dst, size, value);
}

}  // namespace AscendC
