// The floating-point formats of the 950, as bits and as numbers.
#pragma once

#include <cstdint>
#include <cstring>

#include "ascendc/include/ascot/reg/unit.h"

namespace ascot::reg {

template <class To, class From>
To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// The next five functions have no branches, so that loops over them become vector code.
inline uint32_t Choose(bool condition, uint32_t yes, uint32_t no) {
  const uint32_t all = -static_cast<uint32_t>(condition);
  return (yes & all) | (no & ~all);
}

inline float FromHalf(uint16_t bits) {
  const int32_t magnitude = bits & 0x7FFF;
  const uint32_t subnormal = BitCast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24f);
  const uint32_t normal = (magnitude << 13) + Choose(magnitude >= 0x7C00, 224 << 23, 112 << 23);
  return BitCast<float>(Choose(magnitude < 0x400, subnormal, normal) | (bits & 0x8000u) << 16);
}

inline uint16_t ToHalf(float value) {
  const uint32_t bits = BitCast<uint32_t>(value);
  const int32_t magnitude = bits & 0x7FFFFFFF;
  // Adding a half moves a subnormal result to the lowest bits, and rounds it.
  const uint32_t subnormal = BitCast<uint32_t>(BitCast<float>(magnitude) + 0.5f) - 0x3F000000;
  const uint32_t normal = (magnitude - (112u << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const uint32_t beyond = Choose(magnitude > 0x7F800000, 0x7E00, 0x7C00);
  const uint32_t finite = Choose(magnitude < 113 << 23, subnormal, normal);
  return Choose(magnitude >= 143 << 23, beyond, finite) | (bits >> 16 & 0x8000);
}

inline float FromBfloat16(uint16_t bits) { return BitCast<float>(uint32_t{bits} << 16); }

inline uint16_t ToBfloat16(float value) {
  const uint32_t bits = BitCast<uint32_t>(value);
  const bool is_nan = static_cast<int32_t>(bits & 0x7FFFFFFF) > 0x7F800000;
  return Choose(is_nan, bits | 0x400000, bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

double RoundToInteger(double value, Rounding rounding);

// The value of one element of a floating-point type. For a type with two in a byte, pass one.
double DecodeFloat(Type type, uint64_t bits);

// Saturation turns what is too large into the largest finite value, and NaN into 0.
uint64_t EncodeFloat(Type type, double value, Rounding rounding = Rounding::kEven,
                     bool saturates = false);

// IEEE 754's maximum and minimum: NaN wins, and -0 is less than +0.
template <class T>
T Larger(T a, T b) {
  return a != a || b != b ? a + b : a == b ? (a == 0 ? a + b : a) : a > b ? a : b;
}

template <class T>
T Smaller(T a, T b) {
  return -Larger(-a, -b);
}

}  // namespace ascot::reg
