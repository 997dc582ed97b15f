// Arithmetic and logic: which types each instruction takes, what it costs, and how a mask applies.
#include <cmath>

#include "floats.h"
#include "formulas.h"
#include "vector_unit.h"

namespace ascot::reg {
namespace {

// The cycles of one register's worth, from Huawei's table of rates.
struct Instruction {
  TypeSet types;
  int float_cycles, half_cycles, integer_cycles;
  bool can_merge = false;
};

constexpr TypeSet kReals = kIntegers | kFloats, kWideIntegers = kIntegers & ~kInt8s;
constexpr TypeSet kBits = kIntegers | SetOf(Type::kBool);

// In the order of Op.
constexpr Instruction kInstructions[] = {
    {kReals | kComplex, 1, 1, 2, true},                         // Add
    {kReals | kComplex, 1, 1, 2},                               // Sub
    {kWideIntegers | kFloats | kComplex, 1, 1, 2},              // Mul
    {kWideIntegers | kHalfOrFloat | kComplex, 4, 8, 16, true},  // Div
    {kReals, 1, 1, 1, true},                                    // Max
    {kReals, 1, 1, 1, true},                                    // Min
    {kHalfOrFloat | SetOf(Type::kS64), 1, 1, 2},                // AbsSub
    {kHalfOrFloat, 1, 1, 1},                                    // Prelu
    {kWideIntegers | kFloats, 1, 1, 2},                         // MulAddDst
    {kFloats, 1, 1, 2},                                         // MulDstAdd
    {kSigned | kHalfOrFloat, 1, 1, 2},                          // Abs
    {kSigned | kHalfOrFloat, 1, 1, 2},                          // Neg
    {SetOf(Type::kS32, Type::kS64) | kHalfOrFloat, 1, 1, 1},    // Relu
    {kHalfOrFloat, 4, 8, 0, true},                              // Exp
    {kHalfOrFloat, 4, 8, 0, true},                              // Sqrt
    {kHalfOrFloat, 4, 8, 0, true},                              // Ln
    {kHalfOrFloat, 5, 14, 0, true},                             // Log2
    {kHalfOrFloat, 5, 14, 0, true},                             // Log10
    {kBits, 1, 1, 1},                                           // And
    {kBits, 1, 1, 1},                                           // Or
    {kBits, 1, 1, 1},                                           // Xor
    {kIntegers | kHalfOrFloat, 1, 1, 1},                        // Not
    {kIntegers, 1, 1, 1},                                       // ShiftLeft
    {kIntegers, 1, 1, 1},                                       // ShiftRight
    {~TypeSet{0}, 1, 1, 1, true},                               // Move
};

// The API builds 64-bit and complex arithmetic from several instructions, at no published rate.
constexpr int kEmulationFactor = 4;

Cost CostOf(const Instruction& instruction, Type type) {
  if (type == Type::kF32) return Dual(instruction.float_cycles);
  if (Has(kFloats, type)) return Dual(instruction.half_cycles);
  return Dual(instruction.integer_cycles * (Has(kInt64s | kComplex, type) ? kEmulationFactor : 1));
}

}  // namespace

void VectorUnit::ComputePart(Op op, Mode mode, Type type, Register& dst, const Register& a,
                             const Register& b, const Mask* mask) const {
  const Register& old = op == Op::kMulAddDst || op == Op::kMulDstAdd ? dst : kZero;
  const Sources values = {a.bytes, b.bytes, old.bytes};
  const bool marked = a.marked || b.marked || old.marked;
  Register result;
  Evaluate(op, type, {mode.keeps_subnormals, SaturatesHalves(), Control(kSaturateIntegersBit)},
           result.bytes, values);
  if (marked) EvaluateMarks(op, type, result.marks, values, {a.marks, b.marks, old.marks});
  if (!mask || SelectsAll(*mask, Width(type))) {
    return Assign(dst, result.bytes, marked ? result.marks : nullptr);
  }
  if (!marked) std::memset(result.marks, 0, kRegisterBytes);
  Blend(dst, result, mode.merges ? dst : kZero, *mask, Width(type));
}

void VectorUnit::Compute(const Where& where, Op op, Mode mode, Operand dst, const Register* a,
                         const Register* b, const Mask* mask) {
  const Instruction& instruction = kInstructions[static_cast<int>(op)];
  if (!Supports(where, instruction.types, dst.type)) return;
  if (mode.merges && !instruction.can_merge) {
    return Report(where, "unsupported", "use ZEROING, and then Select or Move.",
                  "has no MERGING mode on a 950.");
  }
  const bool reads_dst = mode.merges || op == Op::kMulAddDst || op == Op::kMulDstAdd;
  const Register* old = reads_dst ? dst.parts : nullptr;
  const Origin origin = Issue(where, CostOf(instruction, dst.type), a, b, old, mask);
  if (dst.part_count == 1) {
    ComputePart(op, mode, dst.type, *dst.parts, *a, *b, mask);
  } else {
    Joined result(dst, dst.parts);
    const Joined left(dst, a), right(dst, b);
    for (int i = 0; i < 2; ++i) {
      const Mask half = mask ? WidenMask(*mask, i) : Mask{};
      ComputePart(op, mode, dst.type, result.halves[i], left.halves[i], right.halves[i],
                  mask ? &half : nullptr);
    }
    result.WriteTo(dst);
  }
  SetOrigin(dst, origin);
}

void VectorUnit::ComputeWithScalar(const Where& where, Op op, Mode mode, Operand dst,
                                   const Register* a, const void* scalar, const Mask* mask) {
  const Repeated b(dst, scalar);
  Compute(where, op, mode, dst, a ? a : b.parts, b.parts, mask);
}

void VectorUnit::AddWithCarry(const Where& where, bool subtracts, Mask& carry_out, Operand dst,
                              Operand a, Operand b, const Mask* carry_in, const Mask& mask) {
  if (!Supports(where, kInt32s, dst.type)) return;
  const Lanes left(a), right(b);
  const Choice choice(mask, 4), carries(carry_in ? *carry_in : Mask{}, 4);
  Lanes sums = Lanes::Zeros(dst), flags = Lanes::Zeros(dst);
  for (int i = 0; i < sums.count; ++i) {
    // Subtracting adds the complement, so there a carry means that nothing was borrowed.
    const uint64_t addend = subtracts ? right.values[i] ^ UINT32_MAX : right.values[i];
    const uint64_t sum = left.values[i] + addend + (carry_in ? carries.Selects(i) : subtracts);
    const bool stale = left.marks[i] || right.marks[i] || carries.IsStale(i);
    choice.Set(sums, i, sum, stale);
    choice.Set(flags, i, sum >> 32, stale);
  }
  Write(where, Dual(2), dst, sums, a, b, carry_in, mask);
  carry_out = MaskOf(flags, dst.parts->origin);
}

void VectorUnit::MultiplyWide(const Where& where, Operand low, Operand high, Operand a, Operand b,
                              const Mask& mask) {
  if (!Supports(where, kInt32s, a.type)) return;
  const Lanes left(a), right(b);
  const Choice choice(mask, 4);
  const int bits = a.type == Type::kS32 ? 32 : 64;
  Lanes lows = Lanes::Zeros(low), highs = Lanes::Zeros(high);
  for (int i = 0; i < lows.count; ++i) {
    const uint64_t product =
        static_cast<uint64_t>(SignExtend(left.values[i], bits)) * SignExtend(right.values[i], bits);
    choice.Set(lows, i, product, left.marks[i] || right.marks[i]);
    choice.Set(highs, i, product >> 32, left.marks[i] || right.marks[i]);
  }
  Write(where, Dual(2), low, lows, a, b, mask);
  highs.WriteTo(high);
  SetOrigin(high, low.parts->origin);
}

void VectorUnit::Modulus(const Where& where, Operand dst, Operand complex, const Mask& mask) {
  if (!Supports(where, kComplex, complex.type)) return;
  if (!Supports(where, SetOf(complex.type == Type::kC32 ? Type::kF16 : Type::kF32), dst.type))
    return;
  const Lanes source(complex);
  const Choice choice(mask, LaneBytes(complex));
  const int bits = 8 * Width(dst.type);
  Lanes result = Lanes::Zeros(dst);
  for (int i = 0; i < source.count; ++i) {
    const double modulus = std::hypot(DecodeFloat(dst.type, source.values[i] & LowBits(bits)),
                                      DecodeFloat(dst.type, source.values[i] >> bits));
    choice.Set(result, i, EncodeFloat(dst.type, modulus), source.marks[i]);
  }
  Write(where, Dual(2 * kEmulationFactor), dst, result, complex, mask);
}

void VectorUnit::ExpSub(const Where& where, int layout, Operand dst, Operand a, Operand b,
                        const Mask& mask) {
  if (!Supports(where, SetOf(Type::kF32), dst.type) || !Supports(where, kHalfOrFloat, a.type))
    return;
  const Origin origin = Issue(where, Dual(4), a, b, mask);
  Register left = *a.parts, right = *b.parts;
  Mask lanes = mask;
  if (a.type == Type::kF16) {
    WidenFloats(left, left, a.type, layout);
    WidenFloats(right, right, b.type, layout);
    lanes = ShiftMask(mask, 2 * layout);
  }
  ComputePart(Op::kSub, {}, Type::kF32, left, left, right, nullptr);
  ComputePart(Op::kExp, {}, Type::kF32, *dst.parts, left, left, &lanes);
  SetOrigin(dst, origin);
}

}  // namespace ascot::reg
