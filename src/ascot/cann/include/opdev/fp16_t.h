// The host's 16-bit floats. `val` and `value` hold the bits.
#pragma once

#include <limits>

#include "ascot/floats.h"

namespace op {

struct fp16_t {
  fp16_t() = default;
  // As in CANN, a uint16_t is taken as bits, and any other type as a number.
  constexpr fp16_t(uint16_t bits) : val(bits) {}
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  constexpr fp16_t(T number) : val(__builtin_bit_cast(uint16_t, half(number))) {}
  constexpr operator float() const { return __builtin_bit_cast(half, val); }
  constexpr float toFloat() const { return *this; }
  constexpr double toDouble() const { return toFloat(); }

  uint16_t val = 0;
};

struct bfloat16 {
  bfloat16() = default;
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  constexpr bfloat16(T number) : value(__builtin_bit_cast(uint16_t, bfloat16_t(number))) {}
  constexpr operator float() const { return __builtin_bit_cast(bfloat16_t, value); }

  uint16_t value = 0;
};

}  // namespace op
