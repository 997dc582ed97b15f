// Instructions that combine lanes.
#include <cmath>

#include "floats.h"
#include "vector_unit.h"

namespace ascot::reg {
namespace {

// The selected lanes of one group.
struct Members {
  const Lanes& lanes;
  const double* numbers;
  const Choice& choice;
  Type type;
  int first, count;
};

// The chip adds neighbours, then their sums, and so on, rounding each time.
uint64_t Sum(const Members& group, bool saturates) {
  if (Has(kIntegers, group.type)) {
    const int bits = Has(kSigned, group.type) ? 8 * Width(group.type) : 64;
    uint64_t sum = 0;
    for (int i = group.first; i < group.first + group.count; ++i) {
      if (group.choice.Selects(i)) sum += SignExtend(group.lanes.values[i], bits);
    }
    return sum;
  }
  float sums[kRegisterBytes / 2] = {};
  for (int i = 0; i < group.count; ++i) {
    if (group.choice.Selects(group.first + i)) sums[i] = group.numbers[group.first + i];
  }
  for (int count = group.count / 2; count; count /= 2) {
    for (int i = 0; i < count; ++i) {
      sums[i] = sums[2 * i] + sums[2 * i + 1];
      if (group.type != Type::kF16) continue;
      sums[i] = FromHalf(EncodeFloat(Type::kF16, sums[i], Rounding::kEven, saturates));
    }
  }
  return EncodeFloat(group.type, sums[0]);
}

// The lane of the first largest or smallest value, or of the first NaN, or -1 if there is none.
int Best(const Members& group, bool largest) {
  const uint64_t bias = group.type == Type::kS64 ? 1ULL << 63 : 0;
  const auto exceeds = [&](int a, int b) {
    if (Has(kInt64s, group.type)) {
      return (group.lanes.values[a] ^ bias) > (group.lanes.values[b] ^ bias);
    }
    const double x = group.numbers[a], y = group.numbers[b];
    return x == y ? std::signbit(y) && !std::signbit(x) : x > y;
  };
  int best = -1;
  for (int i = group.first; i < group.first + group.count; ++i) {
    if (!group.choice.Selects(i)) continue;
    if (std::isnan(group.numbers[i])) return i;
    if (best < 0 || (largest ? exceeds(i, best) : exceeds(best, i))) best = i;
  }
  return best;
}

// What a group with no selected lane gives.
uint64_t Extreme(Type type, bool lowest) {
  if (Has(kFloats, type)) return EncodeFloat(type, lowest ? -INFINITY : INFINITY);
  const uint64_t highest = LowBits(8 * Width(type) - Has(kSigned, type));
  return lowest ? ~highest : highest;
}

}  // namespace

void VectorUnit::Reduce(const Where& where, Reduction reduction, Group grouping, Operand dst,
                        Operand src, const Mask& mask) {
  const TypeSet integers = grouping == Group::kPair    ? 0
                           : grouping == Group::kBlock ? kInt16s | kInt32s
                                                       : kIntegers & ~kInt8s;
  if (!Supports(where, kHalfOrFloat | integers, src.type)) return;
  const Lanes lanes(src);
  const Choice choice(mask, LaneBytes(src));
  double numbers[kRegisterBytes];
  DecodeLanes(lanes, src.type, numbers);
  const int size = grouping == Group::kPair    ? 2
                   : grouping == Group::kBlock ? kBlockBytes / LaneBytes(src)
                                               : lanes.count;
  Lanes result = Lanes::Zeros(dst);
  for (int first = 0, out = 0; first < lanes.count; first += size, ++out) {
    const Members group = {lanes, numbers, choice, src.type, first, size};
    bool stale = false;
    for (int i = first; i < first + size; ++i) {
      stale |= choice.IsStale(i) || (lanes.marks[i] && choice.Selects(i));
    }
    if (reduction == Reduction::kSum) {
      result.Set(out, Sum(group, SaturatesHalves()), stale);
      continue;
    }
    const bool largest = reduction == Reduction::kMax;
    const int best = Best(group, largest);
    result.Set(out, best < 0 ? Extreme(src.type, largest) : lanes.values[best], stale);
    const bool gives_index = grouping == Group::kRegister && Width(src.type) < 8;
    if (gives_index) result.Set(1, std::max(best, 0), stale);
  }
  Write(where, kReductionCost, dst, result, src, mask);
}

void VectorUnit::Histogram(const Where& where, bool high, bool cumulative, Operand dst, Operand src,
                           const Mask& mask) {
  if (!Supports(where, SetOf(Type::kU8), src.type)) return;
  if (!Supports(where, SetOf(Type::kU16), dst.type)) return;
  const Lanes lanes(src);
  const Choice choice(mask, 1);
  int counts[256] = {};
  bool stale = false;
  for (int i = 0; i < lanes.count; ++i) {
    counts[lanes.values[i]] += choice.Selects(i);
    stale |= choice.IsStale(i) || (lanes.marks[i] && choice.Selects(i));
  }
  for (int value = 1; cumulative && value < 256; ++value) counts[value] += counts[value - 1];
  Lanes bins(dst);
  for (int i = 0; i < bins.count; ++i) {
    bins.Set(i, bins.values[i] + counts[high * bins.count + i], stale || bins.marks[i]);
  }
  Write(where, Single(8), dst, bins, dst, src, mask);
}

}  // namespace ascot::reg
