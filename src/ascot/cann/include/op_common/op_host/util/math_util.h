// Integer helpers for tiling. As in CANN, a divisor of 0 is no fault.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Ops::Base {

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T unit) {
  return unit ? value / unit : value;
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> CeilDiv(T value, T unit) {
  if (!unit) return value;
  return value / unit + (value % unit != 0 && (value < 0) == (unit < 0));
}

template <class T>
std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T unit) {
  return unit ? value - value % unit : 0;
}

// A result that T cannot hold becomes T's largest value.
template <class T>
std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T unit) {
  T aligned;
  return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned)
             ? std::numeric_limits<T>::max()
             : aligned;
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
  return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Ops::Base
