#include "formulas.h"

#include <cfloat>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <type_traits>

#include "floats.h"
#include "lanes.h"

namespace ascot::reg {
namespace {

// A loop of a fixed length over one register, which the compiler turns into vector code.
template <class T, class Formula>
void Map(void* result, Sources sources, Formula formula) {
  T* __restrict out = static_cast<T*>(result);
  const T* a = reinterpret_cast<const T*>(sources.a);
  const T* b = reinterpret_cast<const T*>(sources.b);
  const T* old = reinterpret_cast<const T*>(sources.old);
#pragma GCC unroll 4
  for (size_t i = 0; i < kRegisterBytes / sizeof(T); ++i) out[i] = formula(a[i], b[i], old[i]);
}

#define FORMULA(op, expression) \
  case Op::op:                  \
    return Map<T>(result, sources, [=](T a, T b, T old) -> T { return expression; })

template <class T>
T Saturate(int64_t value) {
  using Limits = std::numeric_limits<T>;
  return value < Limits::min() ? Limits::min() : value > Limits::max() ? Limits::max() : value;
}

template <class T>
void OnIntegers(Op op, bool saturates, void* result, Sources sources) {
  using U = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;  // which wraps
  constexpr U kBits = 8 * sizeof(T), kSign = std::is_signed_v<T> ? U{1} << (kBits - 1) : 0;
  if constexpr (sizeof(T) < 8) {
    switch (saturates ? op : Op::kMove) {
      FORMULA(kAdd, Saturate<T>(int64_t{a} + b));
      FORMULA(kSub, Saturate<T>(int64_t{a} - b));
      default:
        break;
    }
  }
  switch (op) {
    FORMULA(kAdd, U(a) + U(b));
    FORMULA(kSub, U(a) - U(b));
    FORMULA(kMul, U(a) * U(b));
    FORMULA(kMulAddDst, U(a) * U(b) + U(old));
    FORMULA(kDiv, b == 0 ? ~U{0} : kSign && b == T(-1) ? -U(a) : U(a / b));
    FORMULA(kMax, a > b ? a : b);
    FORMULA(kMin, a < b ? a : b);
    FORMULA(kAbsSub, T(U(a) - U(b)) < 0 ? U(b) - U(a) : U(a) - U(b));
    FORMULA(kAbs, a < 0 ? -U(a) : U(a));
    FORMULA(kNeg, -U(a));
    FORMULA(kRelu, a > 0 ? a : 0);
    FORMULA(kShiftLeft, U(b) >= kBits ? 0 : (U(a) << b & ~kSign) | (a & kSign));
    FORMULA(kShiftRight, U(b) >= kBits ? -(a < 0) : a >> b);
    default:
      break;
  }
}

void OnBits(Op op, void* result, Sources sources) {
  using T = uint64_t;
  switch (op) {
    FORMULA(kAnd, a & b);
    FORMULA(kOr, a | b);
    FORMULA(kXor, a ^ b);
    FORMULA(kNot, ~a);
    default:
      std::memcpy(result, sources.a, kRegisterBytes);
  }
}

// Rounding to odd keeps enough to round again, to a 16-bit type, as if only once.
float RoundToOdd(double value) {
  const float near = value;
  if (near == value || !std::isfinite(near)) return near;
  return BitCast<float>((BitCast<uint32_t>(near) - (std::fabs(near) > std::fabs(value))) | 1);
}

// With `narrows`, the result will be rounded to 16 bits. Values below `tiny` count as zero.
void OnFloats(Op op, bool narrows, float tiny, void* result, Sources sources) {
  using T = float;
  const auto flush = [=](T x) { return std::copysign(std::fabs(x) < tiny ? 0 : x, x); };
  const auto fused = [=](T a, T b, T c) {
    return narrows ? RoundToOdd(double{a} * b + c) : std::fma(a, b, c);
  };
  switch (op) {
    FORMULA(kAdd, a + b);
    FORMULA(kSub, a - b);
    FORMULA(kMul, a * b);
    FORMULA(kDiv, flush(flush(a) / flush(b)));
    FORMULA(kMax, Larger(a, b));
    FORMULA(kMin, Smaller(a, b));
    FORMULA(kAbsSub, std::fabs(a - b));
    FORMULA(kPrelu, a > 0 ? a : a * b);
    FORMULA(kMulAddDst, fused(a, b, old));
    FORMULA(kMulDstAdd, fused(old, a, b));
    FORMULA(kAbs, std::fabs(a));
    FORMULA(kNeg, -a);
    FORMULA(kRelu, a <= 0 ? 0 : a);
    FORMULA(kExp, flush(std::exp(a)));
    FORMULA(kSqrt, std::sqrt(flush(a)));
    FORMULA(kLn, std::log(flush(a)));
    FORMULA(kLog2, std::log2(flush(a)));
    FORMULA(kLog10, std::log10(double{flush(a)}));
    default:
      break;
  }
}

template <float (*widen)(uint16_t), uint16_t (*narrow)(float)>
void OnShortFloats(Op op, float tiny, uint8_t* result, Sources sources) {
  constexpr int kCount = kRegisterBytes / sizeof(float);
  const bool reads_old = op == Op::kMulAddDst || op == Op::kMulDstAdd;
  for (int offset : {0, kRegisterBytes / 2}) {
    float wide[3][kCount], computed[kCount];
    const uint8_t* inputs[] = {sources.a, sources.b, sources.old};
    for (int input = 0; input < 2 + reads_old; ++input) {
      const auto* bits = reinterpret_cast<const uint16_t*>(inputs[input] + offset);
      for (int i = 0; i < kCount; ++i) wide[input][i] = widen(bits[i]);
    }
    const auto bytes = [&](int input) { return reinterpret_cast<uint8_t*>(wide[input]); };
    OnFloats(op, true, tiny, computed, {bytes(0), bytes(1), bytes(2 * reads_old)});
    auto* __restrict out = reinterpret_cast<uint16_t*>(result + offset);
    for (int i = 0; i < kCount; ++i) out[i] = narrow(computed[i]);
  }
}

// The parts are computed exactly enough to be rounded only once.
void OnComplex(Op op, Type part, uint8_t* result, Sources sources) {
  const int width = Width(part);
  const auto read = [&](const uint8_t* bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, width);
    return DecodeFloat(part, bits);
  };
  for (int at = 0; at < kRegisterBytes; at += 2 * width) {
    const double a = read(sources.a + at), ai = read(sources.a + at + width);
    const double b = read(sources.b + at), bi = read(sources.b + at + width);
    const double norm = b * b + bi * bi;
    const double formulas[][2] = {{a + b, ai + bi},  // in the order of Op
                                  {a - b, ai - bi},
                                  {a * b - ai * bi, a * bi + ai * b},
                                  {(a * b + ai * bi) / norm, (ai * b - a * bi) / norm}};
    for (int i = 0; i < 2; ++i) {
      const uint64_t bits = EncodeFloat(part, formulas[static_cast<int>(op)][i]);
      std::memcpy(result + at + i * width, &bits, width);
    }
  }
}

uint16_t SaturateHalf(uint16_t bits, uint16_t, uint16_t) {
  const int magnitude = bits & 0x7FFF;
  return magnitude > 0x7C00 ? 0 : bits - (magnitude == 0x7C00);
}

bool IsBitwise(Op op) { return op == Op::kMove || (op >= Op::kAnd && op <= Op::kNot); }

// Marks the whole of each lane in which any source has a mark.
void SpreadMarks(int width, uint8_t* result, Sources marks) {
  const auto any = [](auto a, auto b, auto old) { return -decltype(a)((a | b | old) != 0); };
  if (width == 1) return Map<uint8_t>(result, marks, any);
  if (width == 2) return Map<uint16_t>(result, marks, any);
  if (width == 4) return Map<uint32_t>(result, marks, any);
  Map<uint64_t>(result, marks, any);
}

}  // namespace

