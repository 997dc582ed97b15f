// AVX-512 in plain C++: SIMDe's, and the few instructions that it lacks, from their definitions.
#pragma once

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

#include <cassert>
#include <cstring>

using __mmask16 = simde__mmask16;

template <class Result, class To, class From, class Source>
Result convert_lanes(Source source) {
  From from[sizeof source / sizeof(From)];
  To to[sizeof(Result) / sizeof(To)];
  std::memcpy(from, &source, sizeof from);
  for (unsigned i = 0; i < sizeof to / sizeof(To); ++i) to[i] = To(from[i]);
  Result result;
  std::memcpy(&result, to, sizeof result);
  return result;
}

template <class T>
__m512i expand_lanes(__m512i keep, uint64_t bits, __m512i source) {
  T lanes[64 / sizeof(T)], packed[64 / sizeof(T)];
  std::memcpy(lanes, &keep, 64);
  std::memcpy(packed, &source, 64);
  for (unsigned i = 0, next = 0; i < 64 / sizeof(T); ++i) {
    if (bits >> i & 1) lanes[i] = packed[next++];
  }
  std::memcpy(&keep, lanes, 64);
  return keep;
}

inline void stream_aligned(__m512i* to, __m512i value) {
  assert(reinterpret_cast<uintptr_t>(to) % 64 == 0);
  std::memcpy(to, &value, 64);
}

#define _mm512_cvtepi32_epi8 convert_lanes<__m128i, uint8_t, uint32_t>
#define _mm512_cvtepi32_epi16 convert_lanes<__m256i, uint16_t, uint32_t>
#define _mm512_cvtepu8_epi16 convert_lanes<__m512i, uint16_t, uint8_t>
#define _mm512_cvtepu8_epi32 convert_lanes<__m512i, uint32_t, uint8_t>
#define _mm512_cvtepu8_epi64 convert_lanes<__m512i, uint64_t, uint8_t>
#define _mm512_cvtepu16_epi32 convert_lanes<__m512i, uint32_t, uint16_t>
#define _mm512_mask_expand_epi32 expand_lanes<uint32_t>
#define _mm512_mask_expand_epi64 expand_lanes<uint64_t>
#define _mm512_stream_si512 stream_aligned
