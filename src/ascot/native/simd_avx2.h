// The vocabulary of simd.h on AVX2.
#pragma once

#include <immintrin.h>

#include "native/shuffle_tables.h"

namespace ascot::ASCOT_ISA {

template <class T>
using Lanes = typename VectorOf<T, 32>::type;

template <class V>
ASCOT_INLINE void stream(void* to, V value) {
  _mm256_stream_si256(static_cast<__m256i*>(to), __m256i(value));
}

ASCOT_INLINE void finish_streaming() { _mm_sfence(); }

ASCOT_INLINE uint64_t mask_bits(const uint8_t* mask) {
  const auto zeros = [](const uint8_t* half) -> uint32_t {
    return _mm256_movemask_epi8(_mm256_cmpeq_epi8(load<__m256i>(half), __m256i{}));
  };
  return ~(uint64_t{zeros(mask + 32)} << 32 | zeros(mask));
}

template <class T>
ASCOT_INLINE Lanes<T> blend(const uint8_t* mask, Lanes<T> if_zero, Lanes<T> if_set) {
  __m256i widened;
  if constexpr (sizeof(T) == 1) widened = load<__m256i>(mask);
  if constexpr (sizeof(T) == 2) widened = _mm256_cvtepu8_epi16(load<__m128i>(mask));
  if constexpr (sizeof(T) == 4) widened = _mm256_cvtepu8_epi32(_mm_loadu_si64(mask));
  if constexpr (sizeof(T) == 8) widened = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(load<int>(mask)));
  return Lanes<T>(widened) == 0 ? if_zero : if_set;
}

template <class T>
ASCOT_INLINE Lanes<T> expand(uint64_t bits, Lanes<T> keep, const uint8_t* packed) {
  if constexpr (sizeof(T) >= 4) {
    const auto indices = load<__m256i>(EXPAND<uint32_t, 32 / sizeof(T), sizeof(T) / 4>.rows[bits]);
    const __m256i spread = _mm256_permutevar8x32_epi32(load<__m256i>(packed), indices);
    return Lanes<T>(_mm256_blendv_ps(__m256(spread), __m256(keep), __m256(indices)));
  } else {
    // Byte shuffles stay inside a 16-byte half, so each half loads its own share.
    constexpr int HALF = 16 / sizeof(T);
    const unsigned low = bits & ((1 << HALF) - 1), high = bits >> HALF;
    const __m256i indices =
        _mm256_set_m128i(__m128i(expand_indices<T>(high)), __m128i(expand_indices<T>(low)));
    const __m256i halves = _mm256_set_m128i(load<__m128i>(packed + count_bits(low) * sizeof(T)),
                                            load<__m128i>(packed));
    return Lanes<T>(
        _mm256_blendv_epi8(_mm256_shuffle_epi8(halves, indices), __m256i(keep), indices));
  }
}

template <class T>
ASCOT_INLINE void compress(uint64_t bits, const uint8_t* from, uint8_t* to) {
  if constexpr (sizeof(T) >= 4) {
    const auto& row = COMPRESS<uint32_t, 32 / sizeof(T), sizeof(T) / 4>.rows[bits];
    store(to, _mm256_permutevar8x32_epi32(load<__m256i>(from), load<__m256i>(row)));
  } else {
    compress_by_shuffles<T>(bits, from, 32 / sizeof(T), to, [](Bytes16 data, Bytes16 indices) {
      return Bytes16(_mm_shuffle_epi8(__m128i(data), __m128i(indices)));
    });
  }
}

// A word is the low half of a 64-bit lane. The multiplier ignores the rest, so it is never cleared.
using Word = uint64_t;
using Words = Lanes<Word>;
constexpr Words WORD_ORDER = {0, 2, 1, 3};

ASCOT_INLINE Product<Words> multiply_wide(Words words, uint32_t factor) {
  const __m256i product = _mm256_mul_epu32(__m256i(words), _mm256_set1_epi64x(factor));
  return {Words(_mm256_shuffle_epi32(product, 0xF5)), Words(product)};
}

ASCOT_INLINE void store_interleaved(uint32_t* to, Words a, Words b, Words c, Words d) {
  const __m256 ab = _mm256_shuffle_ps(__m256(a), __m256(b), 0x88);
  const __m256 cd = _mm256_shuffle_ps(__m256(c), __m256(d), 0x88);
  store(to, _mm256_shuffle_ps(ab, cd, 0x88));
  store(to + 8, _mm256_shuffle_ps(ab, cd, 0xDD));
}

}  // namespace ascot::ASCOT_ISA
