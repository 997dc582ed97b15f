#include "floats.h"

#include <algorithm>
#include <cmath>

namespace ascot::reg {
namespace {

// HiFloat8 begins with a prefix code that says how many bits its exponent has.
double DecodeHiFloat8(unsigned magnitude) {
  if (magnitude < 0x08) return magnitude ? std::ldexp(1, static_cast<int>(magnitude) - 23) : 0;
  if (magnitude < 0x10) return 1 + (magnitude & 7) / 8.0;
  const int exponent_bits = magnitude < 0x20 ? 1 : 1 + (magnitude >> 5);
  const int fraction_bits = std::min(3, 5 - exponent_bits);
  const unsigned field = magnitude >> fraction_bits & ((1 << exponent_bits) - 1);
  const unsigned sign = 1 << (exponent_bits - 1);  // which stands where a leading 1 is implied
  const int exponent = field & sign ? -static_cast<int>(field) : field | sign;
  const unsigned fraction = magnitude & ((1 << fraction_bits) - 1);
  return std::ldexp(1 + std::ldexp(fraction, -fraction_bits), exponent);
}

// A format of at most 8 bits, as a sorted list of its magnitudes.
class Tiny {
 public:
  // `beyond` is the code that follows the largest finite value, or 0 if there is none.
  template <class Decode>
  Tiny(unsigned sign, unsigned count, unsigned beyond, Decode decode)
      : sign_(sign), count_(count), beyond_(beyond) {
    for (unsigned code = 0; code < count; ++code) {
      magnitudes_[code] = decode(code);
      sorted_[code] = code;
    }
    std::sort(sorted_, sorted_ + count, [&](auto a, auto b) { return Value(a) < Value(b); });
  }

  double Value(unsigned code) const {
    return code & sign_ ? -magnitudes_[code & (sign_ - 1)] : magnitudes_[code];
  }

  unsigned Encode(double value, Rounding rounding, bool saturates) const {
    const double magnitude = std::fabs(value);
    const auto above = std::upper_bound(sorted_, sorted_ + count_, magnitude,
                                        [&](double x, auto code) { return x < Value(code); });
    int rank = above - sorted_ - 1;
    if (above != sorted_ + count_) {
      const double fraction = (magnitude - Value(above[-1])) / (Value(*above) - Value(above[-1]));
      // Only the fraction's side of a half matters, and a quarter survives the addition.
      const double side = fraction == 0 || fraction == 0.5 ? fraction
                          : fraction < 0.5                 ? 0.25
                                                           : 0.75;
      rank = std::fabs(RoundToInteger(std::copysign(rank + side, value), rounding));
    }
    if (saturates && beyond_ && sorted_[rank] == beyond_) --rank;
    return sorted_[rank] | (std::signbit(value) ? sign_ : 0);
  }

