// The vocabulary of simd.h on AVX-512 F, BW, VL and DQ. Without VBMI2, so that Skylake has it too.
#pragma once

#include <immintrin.h>

namespace ascot::ASCOT_ISA {

template <class T>
using Lanes = typename VectorOf<T, 64>::type;

template <class V>
ASCOT_INLINE void stream(void* to, V value) {
  _mm512_stream_si512(static_cast<__m512i*>(to), __m512i(value));
}

ASCOT_INLINE void finish_streaming() { _mm_sfence(); }

ASCOT_INLINE uint64_t mask_bits(const uint8_t* mask) {
  const auto bytes = load<__m512i>(mask);
  return _mm512_test_epi8_mask(bytes, bytes);
}

template <class T>
ASCOT_INLINE Lanes<T> blend(const uint8_t* mask, Lanes<T> if_zero, Lanes<T> if_set) {
  __m512i widened;
  if constexpr (sizeof(T) == 1) widened = load<__m512i>(mask);
  if constexpr (sizeof(T) == 2) widened = _mm512_cvtepu8_epi16(load<__m256i>(mask));
  if constexpr (sizeof(T) == 4) widened = _mm512_cvtepu8_epi32(load<__m128i>(mask));
  if constexpr (sizeof(T) == 8) widened = _mm512_cvtepu8_epi64(_mm_loadu_si64(mask));
  return Lanes<T>(widened) == 0 ? if_zero : if_set;
}

// Expand and compress exist for 32 and 64 bits, so narrower lanes go through 32, 16 at a time.
template <class T>
ASCOT_INLINE __m512i widen_16_lanes(const uint8_t* from) {
  if constexpr (sizeof(T) == 1) return _mm512_cvtepu8_epi32(load<__m128i>(from));
  if constexpr (sizeof(T) == 2) return _mm512_cvtepu16_epi32(load<__m256i>(from));
}

template <class T>
ASCOT_INLINE auto narrow_16_lanes(__m512i wide) {
  if constexpr (sizeof(T) == 1) return _mm512_cvtepi32_epi8(wide);
  if constexpr (sizeof(T) == 2) return _mm512_cvtepi32_epi16(wide);
}

template <class T>
ASCOT_INLINE Lanes<T> expand(uint64_t bits, Lanes<T> keep, const uint8_t* packed) {
  if constexpr (sizeof(T) == 8) {
    return Lanes<T>(_mm512_mask_expand_epi64(__m512i(keep), bits, load<__m512i>(packed)));
  } else if constexpr (sizeof(T) == 4) {
    return Lanes<T>(_mm512_mask_expand_epi32(__m512i(keep), bits, load<__m512i>(packed)));
  } else {
    const auto part = [&](int first) {
      const int taken = count_bits(bits & ((uint64_t{1} << first) - 1));
      const __m512i wide = widen_16_lanes<T>(packed + taken * sizeof(T));
      return narrow_16_lanes<T>(_mm512_mask_expand_epi32(wide, bits >> first, wide));
    };
    const auto join = [](__m256i low, __m256i high) {
      return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
    };
    if constexpr (sizeof(T) == 2) {
      return Lanes<T>(_mm512_mask_blend_epi16(bits, __m512i(keep), join(part(0), part(16))));
    } else {
      const __m512i spread =
          join(_mm256_set_m128i(part(16), part(0)), _mm256_set_m128i(part(48), part(32)));
      return Lanes<T>(_mm512_mask_blend_epi8(bits, __m512i(keep), spread));
    }
  }
}

// In a register, then stored: the form that compresses to memory is microcoded on Zen 4.
template <class T>
ASCOT_INLINE void compress(uint64_t bits, const uint8_t* from, uint8_t* to) {
  if constexpr (sizeof(T) == 8) {
    const auto values = load<__m512i>(from);
    store(to, _mm512_mask_compress_epi64(values, bits, values));
  } else if constexpr (sizeof(T) == 4) {
    const auto values = load<__m512i>(from);
    store(to, _mm512_mask_compress_epi32(values, bits, values));
  } else {
    for (unsigned first = 0; first < 64 / sizeof(T); first += 16) {
      const __mmask16 pattern = bits >> first;
      const __m512i wide = widen_16_lanes<T>(from + first * sizeof(T));
      store(to, narrow_16_lanes<T>(_mm512_mask_compress_epi32(wide, pattern, wide)));
      to += count_bits(pattern) * sizeof(T);
    }
  }
}

// A word is the low half of a 64-bit lane. The multiplier ignores the rest, so it is never cleared.
using Word = uint64_t;
using Words = Lanes<Word>;
constexpr Words WORD_ORDER = {0, 4, 1, 5, 2, 6, 3, 7};

ASCOT_INLINE Product<Words> multiply_wide(Words words, uint32_t factor) {
  const __m512i product = _mm512_mul_epu32(__m512i(words), _mm512_set1_epi64(factor));
  // A shuffle, not a shift: on Intel the shift would share the multiplier's port.
  return {Words(_mm512_shuffle_ps(__m512(product), __m512(product), 0xF5)), Words(product)};
}

ASCOT_INLINE void store_interleaved(uint32_t* to, Words a, Words b, Words c, Words d) {
  const __m512 ab = _mm512_shuffle_ps(__m512(a), __m512(b), 0x88);
  const __m512 cd = _mm512_shuffle_ps(__m512(c), __m512(d), 0x88);
  store(to, _mm512_shuffle_ps(ab, cd, 0x88));
  store(to + 16, _mm512_shuffle_ps(ab, cd, 0xDD));
}

}  // namespace ascot::ASCOT_ISA
