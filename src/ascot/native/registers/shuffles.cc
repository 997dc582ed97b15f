// Instructions that fill registers, or move elements between their lanes.
#include "floats.h"
#include "vector_unit.h"

namespace ascot::reg {

void VectorUnit::Select(const Where& where, Operand dst, const Register* a, const Register* b,
                        const Mask& mask) {
  SetOrigin(dst, Issue(where, Dual(dst.part_count), a, b, mask));
  for (int i = 0; i < dst.part_count; ++i) Blend(dst.parts[i], a[i], b[i], mask, LaneBytes(dst));
}

void VectorUnit::Arange(const Where& where, bool decreases, Operand dst, const void* scalar) {
  if (!Supports(where, kSigned | kHalfOrFloat, dst.type)) return;
  uint64_t start = 0;
  std::memcpy(&start, scalar, Width(dst.type));
  const bool is_float = Has(kFloats, dst.type);
  Lanes lanes = Lanes::Zeros(dst);
  for (int i = 0; i < lanes.count; ++i) {
    const int step = decreases ? lanes.count - 1 - i : i;
    lanes.values[i] =
        is_float ? EncodeFloat(dst.type, DecodeFloat(dst.type, start) + step) : start + step;
  }
  Write(where, Dual(is_float ? 1 : 2), dst, lanes);
}

void VectorUnit::Broadcast(const Where& where, bool last, Mode mode, Operand dst, Operand src,
                           const Mask& mask) {
  const Image image(src);
  const int at = last ? src.part_count * kRegisterBytes - Width(src.type) : 0;
  Repeated copies(src, image.bytes + at);
  const Repeated marks(src, image.marks + at);
  for (int i = 0; i < src.part_count; ++i) {
    std::memcpy(copies.parts[i].marks, marks.parts[i].bytes, kRegisterBytes);
    copies.parts[i].marked = src.parts[i].marked;
    copies.parts[i].origin = src.parts[i].origin;
  }
  Compute(where, Op::kMove, mode, dst, copies.parts, copies.parts, &mask);
}

void VectorUnit::Interleave(const Where& where, bool inverse, Operand dst0, Operand dst1, Operand a,
                            Operand b) {
  if (dst0.parts == dst1.parts) {
    return Report(where, "invalid-argument", "", "needs two different destination registers.");
  }
  const Lanes sources[] = {Lanes(a), Lanes(b)};
  Lanes results[] = {Lanes::Zeros(dst0), Lanes::Zeros(dst1)};
  const int half = results->count / 2;
  // Lane 2i + parity of one woven register is lane side * half + i of the register of that parity.
  for (int side = 0; side < 2; ++side) {
    for (int parity = 0; parity < 2; ++parity) {
      for (int i = 0; i < half; ++i) {
        if (inverse) {
          results[parity].Copy(side * half + i, sources[side], 2 * i + parity);
        } else {
          results[side].Copy(2 * i + parity, sources[parity], side * half + i);
        }
      }
    }
  }
  Write(where, Single(dst0.part_count), dst0, results[0], a, b);
  results[1].WriteTo(dst1);
  SetOrigin(dst1, dst0.parts->origin);
}

void VectorUnit::Repack(const Where& where, bool high, Operand dst, Operand src) {
  if (!Supports(where, kIntegers, dst.type) || !Supports(where, kIntegers, src.type)) return;
  const Lanes source(src);
  Lanes result = Lanes::Zeros(dst);
  const int count = std::min(source.count, result.count);
  const int from = high ? source.count - count : 0, to = high ? result.count - count : 0;
  const int bits = Has(kSigned, src.type) ? 8 * Width(src.type) : 64;
  for (int i = 0; i < count; ++i) {
    result.values[to + i] = SignExtend(source.values[from + i], bits);
    result.marks[to + i] = SignExtend(source.marks[from + i], bits);
  }
  Write(where, Single(1), dst, result, src);
}

void VectorUnit::Permute(const Where& where, Operand dst, Operand src, Operand index) {
  if (Width(index.type) != Width(src.type)) {
    return Report(where, "unsupported", "", "needs indices as wide as its %s elements.",
                  Name(src.type));
  }
  const Lanes source(src), indices(index);
  Lanes result = Lanes::Zeros(dst);
  for (int i = 0; i < result.count; ++i) {
    result.Copy(i, source, indices.values[i] & (source.count - 1));
    if (indices.marks[i]) result.Set(i, 0, true);
  }
  Write(where, Single(4), dst, result, src, index);
}

void VectorUnit::Squeeze(const Where& where, bool counts, Operand dst, Operand src,
                         const Mask& mask) {
  if (!Supports(where, (kIntegers & ~kInt64s) | kHalfOrFloat, src.type)) return;
  const Lanes source(src);
  const Choice choice(mask, LaneBytes(src));
  Lanes result = Lanes::Zeros(dst);
  int kept = 0, known = source.count;  // the lanes whose place no never-written bit decides
  for (int i = 0; i < source.count; ++i) {
    if (choice.IsStale(i)) known = std::min(known, kept);
    if (choice.Selects(i)) result.Copy(kept++, source, i);
  }
  std::fill(result.marks + known, result.marks + result.count, ~0ULL);
  if (counts && known < source.count) {
    Report(where, "uninitialized", "compare only the lanes that hold data.",
           "counts the lanes of a mask that has never-written bits.");
  }
  if (counts) squeezed_bytes = kept * Width(src.type);
  Write(where, Single(5), dst, result, src, mask);
}

void VectorUnit::Unsqueeze(const Where& where, Operand dst, const Mask& mask) {
  if (!Supports(where, kIntegers & ~kInt64s, dst.type)) return;
  const Choice choice(mask, LaneBytes(dst));
  Lanes sums = Lanes::Zeros(dst);
  for (int i = 0; i + 1 < sums.count; ++i) {
    sums.Set(i + 1, sums.values[i] + choice.Selects(i), sums.marks[i] || choice.IsStale(i));
  }
  Write(where, Single(4), dst, sums, mask);
}

}  // namespace ascot::reg
