// Ascend C's type traits.
#pragma once

#include <type_traits>

namespace AscendC {

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

template <class T, class... Choices>
constexpr bool SupportType() {
  return (std::is_same_v<T, Choices> || ...);
}

template <bool condition, class T, class U>
struct Conditional : std::conditional<condition, T, U> {};

template <class T>
using PrimT = T;

namespace Std {
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::is_floating_point, std::is_floating_point_v, std::is_integral, std::is_integral_v;
using std::is_same, std::is_same_v;

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}
}  // namespace Std

}  // namespace AscendC
