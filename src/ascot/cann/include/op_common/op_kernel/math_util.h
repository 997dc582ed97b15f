// Integer helpers for kernels.
#pragma once

#include <stdint.h>

namespace Ops::Base {

template <class T>
constexpr T FloorDiv(T value, T unit) {
  return value / unit;
}

template <class T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

// The sum is taken in 64 bits, so that it cannot overflow a narrower T.
template <class T>
constexpr T CeilDiv(T value, T unit) {
  return (uint64_t(value) + uint64_t(unit) - 1) / uint64_t(unit);
}

template <class T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
