// Loads from UB into registers.
#include <cinttypes>
#include <numeric>

#include "vector_unit.h"

namespace ascot::reg {
namespace {

enum class Spread { kWhole, kRepeat, kPad, kEvery2nd };

// Each element is read once. It is then repeated, or padded with zeros, to `factor` times its size.
struct Distribution {
  Spread spread;
  int element_bytes, factor;
};

// In the order of LoadDist.
constexpr Distribution kDistributions[] = {
    {Spread::kWhole, 1, 1},    {Spread::kRepeat, 32, 8},                              // NORM, BLK
    {Spread::kRepeat, 1, 256}, {Spread::kRepeat, 2, 128}, {Spread::kRepeat, 4, 64},   // BRC
    {Spread::kRepeat, 1, 2},   {Spread::kRepeat, 2, 2},                               // US
    {Spread::kRepeat, 2, 16},  {Spread::kRepeat, 4, 8},                               // E2B
    {Spread::kPad, 1, 2},      {Spread::kPad, 2, 2},      {Spread::kPad, 4, 2},       // UNPACK
    {Spread::kPad, 1, 4},                                                             // UNPACK4
    {Spread::kEvery2nd, 1, 1}, {Spread::kEvery2nd, 2, 1},                             // DS
    {Spread::kEvery2nd, 1, 1}, {Spread::kEvery2nd, 2, 1}, {Spread::kEvery2nd, 4, 1},  // DINTLV
};

void Distribute(Distribution how, uint8_t* to, const uint8_t* from) {
  const int width = how.element_bytes, count = kRegisterBytes / width / how.factor;
  if (how.spread == Spread::kEvery2nd) return CopyStrided(to, 1, from, 2, count, width);
  if (how.spread == Spread::kPad) return ZeroExtend(to, from, width, how.factor);
  for (int i = 0; i < count; ++i, to += width * how.factor, from += width) {
    if (width < kBlockBytes) {
      CopyStrided(to, 1, from, 0, how.factor, width);
    } else {
      for (int copy = 0; copy < how.factor; ++copy) std::memcpy(to + copy * width, from, width);
    }
  }
}

// Marks a block that a never-written bit of the mask or of an index may have chosen.
void MarkBlock(Image& image, int block) {
  std::memset(image.marks + block * kBlockBytes, 0xFF, kBlockBytes);
}

uint64_t Word(const uint8_t* bytes, int width) {
  if (width == 1) return *bytes;
  if (width == 2) return *reinterpret_cast<const uint16_t*>(bytes);
  if (width == 4) return *reinterpret_cast<const uint32_t*>(bytes);
  return *reinterpret_cast<const uint64_t*>(bytes);
}

uint32_t BlockBits(const uint64_t* words, int block) { return words[block / 2] >> block % 2 * 32; }

}  // namespace

void VectorUnit::Load(const Where& where, LoadDist dist, Operand dst, Register* second,
                      Place place) {
  const Distribution how = kDistributions[static_cast<int>(dist)];
  const int registers = how.spread == Spread::kEvery2nd ? 2 : dst.part_count;
  const int count = registers * kRegisterBytes / how.factor;
  const Origin origin = Issue(where, Dual(registers, Port::kLoad));
  const Transfer transfer =
      BeginTransfer(where, place, std::min(count, kBlockBytes), dst.parts, false, origin);
  SetOrigin(dst, transfer.origin);
  if (how.spread == Spread::kWhole && dst.part_count == 1) {
    Read(transfer, transfer.address, count, dst.parts->bytes, dst.parts->marks);
    dst.parts->marked = AnySet(dst.parts->marks);
    return;
  }
  Image read;
  Read(transfer, transfer.address, count, read.bytes, read.marks);
  if (how.spread == Spread::kWhole) return read.WriteTo(dst);
  Image spread;
  int offset = 0;
  for (Register* target : {dst.parts, second}) {
    if (!target) break;
    Distribute(how, spread.bytes, read.bytes + offset);
    Distribute(how, spread.marks, read.marks + offset);
    Assign(*target, spread.bytes, spread.marks);
    target->origin = transfer.origin;
    offset = how.element_bytes;
  }
}

void VectorUnit::LoadBlocks(const Where& where, Operand dst, Place place, uint32_t stride,
                            const Mask& mask) {
  // UB gives one block a cycle from each of its 16 banks.
  const int in_one_bank = stride ? std::gcd(stride, 16u) / 2 : 1;
  const Origin origin = Issue(where, Single(std::max(in_one_bank, 2), Port::kLoad), mask);
  const Transfer transfer = BeginTransfer(where, place, kBlockBytes, dst.parts, false, origin);
  Image image{};
  for (int block = 0, at = 0; at < kRegisterBytes; ++block, at += kBlockBytes) {
    if (BlockBits(mask.bits, block)) {
      const int64_t address = transfer.address + int64_t{at} * (stride & 0xFFFF);
      Read(transfer, address, kBlockBytes, image.bytes + at, image.marks + at);
    }
    if (BlockBits(mask.marks, block)) MarkBlock(image, block);
  }
  image.WriteTo(dst);
  SetOrigin(dst, transfer.origin);
}

void VectorUnit::LoadMask(const Where& where, MaskDist dist, Mask& dst, Place place) {
  const int count = dist == MaskDist::DIST_US ? 16 : dist == MaskDist::DIST_DS ? 64 : 32;
  const Origin origin = Issue(where, Dual(1, Port::kLoad));
  const Transfer transfer =
      BeginTransfer(where, place, std::min(count, kBlockBytes), &dst, false, origin);
  uint64_t bits[8], marks[8];
  Read(transfer, transfer.address, count, reinterpret_cast<uint8_t*>(bits),
       reinterpret_cast<uint8_t*>(marks));
  dst = {{}, {}, transfer.origin};
  for (int bit = 0; bit < kRegisterBytes; ++bit) {
    dst.bits[bit / 64] |= uint64_t{Bit(bits, bit * count / 32)} << bit % 64;
    dst.marks[bit / 64] |= uint64_t{Bit(marks, bit * count / 32)} << bit % 64;
  }
}

void VectorUnit::Gather(const Where& where, Operand dst, Pointer base, int element_bytes,
                        Operand index, const Mask& mask) {
  const Origin origin = Issue(where, Single(2, Port::kLoad), index, mask);
  const Transfer transfer =
      BeginTransfer(where, {base, 0}, element_bytes, dst.parts, false, origin);
  const Lanes indices(index);
  const Choice choice(mask, LaneBytes(dst));
  Lanes result = Lanes::Zeros(dst);
  const int count = std::min(result.count, indices.count);
  const auto is_read = [&](int i) {
    return choice.Selects(i) && !choice.IsStale(i) && !indices.marks[i];
  };
  for (int i = 0, run; i < count; i += run) {
    run = 1;
    if (!is_read(i)) {
      result.Set(i, 0, choice.Selects(i) || choice.IsStale(i));
      continue;
    }
    // Lanes that read neighbouring elements, upwards or downwards, are one access.
    const auto at = [&](int lane) -> int64_t {
      return static_cast<uint32_t>(indices.values[lane]);
    };
    const int step = i + 1 < count && at(i + 1) < at(i) ? -1 : 1;
    while (i + run < count && at(i + run) == at(i) + step * run && is_read(i + run)) ++run;
    const int64_t lowest = std::min(at(i), at(i + run - 1));
    Image read;
    Read(transfer, transfer.address + lowest * element_bytes, run * element_bytes, read.bytes,
         read.marks);
    for (int lane = i; lane < i + run; ++lane) {
      const int offset = (at(lane) - lowest) * element_bytes;
      result.values[lane] = Word(read.bytes + offset, element_bytes);
      result.marks[lane] = Word(read.marks + offset, element_bytes);
    }
  }
  result.WriteTo(dst);
  SetOrigin(dst, transfer.origin);
}

void VectorUnit::GatherBlocks(const Where& where, Operand dst, Pointer base, Operand index,
                              const Mask& mask) {
  const Origin origin = Issue(where, Single(2, Port::kLoad), index, mask);
  const Transfer transfer = BeginTransfer(where, {base, 0}, kBlockBytes, dst.parts, false, origin);
  const Lanes offsets(index);
  const Choice choice(mask, sizeof(uint32_t));  // the mask selects among the offsets
  Image image{};
  for (int block = 0, at = 0; at < kRegisterBytes; ++block, at += kBlockBytes) {
    const int64_t offset = offsets.values[block];
    if (choice.IsStale(block) || (choice.Selects(block) && offsets.marks[block])) {
      MarkBlock(image, block);
    } else if (choice.Selects(block)) {
      if (offset % kBlockBytes) {
        Report(where, "misaligned", "give each offset in bytes.",
               "needs offsets that are multiples of 32, but offset %d is %" PRId64 ".", block,
               offset);
      }
      Read(transfer, transfer.address + offset, kBlockBytes, image.bytes + at, image.marks + at);
    }
  }
  image.WriteTo(dst);
  SetOrigin(dst, transfer.origin);
}

void VectorUnit::PrepareLoad(const Where& where, Unaligned& holder, Place place) {
  Issue(where, Dual(1, Port::kLoad));
  holder.address = (AddressOf(where, place.pointer) + place.offset) & -kBlockBytes;
}

void VectorUnit::LoadUnaligned(const Where& where, Operand dst, Unaligned* holder, Place place,
                               int64_t advance) {
  const Origin origin = Issue(where, Dual(dst.part_count + !holder, Port::kLoad));
  const Transfer transfer = BeginTransfer(where, place, 1, dst.parts, false, origin);
  const int64_t block = transfer.address & -kBlockBytes;
  if (holder && block != transfer.address && block != holder->address) {
    Report(where, "invalid-argument", "call LoadUnAlignPre with this address first.",
           "takes the first bytes at UB address %" PRId64
           " from its unaligned register, which does not hold them.",
           transfer.address);
  }
  if (holder) holder->address = (transfer.address + advance) & -kBlockBytes;
  Image image;
  Read(transfer, transfer.address, dst.part_count * kRegisterBytes, image.bytes, image.marks);
  image.WriteTo(dst);
  SetOrigin(dst, transfer.origin);
}

}  // namespace ascot::reg
