// half and bfloat16_t as scalars. They are classes because not every compiler has them built in.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace ascot {

template <int kFractionBits>
class Float16 {
 public:
  Float16() = default;

  template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  constexpr Float16(T value) : bits_(Round(static_cast<double>(value))) {}

  // From the tensor(index) of another type, which would otherwise be one conversion too many.
  template <class E, std::enable_if_t<std::is_arithmetic_v<typename E::Number>, int> = 0>
  constexpr Float16(const E& element) : Float16(static_cast<typename E::Number>(element)) {}

  template <int kOther>
  constexpr explicit Float16(Float16<kOther> other) : Float16(static_cast<float>(other)) {}

  constexpr operator float() const {
    const uint32_t magnitude = bits_ & 0x7FFF;
    const uint32_t shifted = magnitude << (23 - kFractionBits);
    const uint32_t sign = static_cast<uint32_t>(bits_ >> 15) << 31;
    if (magnitude >= kInfinity) return __builtin_bit_cast(float, sign | 0x7F800000 | shifted);
    // Multiplying corrects the exponent's bias, for subnormals too.
    const float rebias = __builtin_bit_cast(float, static_cast<uint32_t>(254 - kBias) << 23);
    return __builtin_bit_cast(float, sign | shifted) * rebias;
  }

  constexpr Float16 operator-() const { return -static_cast<float>(*this); }

#define ASCOT_FLOAT16_OPERATOR(op)                                          \
  template <class T, std::enable_if_t<std::is_same_v<T, Float16>, int> = 0> \
  friend constexpr T operator op(T a, T b) {                                \
    return static_cast<float>(a) op static_cast<float>(b);                  \
  }                                                                         \
  constexpr Float16& operator op## = (float other) {                        \
    return *this = static_cast<float>(*this) op other;                      \
  }
  ASCOT_FLOAT16_OPERATOR(+)
  ASCOT_FLOAT16_OPERATOR(-)
  ASCOT_FLOAT16_OPERATOR(*)
  ASCOT_FLOAT16_OPERATOR(/)
#undef ASCOT_FLOAT16_OPERATOR

 private:
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  static constexpr uint64_t kInfinity = 0x7FFF >> kFractionBits << kFractionBits;

  // To nearest, ties to even.
  static constexpr uint16_t Round(double value) {
    const uint64_t bits = __builtin_bit_cast(uint64_t, value);
    const uint64_t sign = bits >> 63 << 15;
    if (value != value) return sign | kInfinity | 1 << (kFractionBits - 1);
    const int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023 + kBias;
    const int dropped = 52 - kFractionBits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) return sign;
    const uint64_t significand = bits << 12 >> 12 | 1ULL << 52;
    const uint64_t nudge = (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    const uint64_t base = exponent < 1 ? 0 : static_cast<uint64_t>(exponent - 1) << kFractionBits;
    const uint64_t magnitude = base + ((significand + nudge) >> dropped);
    return sign | (magnitude < kInfinity ? magnitude : kInfinity);
  }

  uint16_t bits_;
};

}  // namespace ascot

namespace AscendC {
// Two of these share a byte. Only Cast reads or writes them.
struct int4b_t {
  uint8_t storage;
};
}  // namespace AscendC
using AscendC::int4b_t;

using half = ascot::Float16<10>;
using float16_t = half;
using float32_t = float;
using bfloat16_t = ascot::Float16<7>;
