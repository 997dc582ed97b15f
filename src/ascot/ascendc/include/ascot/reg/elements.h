// The element types that only the 950 has. Scalar code can store them, but cannot compute on them.
#pragma once

#include "../floats.h"
#include "unit.h"

namespace ascot {

template <reg::Type>
struct Packed {
  uint8_t bits;
};

template <class T>
struct Complex {
  using EleType = T;
  constexpr Complex() : real(0), imag(0) {}
  constexpr Complex(T real, T imag) : real(real), imag(imag) {}
  template <class U, class = decltype(T(std::declval<U>()))>
  constexpr Complex(U real) : real(real), imag(0) {}
  constexpr bool operator==(Complex other) const {
    return real == other.real && imag == other.imag;
  }

  T real, imag;
};

}  // namespace ascot

using int4x2_t = ascot::Packed<ascot::reg::Type::kS4x2>;
using fp4x2_e2m1_t = ascot::Packed<ascot::reg::Type::kE2M1x2>;
using fp4x2_e1m2_t = ascot::Packed<ascot::reg::Type::kE1M2x2>;
using hifloat8_t = ascot::Packed<ascot::reg::Type::kHiF8>;
using fp8_e4m3fn_t = ascot::Packed<ascot::reg::Type::kE4M3>;
using fp8_e5m2_t = ascot::Packed<ascot::reg::Type::kE5M2>;
using fp8_e8m0_t = ascot::Packed<ascot::reg::Type::kE8M0>;
using complex32 = ascot::Complex<half>;
using complex64 = ascot::Complex<float>;

namespace AscendC {
using ::complex32, ::complex64;
}

namespace ascot::reg {

template <class T>
constexpr Type TypeOf() {
#define ASCOT_REG_TYPE(code, name, bytes) \
  if (std::is_same_v<T, name>) return Type::code;
  ASCOT_REG_TYPES(ASCOT_REG_TYPE)
#undef ASCOT_REG_TYPE
  // What is left is another name of an integer, such as char or long long.
  return static_cast<Type>(1 + 2 * __builtin_ctz(sizeof(T)) + !std::is_signed_v<T>);
}

// A scalar argument as an element. A type that has no arithmetic takes the scalar's bits.
template <class T, class Scalar>
T ToElement(const Scalar& scalar) {
  if constexpr (sizeof(T) == 1 && std::is_class_v<T>) {
    return reinterpret_cast<const T&>(scalar);
  } else {
    return static_cast<T>(scalar);
  }
}

}  // namespace ascot::reg
