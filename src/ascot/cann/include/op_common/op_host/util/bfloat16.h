// A bfloat16 for host code.
#pragma once

#include <cmath>

#include "ascot/floats.h"

namespace Ops::Base {

struct bfloat16 {
  struct from_bits_t {};
  static constexpr from_bits_t from_bits() { return {}; }

  constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
  bfloat16(float number = 0) : value(__builtin_bit_cast(uint16_t, bfloat16_t(number))) {}

  operator float() const { return __builtin_bit_cast(bfloat16_t, value); }

  uint16_t value;
};

}  // namespace Ops::Base