 private:
  unsigned sign_, count_, beyond_;
  double magnitudes_[128] = {};
  uint8_t sorted_[128];
};

auto Binary(int fraction_bits, int bias) {
  return [=](unsigned code) {
    const int exponent = code >> fraction_bits, unit = 1 << fraction_bits;
    const int significand = code % unit + (exponent ? unit : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
  };
}

const Tiny& TinyFormat(Type type) {
  static const Tiny kFormats[] = {{0x8, 8, 0, Binary(1, 1)},
                                  {0x8, 8, 0, Binary(2, 1)},
                                  {0x80, 128, 0x6F, DecodeHiFloat8},
                                  {0x80, 128, 0x7F, Binary(3, 7)},
                                  {0x80, 0x7D, 0x7C, Binary(2, 15)}};
  return kFormats[static_cast<int>(type) - static_cast<int>(Type::kE2M1x2)];
}

double PowerOfTwo(int exponent) { return BitCast<double>(uint64_t(exponent + 1023) << 52); }

// Rounds to a value of a format with the given fraction and range of exponents.
float RoundToFormat(double value, int fraction_bits, int max_exponent, Rounding rounding,
                    bool saturates) {
  const double largest = PowerOfTwo(max_exponent) * (2 - PowerOfTwo(-fraction_bits));
  if (std::isnan(value)) return saturates ? 0 : value;
  if (std::isinf(value)) return saturates ? std::copysign(largest, value) : value;
  const int exponent = static_cast<int>(BitCast<uint64_t>(value) >> 52 & 0x7FF) - 1023;
  const int unit = std::max(exponent, 1 - max_exponent) - fraction_bits;
  const double rounded = RoundToInteger(value * PowerOfTwo(-unit), rounding) * PowerOfTwo(unit);
  if (std::fabs(rounded) <= largest) return rounded;
  const bool outward = rounding == Rounding::kEven || rounding == Rounding::kAway ||
                       rounding == (value < 0 ? Rounding::kFloor : Rounding::kCeiling);
  return std::copysign(outward && !saturates ? INFINITY : largest, value);
}

}  // namespace

double RoundToInteger(double value, Rounding rounding) {
  const double magnitude = std::fabs(value);
  if (!(magnitude < 0x1p52)) return value;
  const int64_t whole = magnitude;
  const double rest = magnitude - whole;
  bool up = false;
  switch (rounding) {
    case Rounding::kEven:
      up = (rest > 0.5) | ((rest == 0.5) & whole);
      break;
    case Rounding::kFloor:
      up = (rest > 0) & (value < 0);
      break;
    case Rounding::kCeiling:
      up = (rest > 0) & (value > 0);
      break;
    case Rounding::kAway:
      up = rest >= 0.5;
      break;
    case Rounding::kOdd:
      up = (rest > 0) & ~whole;
      break;
    default:
      break;
  }
  return std::copysign(static_cast<double>(whole + up), value);
}

double DecodeFloat(Type type, uint64_t bits) {
  const unsigned magnitude = bits & 0x7F;
  const double infinity = bits & 0x80 ? -INFINITY : INFINITY;
  switch (type) {
    case Type::kF16:
      return FromHalf(bits);
    case Type::kBF16:
      return FromBfloat16(bits);
    case Type::kF32:
      return BitCast<float>(static_cast<uint32_t>(bits));
    case Type::kHiF8:
      if (bits == 0x80) return NAN;
      if (magnitude == 0x6F) return infinity;
      break;
    case Type::kE4M3:
      if (magnitude == 0x7F) return NAN;
      break;
    case Type::kE5M2:
      if (magnitude >= 0x7C) return magnitude == 0x7C ? infinity : NAN;
      break;
    case Type::kE8M0:  // which is a bfloat16's exponent, so its 0 becomes zero
      return bits == 0xFF ? NAN : FromBfloat16(bits << 7);
    default:
      break;
  }
  return TinyFormat(type).Value(bits);
}

uint64_t EncodeFloat(Type type, double value, Rounding rounding, bool saturates) {
  switch (type) {
    case Type::kF16:
      return ToHalf(RoundToFormat(value, 10, 15, rounding, saturates));
    case Type::kBF16:
      return ToBfloat16(RoundToFormat(value, 7, 127, rounding, saturates));
    case Type::kF32:
      return BitCast<uint32_t>(RoundToFormat(value, 23, 127, rounding, false));
    case Type::kE8M0:
      return ToBfloat16(value) >> 7 & 0xFF;
    default:
      break;
  }
  const bool has_nan = type != Type::kE2M1x2 && type != Type::kE1M2x2;
  if (std::isnan(value)) return saturates || !has_nan ? 0 : type == Type::kHiF8 ? 0x80 : 0x7F;
  const unsigned code = TinyFormat(type).Encode(value, rounding, saturates);
  return type == Type::kHiF8 && code == 0x80 ? 0 : code;  // which has no negative zero
}

}  // namespace ascot::reg
