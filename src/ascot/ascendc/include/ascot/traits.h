// Ascend C's type traits, and its small copy of the standard library.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "bridge.h"

namespace AscendC {

template <class T, class U>
struct IsSameType : std::is_same<T, U> {};

template <class T, class... Choices>
constexpr bool SupportType() {
  return (std::is_same_v<T, Choices> || ...);
}

template <class T, int... sizes>
constexpr bool SupportBytes() {
  return ((sizeof(T) == sizes) || ...);
}

template <auto value, auto... choices>
constexpr bool SupportEnum() {
  return ((value == choices) || ...);
}

template <bool condition, class T, class U>
struct Conditional : std::conditional<condition, T, U> {};

template <class T>
using PrimT = ascot::As<T>;

template <class... T>
struct Tuple {};

namespace Std {

#define ASCOT_TEST(name) using std::name, std::name##_v;
#define ASCOT_CHANGE(name) using std::name, std::name##_t;
ASCOT_TEST(is_array)
ASCOT_TEST(is_base_of)
ASCOT_TEST(is_class)
ASCOT_TEST(is_const)
ASCOT_TEST(is_convertible)
ASCOT_TEST(is_function)
ASCOT_TEST(is_integral)
ASCOT_TEST(is_pointer)
ASCOT_TEST(is_reference)
ASCOT_TEST(is_same)
ASCOT_TEST(is_union)
ASCOT_TEST(is_void)
ASCOT_TEST(tuple_size)
ASCOT_CHANGE(add_const)
ASCOT_CHANGE(add_cv)
ASCOT_CHANGE(add_lvalue_reference)
ASCOT_CHANGE(add_pointer)
ASCOT_CHANGE(add_rvalue_reference)
ASCOT_CHANGE(add_volatile)
ASCOT_CHANGE(conditional)
ASCOT_CHANGE(decay)
ASCOT_CHANGE(enable_if)
ASCOT_CHANGE(remove_const)
ASCOT_CHANGE(remove_cv)
ASCOT_CHANGE(remove_extent)
ASCOT_CHANGE(remove_pointer)
ASCOT_CHANGE(remove_reference)
ASCOT_CHANGE(remove_volatile)
ASCOT_CHANGE(tuple_element)
#undef ASCOT_TEST
#undef ASCOT_CHANGE

using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::declval, std::forward, std::move;
using std::forward_as_tuple, std::get, std::ignore, std::make_tuple, std::tie, std::tuple;
using std::index_sequence, std::integer_sequence, std::make_index_sequence;

template <size_t value>
using Int = integral_constant<size_t, value>;

template <class T>
struct remove_cvref : remove_cv<remove_reference_t<T>> {};
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class T, class... Choices>
struct is_one_of : bool_constant<SupportType<T, Choices...>()> {};
template <class T, class... Choices>
inline constexpr bool is_one_of_v = is_one_of<T, Choices...>::value;

// Unlike the standard's, this counts half.
template <class T>
struct is_floating_point : is_one_of<remove_cv_t<T>, half, float, double, long double> {};
template <class T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <class T>
struct is_tuple : false_type {};
template <class... T>
struct is_tuple<tuple<T...>> : true_type {};
template <class T>
inline constexpr bool is_tuple_v = is_tuple<remove_cv_t<T>>::value;

template <class T, class U>
constexpr T min(T a, U b) {
  return b < a ? b : a;
}

template <class T, class U>
constexpr T max(T a, U b) {
  return a < b ? b : a;
}

template <class T>
constexpr T abs(T a) {
  return a <= 0 ? T(0 - a) : a;
}

template <class T>
T sqrt(T a) {
  return T(__builtin_sqrt(a));
}

template <class T, class U>
constexpr auto ceil_division(T a, U b) {
  return (a + b - 1) / b;
}

template <class T, class U>
constexpr auto ceil_align(T a, U b) {
  return ceil_division(a, b) * b;
}

}  // namespace Std

// A shape and its strides, which are tuples of integers.
template <class... T>
using Shape = Std::tuple<T...>;
template <class... T>
using Stride = Std::tuple<T...>;
template <class... T>
using Coord = Std::tuple<T...>;

template <class... T>
constexpr Shape<T...> MakeShape(const T&... sizes) {
  return {sizes...};
}

template <class... T>
constexpr Stride<T...> MakeStride(const T&... steps) {
  return {steps...};
}

template <class... T>
constexpr Coord<T...> MakeCoord(const T&... places) {
  return {places...};
}

template <class ShapeType, class StrideType>
struct Layout {
  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : shape(shape), stride(stride) {}
  constexpr const ShapeType& GetShape() const { return shape; }
  constexpr const StrideType& GetStride() const { return stride; }

  ShapeType shape;
  StrideType stride;
};

template <class ShapeType, class StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape,
                                                   const StrideType& stride) {
  return {shape, stride};
}

}  // namespace AscendC