void Evaluate(Op op, Type type, Arithmetic arithmetic, uint8_t* result, Sources sources) {
  if (IsBitwise(op)) return OnBits(op, result, sources);
  const bool flushes = !arithmetic.keeps_subnormals, saturates = arithmetic.saturates_integers;
  switch (type) {
    case Type::kF32:
      return OnFloats(op, false, flushes ? FLT_MIN : 0, result, sources);
    case Type::kBF16:
      return OnShortFloats<FromBfloat16, ToBfloat16>(op, 0, result, sources);
    case Type::kF16: {
      uint8_t plain[kRegisterBytes];
      uint8_t* rounded = arithmetic.saturates_halves ? plain : result;
      // Anything from here up rounds to a normal half.
      OnShortFloats<FromHalf, ToHalf>(op, flushes ? 0x1p-14f - 0x1p-25f : 0, rounded, sources);
      if (rounded == plain) Map<uint16_t>(result, {plain, plain, plain}, SaturateHalf);
      return;
    }
    case Type::kC32:
      return OnComplex(op, Type::kF16, result, sources);
    case Type::kC64:
      return OnComplex(op, Type::kF32, result, sources);
    case Type::kS8:
      return OnIntegers<int8_t>(op, saturates, result, sources);
    case Type::kU8:
      return OnIntegers<uint8_t>(op, saturates, result, sources);
    case Type::kS16:
      return OnIntegers<int16_t>(op, saturates, result, sources);
    case Type::kU16:
      return OnIntegers<uint16_t>(op, saturates, result, sources);
    case Type::kS32:
      return OnIntegers<int32_t>(op, saturates, result, sources);
    case Type::kU32:
      return OnIntegers<uint32_t>(op, saturates, result, sources);
    case Type::kS64:
      return OnIntegers<int64_t>(op, saturates, result, sources);
    default:
      return OnIntegers<uint64_t>(op, saturates, result, sources);
  }
}

void EvaluateMarks(Op op, Type type, uint8_t* result, Sources values, Sources marks) {
  if (op == Op::kShiftLeft || op == Op::kShiftRight) {
    uint8_t shifted[kRegisterBytes];
    Evaluate(op, type, {}, shifted, {marks.a, values.b, values.b});
    SpreadMarks(Width(type), result, {marks.b, marks.b, marks.b});
    for (int i = 0; i < kRegisterBytes; ++i) result[i] |= shifted[i];
  } else if (IsBitwise(op)) {
    // A known 0 decides an And by itself, and a known 1 decides an Or.
    const uint8_t flip = op == Op::kOr ? 0xFF : 0;
    const uint8_t always = op == Op::kAnd || op == Op::kOr ? 0 : 0xFF;
    for (int i = 0; i < kRegisterBytes; ++i) {
      const uint8_t a_open = marks.a[i] | (values.a[i] ^ flip) | always;
      const uint8_t b_open = marks.b[i] | (values.b[i] ^ flip) | always;
      result[i] = (marks.a[i] | marks.b[i]) & a_open & b_open;
    }
  } else {
    SpreadMarks(Width(type), result, marks);
  }
}

}  // namespace ascot::reg
