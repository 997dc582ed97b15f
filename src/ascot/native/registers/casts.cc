// Conversions between element types.
#include <cmath>

#include "floats.h"
#include "vector_unit.h"

namespace ascot::reg {
namespace {

using T = Type;

constexpr TypeSet kNibbles = SetOf(T::kS4x2, T::kE2M1x2, T::kE1M2x2);  // two elements in a byte
constexpr TypeSet kWhole = kIntegers | SetOf(T::kS4x2);

// The types that each type can become.
constexpr TypeSet Targets(Type source) {
  switch (source) {
    case T::kS4x2:
      return SetOf(T::kS16, T::kF16, T::kBF16);
    case T::kS8:
      return SetOf(T::kS16, T::kS32, T::kF16);
    case T::kU8:
      return SetOf(T::kU16, T::kU32, T::kF16);
    case T::kS16:
      return SetOf(T::kS4x2, T::kU8) | kInt32s | kHalfOrFloat;
    case T::kU16:
      return SetOf(T::kU8, T::kU32);
    case T::kS32:
      return SetOf(T::kU8, T::kS64, T::kF32) | kInt16s;
    case T::kU32:
      return SetOf(T::kU8) | kInt16s;
    case T::kS64:
      return SetOf(T::kS32, T::kF32);
    case T::kF16:
      return SetOf(T::kS4x2, T::kS16, T::kS32, T::kHiF8, T::kBF16, T::kF32) | kInt8s;
    case T::kBF16:
      return SetOf(T::kS32, T::kE2M1x2, T::kE1M2x2, T::kE8M0) | kHalfOrFloat;
    case T::kF32:
      return SetOf(T::kS16, T::kS32, T::kS64, T::kHiF8, T::kE4M3, T::kE5M2, T::kF16, T::kBF16);
    case T::kHiF8:
      return kHalfOrFloat;
    case T::kE4M3:
    case T::kE5M2:
      return SetOf(T::kF32);
    case T::kE2M1x2:
    case T::kE1M2x2:
    case T::kE8M0:
      return SetOf(T::kBF16);
    default:
      return 0;
  }
}

constexpr int Bits(Type type) { return Has(kNibbles, type) ? 4 : 8 * Width(type); }
constexpr bool IsSigned(Type type) { return Has(kSigned | SetOf(T::kS4x2), type); }

// Converts one element.
class Converter {
 public:
  Converter(Type to, Type from, Rounding rounding, bool saturates, bool keeps_nan)
      : to_(to),
        from_(from),
        rounding_(rounding),
        saturates_(saturates),
        keeps_nan_(keeps_nan),
        highest_(LowBits(Bits(to) - IsSigned(to))),
        lowest_(IsSigned(to) ? -highest_ - 1 : 0) {}

  uint64_t operator()(uint64_t bits) const {
    if (!Has(kWhole, from_)) {
      const double value = DecodeFloat(from_, bits);
      if (Has(kWhole, to_)) return ToInteger(RoundToInteger(value, rounding_));
      return EncodeFloat(to_, value, rounding_, saturates_ && !(keeps_nan_ && std::isnan(value)));
    }
    const int64_t value = IsSigned(from_) ? SignExtend(bits, Bits(from_)) : bits;
    if (!Has(kWhole, to_)) return EncodeFloat(to_, ToDouble(value), rounding_);
    return saturates_ || Bits(to_) > Bits(from_) ? std::clamp(value, lowest_, highest_) : value;
  }

 private:
  // The bits that a double cannot hold become one odd bit, which rounds to a float as they would.
  static double ToDouble(int64_t value) {
    const bool fits = value >> 53 == value >> 63;
    return fits ? value : (value & ~0x7FF) | (value & 0x7FF ? 0x800 : 0);
  }

  uint64_t ToInteger(double value) const {
    if (std::isnan(value)) return 0;
    if (saturates_ || std::isinf(value)) {
      return value <= lowest_    ? lowest_
             : value >= highest_ ? highest_
                                 : static_cast<int64_t>(value);
    }
    const double magnitude = std::fabs(value);
    const uint64_t low = magnitude < 0x1p64 ? magnitude : std::fmod(magnitude, 0x1p64);
    return value < 0 ? -low : low;
  }

