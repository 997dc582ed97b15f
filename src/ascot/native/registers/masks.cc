// Instructions whose result is a mask.
#include <functional>

#include "vector_unit.h"

namespace ascot::reg {
namespace {

// Copies `count` bits, with their marks, into a part of `to` that is still 0.
void CopyBits(Mask& to, int at, const Mask& from, int start, int count) {
  to.bits[at / 64] |= (from.bits[start / 64] >> start % 64 & LowBits(count)) << at % 64;
  to.marks[at / 64] |= (from.marks[start / 64] >> start % 64 & LowBits(count)) << at % 64;
}

Mask Choose(const Mask& a, const Mask& b, const Mask& mask, Origin origin) {
  Mask result = {{}, {}, origin};
  for (int i = 0; i < 4; ++i) {
    result.bits[i] = (a.bits[i] & mask.bits[i]) | (b.bits[i] & ~mask.bits[i]);
    // A never-written choice does not matter where both sides are known and equal.
    const uint64_t differs = a.marks[i] | b.marks[i] | (a.bits[i] ^ b.bits[i]);
    result.marks[i] =
        (a.marks[i] & mask.bits[i]) | (b.marks[i] & ~mask.bits[i]) | (mask.marks[i] & differs);
  }
  return result;
}

}  // namespace

void VectorUnit::Compare(const Where& where, Comparison comparison, Mask& dst, Operand a,
                         const Register* b, const void* scalar, const Mask& mask) {
  if (!Supports(where, kIntegers | kFloats, a.type)) return;
  if (scalar) return Compare(where, comparison, dst, a, Repeated(a, scalar).parts, nullptr, mask);
  Lanes left(a);
  const Lanes right({const_cast<Register*>(b), a.type, a.part_count});
  const int count = left.count;
  double x[kRegisterBytes], y[kRegisterBytes];
  DecodeLanes(left, a.type, x);
  DecodeLanes(right, a.type, y);
  for (int i = 0; Has(kInt64s, a.type) && i < count; ++i) {
    if (x[i] != y[i]) continue;
    x[i] = static_cast<int64_t>(left.values[i] - right.values[i]);  // which the doubles had lost
    y[i] = 0;
  }
  const auto each = [&](auto holds) {
    for (int i = 0; i < count; ++i) left.Set(i, holds(x[i], y[i]), left.marks[i] | right.marks[i]);
  };
  switch (comparison) {
    case Comparison::kLess:
      each(std::less());
      break;
    case Comparison::kGreater:
      each(std::greater());
      break;
    case Comparison::kEqual:
      each(std::equal_to());
      break;
    case Comparison::kLessOrEqual:
      each(std::less_equal());
      break;
    case Comparison::kGreaterOrEqual:
      each(std::greater_equal());
      break;
    case Comparison::kUnequal:
      each(std::not_equal_to());
      break;
  }
  dst = Choose(MaskOf(left, {}), {}, mask, Issue(where, Dual(a.part_count), a, b, mask));
}

void VectorUnit::MaskFirst(const Where& where, Mask& dst, int lane_bytes, uint32_t count,
                           int step) {
  dst = {{}, {}, Issue(where, Dual(1, Port::kMask))};
  const int end = std::min<uint32_t>(count, kRegisterBytes) * lane_bytes;
  for (int i = 0; step == 1 && i < 4 && 64 * i < end; ++i) {
    dst.bits[i] = LeadingBits(lane_bytes) & LowBits(end - 64 * i);
  }
  for (int bit = 0; step > 1 && bit < kRegisterBytes; bit += step * lane_bytes) {
    dst.bits[bit / 64] |= 1ULL << bit % 64;
  }
}

void VectorUnit::MaskFromFlags(const Where& where, Mask& dst, int lane_bytes, const Register& flags,
                               int offset) {
  dst = {{}, {}, Issue(where, Single(4, Port::kMask), &flags)};
  for (int bit = 0; bit < kRegisterBytes; ++bit) {
    const int flag = (offset * kRegisterBytes + bit) / lane_bytes;
    dst.bits[bit / 64] |= uint64_t(flags.bytes[flag / 8] >> flag % 8 & 1) << bit % 64;
    dst.marks[bit / 64] |= uint64_t(flags.marks[flag / 8] >> flag % 8 & 1) << bit % 64;
  }
}

void VectorUnit::MaskLogic(const Where& where, Op op, Mask& dst, const Mask& a, const Mask& b,
                           const Mask& mask) {
  Mask not_b = b, ones = {};
  for (int i = 0; i < 4; ++i) {
    not_b.bits[i] = ~b.bits[i];
    ones.bits[i] = ~0ULL;
  }
  const Mask result = op == Op::kAnd   ? Choose(b, {}, a, {})
                      : op == Op::kOr  ? Choose(ones, b, a, {})
                      : op == Op::kXor ? Choose(not_b, b, a, {})
                      : op == Op::kNot ? not_b
                                       : b;
  dst = Choose(result, {}, mask, Issue(where, Dual(1, Port::kMask), a, b, mask));
}

void VectorUnit::MaskSelect(const Where& where, Mask& dst, const Mask& a, const Mask& b,
                            const Mask& mask) {
  dst = Choose(a, b, mask, Issue(where, Dual(1, Port::kMask), a, b, mask));
}

void VectorUnit::MaskInterleave(const Where& where, bool inverse, int lane_bytes, Mask& dst0,
                                Mask& dst1, const Mask& a, const Mask& b) {
  const Mask sources[] = {a, b};
  const Origin origin = Issue(where, Single(1, Port::kMask), a, b);
  Mask results[] = {{{}, {}, origin}, {{}, {}, origin}};
  for (int woven = 0; woven < 2 * kRegisterBytes; woven += lane_bytes) {
    const int side = woven / kRegisterBytes, at = woven % kRegisterBytes;
    const int parity = woven / lane_bytes % 2, apart = woven / lane_bytes / 2 * lane_bytes;
    if (inverse) {
      CopyBits(results[parity], apart, sources[side], at, lane_bytes);
    } else {
      CopyBits(results[side], at, sources[parity], apart, lane_bytes);
    }
  }
  dst0 = results[0];
  dst1 = results[1];
}

void VectorUnit::MaskRepack(const Where& where, bool packs, bool high, Mask& dst, const Mask& src) {
  constexpr int kHalf = kRegisterBytes / 2;
  Mask result = packs ? Mask{} : WidenMask(src, high);
  for (int i = 0; packs && i < kHalf; ++i) CopyBits(result, high * kHalf + i, src, 2 * i, 1);
  result.origin = Issue(where, Single(1, Port::kMask), src);
  dst = result;
}

}  // namespace ascot::reg
