// Copies between GM and UB, and within UB.
#pragma once

#include "params.h"
#include "tensors.h"

namespace AscendC {

#define ASCOT_DATA_COPY(Dst, Src)                                                                 \
  template <class T>                                                                              \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, int64_t count, ASCOT_SITE) {                \
    ascot::Call(site, "DataCopy", dst, src, count);                                               \
  }                                                                                               \
  template <class T>                                                                              \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params, ASCOT_SITE) { \
    ascot::Call(site, "DataCopy", dst, src, params);                                              \
  }
ASCOT_DATA_COPY(LocalTensor, GlobalTensor)
ASCOT_DATA_COPY(GlobalTensor, LocalTensor)
ASCOT_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCOT_DATA_COPY

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyExtParams& params, const DataCopyPadExtParams<T>& pad, ASCOT_SITE) {
  ascot::Call(site, "DataCopyPad", dst, src, params, pad);
}

template <class T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyParams& params, const DataCopyPadParams& pad, ASCOT_SITE) {
  ascot::Call(site, "DataCopyPad", dst, src, params, pad);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyExtParams& params, ASCOT_SITE) {
  ascot::Call(site, "DataCopyPad", dst, src, params);
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                 const DataCopyParams& params, ASCOT_SITE) {
  ascot::Call(site, "DataCopyPad", dst, src, params);
}

}  // namespace AscendC