  Type to_, from_;
  Rounding rounding_;
  bool saturates_, keeps_nan_;
  int64_t highest_, lowest_;
};

// Rounds floats to the nearest half or bfloat16, in the even or the odd places.
void NarrowFloats(Register& dst, const Register& src, Type type, bool odd) {
  constexpr int kCount = kRegisterBytes / sizeof(float);
  const auto* floats = reinterpret_cast<const float*>(src.bytes);
  const auto* float_marks = reinterpret_cast<const uint32_t*>(src.marks);
  const int shift = 16 * odd;
  uint32_t values[kCount], marks[kCount];
  if (type == T::kF16) {
    for (int i = 0; i < kCount; ++i) values[i] = uint32_t{ToHalf(floats[i])} << shift;
  } else {
    for (int i = 0; i < kCount; ++i) values[i] = uint32_t{ToBfloat16(floats[i])} << shift;
  }
  for (int i = 0; i < kCount; ++i) marks[i] = float_marks[i] ? 0xFFFFU << shift : 0;
  Assign(dst, reinterpret_cast<uint8_t*>(values), reinterpret_cast<uint8_t*>(marks));
}

// Between float and int32_t, with saturation. Floats from 2^23 up are whole already.
void ConvertWords(Register& dst, const Register& src, Type to, Rounding rounding) {
  constexpr int kCount = kRegisterBytes / sizeof(float);
  const auto* floats = reinterpret_cast<const float*>(src.bytes);
  const auto* integers = reinterpret_cast<const int32_t*>(src.bytes);
  const auto* source_marks = reinterpret_cast<const uint32_t*>(src.marks);
  uint32_t values[kCount], marks[kCount];
  const auto to_integers = [&](auto adjustment) {
    for (int i = 0; i < kCount; ++i) {
      const float x = floats[i], inside = std::fabs(x) < 0x1p31f ? x : 0;
      const int32_t whole = inside;
      const uint32_t beyond = Choose(x > 0, INT32_MAX, Choose(x < 0, INT32_MIN, 0));
      values[i] = Choose(x == inside, whole + adjustment(inside - whole, whole), beyond);
    }
  };
  if (to == T::kF32) {
    for (int i = 0; i < kCount; ++i) values[i] = BitCast<uint32_t>(static_cast<float>(integers[i]));
  } else if (rounding == Rounding::kEven) {
    to_integers([](float rest, int32_t whole) {
      return (rest > 0.5f) - (rest < -0.5f) + (whole & 1) * ((rest == 0.5f) - (rest == -0.5f));
    });
  } else if (rounding == Rounding::kAway) {
    to_integers([](float rest, int32_t) { return (rest >= 0.5f) - (rest <= -0.5f); });
  } else {
    const int up = rounding == Rounding::kCeiling, down = rounding == Rounding::kFloor;
    to_integers([=](float rest, int32_t) { return (up & (rest > 0)) - (down & (rest < 0)); });
  }
  for (int i = 0; i < kCount; ++i) marks[i] = source_marks[i] ? ~0U : 0;
  Assign(dst, reinterpret_cast<uint8_t*>(values), reinterpret_cast<uint8_t*>(marks));
}

// The narrower type has `ratio` lanes for each of the wider's, and the layout picks one of them.
Lanes ConvertLanes(const Converter& convert, int layout, Operand dst, Operand src,
                   const Mask& mask) {
  const Lanes source(src);
  const Choice choice(mask, LaneBytes(src));
  Lanes result = Lanes::Zeros(dst);
  if (Has(kNibbles, src.type)) {  // a byte becomes two lanes
    for (int i = 0; i < result.count; ++i) {
      const int from = i / 2 * 4 + layout, shift = i % 2 * 4;
      const bool stale = choice.IsStale(from) || (choice.Selects(from) && source.marks[from]);
      result.Set(i, choice.Selects(from) ? convert(source.values[from] >> shift & 15) : 0, stale);
    }
    return result;
  }
  const bool pairs = Has(kNibbles, dst.type);  // two lanes become a byte
  const int count = std::min(source.count >> pairs, result.count);
  const int from_step = source.count / count, to_step = result.count / count;
  for (int i = 0; i < count; ++i) {
    const int from = i * from_step + (pairs ? 0 : layout % from_step);
    const bool selected = choice.Selects(from);
    uint64_t value = selected ? convert(source.values[from]) : 0;
    if (selected && pairs) value = (value & 15) | convert(source.values[from + 1]) << 4;
    const bool stale = selected && (source.marks[from] || source.marks[from + pairs]);
    result.Set(i * to_step + layout % to_step, value, stale || choice.IsStale(from));
  }
  return result;
}

}  // namespace

void VectorUnit::Cast(const Where& where, Conversion how, Operand dst, Operand src,
                      const Mask& mask) {
  if (!Has(Targets(src.type), dst.type)) {
    return Report(where, "unsupported", "convert in two steps, through another type.",
                  "cannot convert %s to %s on a 950.", Name(src.type), Name(dst.type));
  }
  if (how.rounding == Rounding::kHybrid) {
    return Report(where, "unsupported", "", "with CAST_HYBRID is not modelled.");
  }
  if (Control(kGlobalSaturationBit)) {
    how.saturates = !Control(Has(kWhole, dst.type) ? kWrapCastsBit : kKeepInfinitiesBit);
  }
  const bool among_floats = Has(kFloats, src.type) && Has(kFloats, dst.type);
  const Origin origin = Issue(where, Dual(among_floats ? 1 : 2 * dst.part_count), src, mask);
  Register converted[2];
  if (how.merges) converted[0] = converted[1] = {};
  const Operand result = {how.merges ? converted : dst.parts, dst.type, dst.part_count};
  const bool narrows_plainly = how.rounding == Rounding::kEven && !how.saturates;
  const bool is_word_to_float =
      src.type == T::kS32 && dst.type == T::kF32 && how.rounding == Rounding::kEven;
  const bool is_float_to_word =
      src.type == T::kF32 && dst.type == T::kS32 && how.saturates && how.rounding != Rounding::kOdd;
  if (among_floats && dst.type == T::kF32) {
    const Mask lanes = ShiftMask(mask, 2 * how.layout);
    WidenFloats(*result.parts, *src.parts, src.type, how.layout);
    if (!SelectsAll(lanes, 4)) Blend(*result.parts, *result.parts, kZero, lanes, 4);
  } else if (among_floats && src.type == T::kF32 && narrows_plainly) {
    NarrowFloats(*result.parts, *src.parts, dst.type, how.layout);
    if (!SelectsAll(mask, 4)) Blend(*result.parts, *result.parts, kZero, mask, 4);
  } else if (is_word_to_float || is_float_to_word) {
    ConvertWords(*result.parts, *src.parts, dst.type, how.rounding);
    if (!SelectsAll(mask, 4)) Blend(*result.parts, *result.parts, kZero, mask, 4);
  } else {
    const bool keeps_nan = Control(kKeepFp8NanBit) && Has(SetOf(T::kE4M3, T::kE5M2), dst.type);
    // A conversion that widens a float has no mode that saturates.
    const bool saturates = how.saturates && (Has(kWhole, dst.type) || Bits(src.type) > 8) &&
                           !(src.type == T::kF16 && dst.type == T::kBF16);
    const Converter convert(dst.type, src.type, how.rounding, saturates, keeps_nan);
    ConvertLanes(convert, how.layout, dst, src, mask).WriteTo(result);
  }
  for (int i = 0; how.merges && i < dst.part_count; ++i) {
    Blend(dst.parts[i], converted[i], dst.parts[i], mask, LaneBytes(dst));
  }
  SetOrigin(dst, origin);
}

void VectorUnit::MulsCast(const Where& where, int layout, Operand dst, Operand a, float scalar,
                          const Mask& mask) {
  if (!Supports(where, SetOf(T::kF16), dst.type) || !Supports(where, SetOf(T::kF32), a.type))
    return;
  Register product = {};
  ComputePart(Op::kMul, {}, T::kF32, product, *a.parts, *Repeated(a, &scalar).parts, nullptr);
  const Converter convert(T::kF16, T::kF32, Rounding::kAway, SaturatesHalves(), false);
  Write(where, Dual(1), dst, ConvertLanes(convert, layout, dst, {&product, T::kF32, 1}, mask), a,
        mask);
}

void VectorUnit::Truncate(const Where& where, Rounding rounding, Operand dst, Operand src,
                          const Mask& mask) {
  if (!Supports(where, kFloats, src.type)) return;
  Lanes lanes(src);
  const Choice choice(mask, LaneBytes(src));
  const bool saturates = SaturatesHalves();
  double numbers[kRegisterBytes];
  DecodeLanes(lanes, src.type, numbers);
  for (int i = 0; i < lanes.count; ++i) {
    const double whole = RoundToInteger(numbers[i], rounding);
    choice.Set(lanes, i, EncodeFloat(dst.type, whole, rounding, saturates), lanes.marks[i]);
  }
  Write(where, Dual(2), dst, lanes, src, mask);
}

}  // namespace ascot::reg
