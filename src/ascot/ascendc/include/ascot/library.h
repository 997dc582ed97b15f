// Library calls: Sign, PhiloxRandom and SelectWithBytesMask.
#pragma once

#include "params.h"
#include "tensors.h"

namespace AscendC {

template <class T, bool isReuseSource = false>
void Sign(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCOT_SITE) {
  ascot::Call(site, "Sign", dst, src);
}

template <class T, bool isReuseSource = false>
void Sign(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, ASCOT_SITE) {
  ascot::Call(site, "Sign", dst, src, count);
}

template <class T, bool isReuseSource = false>
void Sign(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
          ASCOT_SITE) {
  ascot::Call(site, "Sign", dst, src, nullptr, scratch);
}

template <class T, bool isReuseSource = false>
void Sign(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
          int64_t count, ASCOT_SITE) {
  ascot::Call(site, "Sign", dst, src, count, scratch);
}

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

template <uint16_t rounds = 7, class T>
void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                  int64_t count, ASCOT_SITE) {
  using Words = ascot::List<uint32_t>;
  ascot::Call(site, "PhiloxRandom", dst, Words{key, 2}, Words{counter, 4}, count, rounds);
}

#define ASCOT_SELECT_BYTES(Name, First, Second)                                            \
  template <class T, class U, bool isReuseMask = true>                                     \
  void Name(const LocalTensor<T>& dst, const First& a, const Second& b,                    \
            const LocalTensor<U>& mask, const LocalTensor<uint8_t>& scratch,               \
            const SelectWithBytesMaskShapeInfo& info, ASCOT_SITE) {                        \
    ascot::Call(site, "SelectWithBytesMask", dst, a, b, mask, scratch, info, isReuseMask); \
  }
ASCOT_SELECT_BYTES(SelectWithBytesMask, LocalTensor<T>, ascot::As<T>)
ASCOT_SELECT_BYTES(SelectWithBytesMask, ascot::As<T>, LocalTensor<T>)
// CANN 9's name for it.
ASCOT_SELECT_BYTES(Select, LocalTensor<T>, ascot::As<T>)
ASCOT_SELECT_BYTES(Select, ascot::As<T>, LocalTensor<T>)
#undef ASCOT_SELECT_BYTES

}  // namespace AscendC
