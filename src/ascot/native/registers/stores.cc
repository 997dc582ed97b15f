// Stores from registers into UB.
#include <cinttypes>
#include <numeric>

#include "vector_unit.h"

namespace ascot::reg {
namespace {

enum class Take { kLanes, kFirst, kPairs };

// Of each lane, the lowest `kept_bytes` are stored. A width of 0 is the element's own.
struct Distribution {
  Take take;
  int lane_bytes, kept_bytes;
};

// In the order of StoreDist.
constexpr Distribution kDistributions[] = {
    {Take::kLanes, 0, 0},                                              // NORM
    {Take::kLanes, 1, 1}, {Take::kLanes, 2, 2}, {Take::kLanes, 4, 4},  // NORM_B
    {Take::kFirst, 1, 1}, {Take::kFirst, 2, 2}, {Take::kFirst, 4, 4},  // FIRST_ELEMENT
    {Take::kLanes, 2, 1}, {Take::kLanes, 4, 2}, {Take::kLanes, 8, 4},  // PACK
    {Take::kLanes, 4, 1},                                              // PACK4
    {Take::kPairs, 1, 1}, {Take::kPairs, 2, 2}, {Take::kPairs, 4, 4},  // INTLV
};

// Keeps the bit of each lane.
Image Condense(const Mask& mask, int lane_bytes) {
  Image image{};
  const Choice choice(mask, lane_bytes);
  for (int i = 0; i < kRegisterBytes / lane_bytes; ++i) {
    image.bytes[i / 8] |= choice.Selects(i) << i % 8;
    image.marks[i / 8] |= choice.IsStale(i) << i % 8;
  }
  return image;
}

}  // namespace

// Writes the runs of selected lanes. Lane `first` of the image goes to the address.
void VectorUnit::WriteSelected(const Transfer& transfer, int64_t address, Image& image, int first,
                               int count, int width, const Choice& choice) {
  const int end = first + count;
  for (int start = first; start < end; ++start) {
    int stop = start;
    for (; stop < end && (choice.Selects(stop) || choice.IsStale(stop)); ++stop) {
      if (choice.IsStale(stop)) std::memset(image.marks + stop * width, 0xFF, width);
    }
    if (stop == start) continue;
    Write(transfer, address + (start - first) * width, (stop - start) * width,
          image.bytes + start * width, image.marks + start * width);
    start = stop;
  }
}

void VectorUnit::Store(const Where& where, StoreDist dist, Place place, Operand src,
                       const Register* second, const Mask& mask) {
  Distribution how = kDistributions[static_cast<int>(dist)];
  if ((how.take == Take::kPairs) != (second != nullptr)) {
    return Report(where, "invalid-argument", "",
                  "takes two registers with a DIST_INTLV mode, and one with any other.");
  }
  // The API stores wide elements as two halves, under a mask that it makes for them.
  const bool is_wide = Width(src.type) == 8 || src.part_count == 2;
  const bool is_whole = how.take == Take::kLanes && how.lane_bytes == how.kept_bytes;
  if (!how.lane_bytes || (is_wide && is_whole)) how = {how.take, LaneBytes(src), Width(src.type)};
  const int count = kRegisterBytes / how.lane_bytes;
  const int alignment = how.take == Take::kFirst ? how.kept_bytes : kBlockBytes;
  const Cost cost = Single(second ? 2 : src.part_count, Port::kStore);
  const Origin origin = Issue(where, cost, src, second, mask);
  const Transfer transfer = BeginTransfer(where, place, alignment, src.parts, true, origin);
  const Register& first = *src.parts;
  const bool selects_all = SelectsAll(mask, how.lane_bytes);
  if (how.take == Take::kFirst || (is_whole && selects_all && src.part_count == 1)) {
    const int bytes = how.take == Take::kFirst ? how.kept_bytes : kRegisterBytes;
    return Write(transfer, transfer.address, bytes, first.bytes, first.marks);
  }
  Image image(src);
  if (how.take == Take::kPairs) {
    int offset = 0;
    for (const Register* source : {&first, second}) {
      CopyStrided(image.bytes + offset, 2, source->bytes, 1, count, how.lane_bytes);
      CopyStrided(image.marks + offset, 2, source->marks, 1, count, how.lane_bytes);
      offset = how.lane_bytes;
    }
    return Write(transfer, transfer.address, 2 * kRegisterBytes, image.bytes, image.marks);
  }
  if (!is_whole) {
    CopyStrided(image.bytes, 1, first.bytes, how.lane_bytes / how.kept_bytes, count,
                how.kept_bytes);
    CopyStrided(image.marks, 1, first.marks, how.lane_bytes / how.kept_bytes, count,
                how.kept_bytes);
  }
  if (selects_all) {
    return Write(transfer, transfer.address, count * how.kept_bytes, image.bytes, image.marks);
  }
  WriteSelected(transfer, transfer.address, image, 0, count, how.kept_bytes,
                {mask, how.lane_bytes});
}

void VectorUnit::StoreBlocks(const Where& where, Place place, Operand src, uint32_t stride,
                             const Mask& mask) {
  // UB takes one block a cycle into each of its 8 groups of banks.
  const int in_one_group = std::gcd(stride, 8u);
  const Origin origin = Issue(where, Single(std::max(in_one_group, 2), Port::kStore), src, mask);
  const Transfer transfer = BeginTransfer(where, place, kBlockBytes, src.parts, true, origin);
  const int width = Width(src.type);
  const Choice choice(mask, width);
  Image image(src);
  for (int at = 0; at < kRegisterBytes; at += kBlockBytes) {
    const int64_t address = transfer.address + int64_t{at} * (stride & 0xFFFF);
    WriteSelected(transfer, address, image, at / width, kBlockBytes / width, width, choice);
  }
}

void VectorUnit::StoreMask(const Where& where, MaskDist dist, Place place, const Mask& src) {
  const int step = dist == MaskDist::DIST_NORM ? 1 : 2, count = kBlockBytes / step;
  const Origin origin = Issue(where, Single(1, Port::kStore), src);
  const Transfer transfer = BeginTransfer(where, place, count, &src, true, origin);
  const Image image = Condense(src, step);
  Write(transfer, transfer.address, count, image.bytes, image.marks);
}

void VectorUnit::Scatter(const Where& where, Pointer base, Operand src, Operand index,
                         const Mask& mask) {
  const int width = Width(src.type);
  const int step = width == 1 ? 2 : 1;  // indices have 16 bits, so only every second byte has one
  const Origin origin = Issue(where, Single(2, Port::kStore), src, index, mask);
  const Transfer transfer = BeginTransfer(where, {base, 0}, width, src.parts, true, origin);
  const Lanes values(src), indices(index);
  const Choice choice(mask, step * LaneBytes(src));
  for (int i = 0; i < std::min(values.count / step, indices.count); ++i) {
    if (choice.IsStale(i) || (choice.Selects(i) && indices.marks[i])) {
      Report(where, "uninitialized", "mask off the lanes that hold no index.",
             "has a never-written %s in lane %d.", choice.IsStale(i) ? "mask bit" : "index", i);
    } else if (choice.Selects(i)) {
      const int64_t offset = int64_t{static_cast<uint32_t>(indices.values[i])} * width;
      Write(transfer, transfer.address + offset, width,
            reinterpret_cast<const uint8_t*>(&values.values[i * step]),
            reinterpret_cast<const uint8_t*>(&values.marks[i * step]));
    }
  }
}

// The chip keeps what follows the last whole block in the unaligned register, for the next store
// or StoreUnAlignPost to write. Here it is written at once, and the order of calls is checked.
void VectorUnit::WriteUnaligned(const Transfer& transfer, Unaligned* holder, int64_t count,
                                const Image& image) {
  if (count) Write(transfer, transfer.address, count, image.bytes, image.marks);
  if (!holder) return;
  const auto before = std::find_if(unfinished_.begin(), unfinished_.end(),
                                   [&](const Unfinished& store) { return store.holder == holder; });
  const bool continues = before != unfinished_.end();
  if (continues) {
    const int64_t expected = before->end;
    unfinished_.erase(before);
    if (expected != transfer.address) {
      Report(transfer.where, "invalid-argument", "call StoreUnAlignPost before the address jumps.",
             "is at UB address %" PRId64
             ", but its unaligned register still holds the bytes before address %" PRId64 ".",
             transfer.address, expected);
    }
  }
  const int64_t end = transfer.address + count;
  if (end % kBlockBytes && (count || continues))
    unfinished_.push_back({holder, transfer.where, end});
}

void VectorUnit::StoreUnaligned(const Where& where, Place place, Operand src, Unaligned* holder,
                                int64_t bytes) {
  const Origin origin = Issue(where, Single(src.part_count + !holder, Port::kStore), src);
  const Transfer transfer = BeginTransfer(where, place, 1, src.parts, true, origin);
  const int held = src.part_count * kRegisterBytes;
  if (bytes > held) {
    return Report(where, "invalid-argument", "",
                  "stores %" PRId64 " bytes, but its register has only %d.", bytes, held);
  }
  WriteUnaligned(transfer, holder, bytes, Image(src));
}

void VectorUnit::StoreMaskUnaligned(const Where& where, Place place, const Mask& src,
                                    int lane_bytes, Unaligned& holder) {
  const int count = kBlockBytes / lane_bytes;
  const Origin origin = Issue(where, Single(1, Port::kStore), src);
  const Transfer transfer = BeginTransfer(where, place, count, &src, true, origin);
  WriteUnaligned(transfer, &holder, count, Condense(src, lane_bytes));
}

void VectorUnit::FinishStore(const Where& where, Unaligned& holder, Place place) {
  Issue(where, Single(1, Port::kStore));
  WriteUnaligned({where, AddressOf(where, place.pointer) + place.offset}, &holder, 0, {});
  if (!unfinished_.empty() && unfinished_.back().holder == &holder) unfinished_.pop_back();
}

}  // namespace ascot::reg
