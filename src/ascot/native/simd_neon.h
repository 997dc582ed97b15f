// The vocabulary of simd.h on 64-bit Arm.
#pragma once

#include <arm_neon.h>

#include "native/shuffle_tables.h"

namespace ascot::ASCOT_ISA {

template <class T>
using Lanes = typename VectorOf<T, 16>::type;

// Arm cores notice a run of whole-line writes and bypass the cache by themselves.
template <class V>
ASCOT_INLINE void stream(void* to, V value) {
  store(to, value);
}

ASCOT_INLINE void finish_streaming() {}

ASCOT_INLINE uint64_t mask_bits(const uint8_t* mask) {
  const auto weighted = [mask](int quarter) {
    const uint8x16_t bytes = vld1q_u8(mask + 16 * quarter);
    return vandq_u8(vtstq_u8(bytes, bytes), uint8x16_t(vdupq_n_u64(0x8040201008040201)));
  };
  const uint8x16_t nibbles =
      vpaddq_u8(vpaddq_u8(weighted(0), weighted(1)), vpaddq_u8(weighted(2), weighted(3)));
  return vgetq_lane_u64(uint64x2_t(vpaddq_u8(nibbles, nibbles)), 0);
}

template <class T>
ASCOT_INLINE Lanes<T> blend(const uint8_t* mask, Lanes<T> if_zero, Lanes<T> if_set) {
  uint8x16_t bytes;
  if constexpr (sizeof(T) == 1) bytes = vld1q_u8(mask);
  if constexpr (sizeof(T) == 2) bytes = uint8x16_t(vdupq_n_u64(load<uint64_t>(mask)));
  if constexpr (sizeof(T) == 4) bytes = uint8x16_t(vdupq_n_u32(load<uint32_t>(mask)));
  if constexpr (sizeof(T) == 8) bytes = uint8x16_t(vdupq_n_u16(load<uint16_t>(mask)));
  constexpr Bytes16 BYTE_INDEX = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  if constexpr (sizeof(T) > 1) {
    bytes = vqtbl1q_u8(bytes, uint8x16_t(BYTE_INDEX / uint8_t{sizeof(T)}));
  }
  return Lanes<T>(vbslq_u8(vceqzq_u8(bytes), uint8x16_t(if_zero), uint8x16_t(if_set)));
}

// TBX leaves a byte as it is where the index is out of range.
template <class T>
ASCOT_INLINE Lanes<T> expand(uint64_t bits, Lanes<T> keep, const uint8_t* packed) {
  return Lanes<T>(
      vqtbx1q_u8(uint8x16_t(keep), vld1q_u8(packed), uint8x16_t(expand_indices<T>(bits))));
}

template <class T>
ASCOT_INLINE void compress(uint64_t bits, const uint8_t* from, uint8_t* to) {
  compress_by_shuffles<T>(bits, from, 16 / sizeof(T), to, [](Bytes16 data, Bytes16 indices) {
    return Bytes16(vqtbl1q_u8(uint8x16_t(data), uint8x16_t(indices)));
  });
}

using Word = uint32_t;
using Words = Lanes<Word>;
constexpr Words WORD_ORDER = {0, 1, 2, 3};

ASCOT_INLINE Product<Words> multiply_wide(Words words, uint32_t factor) {
  const auto first = uint32x4_t(vmull_n_u32(vget_low_u32(uint32x4_t(words)), factor));
  const auto second = uint32x4_t(vmull_high_n_u32(uint32x4_t(words), factor));
  return {Words(vuzp2q_u32(first, second)), Words(vuzp1q_u32(first, second))};
}

ASCOT_INLINE void store_interleaved(uint32_t* to, Words a, Words b, Words c, Words d) {
  const uint32x4x4_t words = {{uint32x4_t(a), uint32x4_t(b), uint32x4_t(c), uint32x4_t(d)}};
  vst4q_u32(to, words);
}

}  // namespace ascot::ASCOT_ISA
