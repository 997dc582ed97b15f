// Casts, comparisons, selects, fills and gathers.
#pragma once

#include "arithmetic.h"

namespace AscendC {

ASCOT_TWO_FORMS(Cast, (class T, class U),
                (const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode),
                (dst, src, mode), UnaryRepeatParams)

ASCOT_TWO_FORMS(Compare, (class T, class U),
                (const LocalTensor<U>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                 CMPMODE mode),
                (dst, a, b, mode), BinaryRepeatParams)

#define ASCOT_COMPARE_SCALAR(Name)                                                               \
  ASCOT_TWO_FORMS(                                                                               \
      Name, (class T, class U),                                                                  \
      (const LocalTensor<U>& dst, const LocalTensor<T>& src, ascot::As<T> scalar, CMPMODE mode), \
      (dst, src, scalar, mode), UnaryRepeatParams)
ASCOT_COMPARE_SCALAR(CompareScalar)
ASCOT_COMPARE_SCALAR(Compares)
#undef ASCOT_COMPARE_SCALAR

#define ASCOT_SELECT(Other)                                                                        \
  ASCOT_TWO_FORMS(Select, (class T, class U),                                                      \
                  (const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& a, \
                   const Other& b, SELMODE mode),                                                  \
                  (dst, bits, a, b, mode), BinaryRepeatParams)
ASCOT_SELECT(LocalTensor<T>)
ASCOT_SELECT(ascot::As<T>)
#undef ASCOT_SELECT

template <class T>
void Duplicate(const LocalTensor<T>& dst, ascot::As<T> scalar, int64_t count, ASCOT_SITE) {
  ascot::Call(site, "Duplicate", dst, scalar, count);
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, ascot::As<T> scalar, ascot::Mask mask, int64_t repeats,
               int64_t blockStride, int64_t repeatStride, ASCOT_SITE) {
  ascot::Call(site, "Duplicate", dst, scalar, mask, repeats, blockStride, repeatStride, isSetMask);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, ascot::As<T> first, int64_t count, ASCOT_SITE) {
  ascot::Call(site, "CreateVecIndex", dst, first, count);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>&, ascot::As<T>, ascot::Mask, int64_t, int64_t, int64_t,
                    ASCOT_SITE) {
  ascot::NotModelled(site, "the repeat form of CreateVecIndex");
}

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,
          const BrcbRepeatParams& params, ASCOT_SITE) {
  ascot::Call(site, "Brcb", dst, src, repeats, params);
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCOT_SITE) {
  ascot::Call(site, "Transpose", dst, src);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, int64_t base, int64_t count, ASCOT_SITE) {
  ascot::Call(site, "Gather", dst, src, offsets, base, count);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, int64_t base, ascot::Mask mask, int64_t repeats,
            int64_t repeatStride, ASCOT_SITE) {
  ascot::Call(site, "Gather", dst, src, offsets, base, mask, repeats, repeatStride);
}

template <class T, class U>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                bool reduceMode, int64_t mask, const GatherMaskParams& params, uint64_t& kept,
                ASCOT_SITE) {
  kept = *ascot::Call(site, "GatherMask", dst, src, pattern, reduceMode, mask, params);
}

template <class T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t pattern,
                bool reduceMode, int64_t mask, const GatherMaskParams& params, uint64_t& kept,
                ASCOT_SITE) {
  kept = *ascot::Call(site, "GatherMask", dst, src, pattern, reduceMode, mask, params);
}

}  // namespace AscendC
