// Sums, maxima and minima: of each block, of each repeat, and of a whole tensor.
#pragma once

#include "params.h"
#include "tensors.h"

namespace AscendC {

template <class T, bool isSetMask = true>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascot::Mask mask,
                    int64_t repeats, int64_t dstRep, int64_t srcBlk, int64_t srcRep, ASCOT_SITE) {
  ascot::Call(site, "WholeReduceSum", dst, src, mask, repeats, dstRep, srcBlk, srcRep, isSetMask);
}

template <class T, bool isSetMask = true>
void BlockReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,
                    ascot::Mask mask, int64_t dstRep, int64_t srcBlk, int64_t srcRep, ASCOT_SITE) {
  if (!isSetMask) ascot::NotModelled(site, "BlockReduceSum with isSetMask = false");
  ascot::Call(site, "BlockReduceSum", dst, src, repeats, mask, dstRep, srcBlk, srcRep);
}

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
               int64_t count, ASCOT_SITE) {
  if (!isSetMask) ascot::NotModelled(site, "ReduceSum with isSetMask = false");
  ascot::Call(site, "ReduceSum", dst, src, scratch, count);
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
               ascot::Mask mask, int64_t repeats, int64_t srcRep, ASCOT_SITE) {
  ascot::Call(site, "ReduceSum", dst, src, scratch, mask, repeats, srcRep);
}

#define ASCOT_EXTREME(Name)                                                                      \
  template <class T, bool isSetMask = true>                                                      \
  void Whole##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascot::Mask mask,       \
                   int64_t repeats, int64_t dstRep, int64_t srcBlk, int64_t srcRep,              \
                   ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCOT_SITE) {             \
    ascot::Call(site, "Whole" #Name, dst, src, mask, repeats, dstRep, srcBlk, srcRep, order,     \
                isSetMask);                                                                      \
  }                                                                                              \
  template <class T>                                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, \
            int64_t count, bool calIndex = false, ASCOT_SITE) {                                  \
    ascot::Call(site, #Name, dst, src, scratch, count, calIndex);                                \
  }                                                                                              \
  template <class T>                                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, \
            ascot::Mask mask, int64_t repeats, int64_t srcRep, bool calIndex = false,            \
            ASCOT_SITE) {                                                                        \
    ascot::Call(site, #Name, dst, src, scratch, mask, repeats, srcRep, calIndex);                \
  }
ASCOT_EXTREME(ReduceMax)
ASCOT_EXTREME(ReduceMin)
#undef ASCOT_EXTREME

// CANN 9's name for the three WholeReduce instructions.
template <ReduceType type, class T, class U = T, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascot::Mask mask,
                  int64_t repeats, int64_t dstRep, int64_t srcBlk, int64_t srcRep,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCOT_SITE) {
  if constexpr (type == ReduceType::SUM) {
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeats, dstRep, srcBlk, srcRep, site);
  } else if constexpr (type == ReduceType::MAX) {
    WholeReduceMax<T, isSetMask>(dst, src, mask, repeats, dstRep, srcBlk, srcRep, order, site);
  } else {
    WholeReduceMin<T, isSetMask>(dst, src, mask, repeats, dstRep, srcBlk, srcRep, order, site);
  }
}

}  // namespace AscendC
