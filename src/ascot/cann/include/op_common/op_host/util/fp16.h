// A float16 for host code. A uint16_t is taken as its bits, and any other number as its value.
#pragma once

#include <cmath>

#include "ascot/floats.h"

namespace Ops::Base {

struct fp16_t {
  fp16_t(uint16_t bits = 0) : val(bits) {}
  template <class T>
  fp16_t(T number) : val(__builtin_bit_cast(uint16_t, half(number))) {}

  operator float() const { return __builtin_bit_cast(half, val); }
  float toFloat() const { return *this; }
  double toDouble() const { return toFloat(); }

  uint16_t val;
};

}  // namespace Ops::Base
