// Copies between GM and UB, and within UB.
#include "core.h"

namespace ascot::machine {
namespace {

constexpr int64_t kMostBursts = 4095, kMost16 = 0xFFFF, kMost32 = 0xFFFFFFFF;
constexpr int64_t kLongestBurst = (1 << 21) - 1, kMost40 = (int64_t{1} << 40) - 1;
constexpr int64_t kMostBurstsInAll = 1 << 26;

// Calls `visit(dst, src)` with the address of each burst.
template <class Visit>
void ForEachBurst(const Transfer& transfer, int depth, int64_t dst, int64_t src, Visit& visit) {
  if (!depth) return visit(dst, src);
  const Transfer::Loop& loop = transfer.loops[depth - 1];
  for (int64_t i = 0; i < loop.count; ++i, dst += loop.dst_step, src += loop.src_step) {
    depth == 1 ? visit(dst, src) : ForEachBurst(transfer, depth - 1, dst, src, visit);
  }
}

int64_t AddressOf(const Transfer::End& end) {
  if (end.local) return end.local->address;
  return end.global.array ? end.global.array->start + end.global.offset : 0;
}

template <class Visit>
void ForEachBurst(const Transfer& transfer, Visit visit) {
  ForEachBurst(transfer, transfer.depth, AddressOf(transfer.dst), AddressOf(transfer.src), visit);
}

Extent ExtentOf(const Transfer& transfer, bool is_dst) {
  const int64_t start = AddressOf(is_dst ? transfer.dst : transfer.src);
  Extent extent{start, start + transfer.length};
  if (is_dst) extent.end += transfer.left + transfer.right + transfer.tail;
  for (int i = 0; i < transfer.depth; ++i) {
    const Transfer::Loop& loop = transfer.loops[i];
    const int64_t reach = (loop.count - 1) * (is_dst ? loop.dst_step : loop.src_step);
    (reach < 0 ? extent.start : extent.end) += reach;
  }
  return extent;
}

// Makes one burst of those that lie end to end on both sides.
void JoinBursts(Transfer& transfer) {
  while (transfer.depth && !transfer.left && !transfer.right) {
    const Transfer::Loop loop = transfer.loops[0];
    if (loop.count > 1 && (loop.dst_step != transfer.length || loop.src_step != transfer.length)) {
      return;
    }
    transfer.length *= loop.count;
    std::copy(transfer.loops + 1, transfer.loops + transfer.depth--, transfer.loops);
  }
}

uint8_t* At(uint8_t* base, int64_t address) {
  return HostBytes(reinterpret_cast<int64_t>(base) + address);
}

// Bytes that the source does not have arrive as never written.
void MoveBytes(const Window& to, int64_t dst, const Window& from, int64_t src, int64_t length) {
  int64_t first = std::max<int64_t>(to.start - dst, 0), last = std::min(to.end - dst, length);
  if (first >= last) return;
  if (!from.Holds(src + first, src + last)) {
    if (to.marks) {
      memset(to.bytes + dst + first, 0, last - first);
      memset(to.marks + dst + first, kNeverWritten, last - first);
    }
    first = std::max(first, from.start - src);
    last = std::min(last, from.end - src);
    if (first >= last) return;
  }
  memmove(At(to.bytes, dst + first), At(from.bytes, src + first), last - first);
  if (!to.marks) return;
  from.marks ? memmove(to.marks + dst + first, At(from.marks, src + first), last - first)
             : memset(to.marks + dst + first, 0, last - first);
}

// `burst` is where the data starts, whose first element may be the filler.
void Fill(const Transfer& transfer, const Window& to, int64_t start, int64_t length,
          int64_t burst) {
  const int64_t size = transfer.element_bytes;
  uint8_t bytes[8] = {}, marks[8];
  memset(marks, transfer.filler == Transfer::Filler::kValue ? 0 : kNeverWritten, sizeof marks);
  if (transfer.filler == Transfer::Filler::kValue) {
    memcpy(bytes, &transfer.filler_bits, sizeof bytes);
  } else if (to.Holds(burst, burst + size)) {
    memcpy(bytes, to.bytes + burst, size);
    if (transfer.filler == Transfer::Filler::kFirstElement) memcpy(marks, to.marks + burst, size);
  }
  for (int64_t at = std::max(start, to.start); at < std::min(start + length, to.end); ++at) {
    to.bytes[at] = bytes[(at - start) & (size - 1)];
    to.marks[at] = marks[(at - start) & (size - 1)];
  }
}

}  // namespace

void Core::Copy(Transfer::End dst, Transfer::End src, const CopyParams& params) {
  const bool in_blocks = params.form <= CopyForm::kBlocks;
  const int64_t size = std::max<int64_t>(params.element_bits / 8, 1);
  Transfer transfer{in_blocks ? NameId::kDataCopy : NameId::kDataCopyPad, dst, src, size};
  if (!grid.supported.count({transfer.name, params.dtype})) {
    Ask("require", {grid.origins[transfer.name], params.dtype});
    grid.supported.insert({transfer.name, params.dtype});
  }
  if (params.form == CopyForm::kCount) {
    const int64_t count = InRange("count", params.length, 0, kMost32 / 2);
    const int64_t bytes = count * params.element_bits / 8;
    transfer.length = bytes - bytes % kBlockBytes;
    if (transfer.length != bytes) {
      Report("truncated_copy", site, {count, params.dtype, bytes, bytes % kBlockBytes / size});
    }
    return Move(transfer);
  }

  const bool wide = params.form >= CopyForm::kManyBytes,
             compact = params.form == CopyForm::kCompact;
  const int64_t bursts = InRange("block_count", params.bursts, 0, kMostBursts);
  int64_t length = InRange("block_len", params.length, 0, wide ? kLongestBurst : kMost16);
  const auto gap = [&](const char* name, int64_t value, bool in_gm) {
    if (wide && in_gm && grid.is_950) return InRange(name, value, -length, kMost40);
    return InRange(name, value, 0, wide ? kMost32 : kMost16) *
           (in_gm && !in_blocks ? 1 : kBlockBytes);
  };
  const int64_t src_gap = gap("src_stride", params.src_gap, !src.local);
  const int64_t dst_gap = gap("dst_stride", params.dst_gap, !dst.local);
  if (in_blocks) length *= kBlockBytes;
  if (length % size) Fail("partial_element", {length, params.dtype});
  transfer.length = length;
  Transfer::Loop& loop =
      transfer.loops[transfer.depth++] = {bursts, length + dst_gap, length + src_gap};
  if (!in_blocks && src.local) {
    loop.src_step = compact ? length : RoundUp(length, kBlockBytes) + src_gap;
  } else if (!in_blocks) {
    const int64_t left = InRange("left_padding", params.left, 0, kBlockBytes / size) * size;
    const int64_t right = InRange("right_padding", params.right, 0, kBlockBytes / size) * size;
    if (size == 8 && params.pad_bits && !grid.is_950) Fail("wide_padding", {});
    if (params.is_pad || pad_register) {
      transfer.filler = Transfer::Filler::kValue;
      transfer.filler_bits = params.is_pad ? params.pad_bits : *pad_register;
    }
    const bool keeps_value = grid.is_950 && params.is_pad;
    if (!left && !right && !keeps_value) transfer.filler = Transfer::Filler::kFirstElement;
    if (compact) {
      loop.dst_step = length;
      transfer.tail = RoundUp(bursts * length, kBlockBytes) - bursts * length;
    } else {
      transfer.left = left;
      transfer.right = RoundUp(left + length + right, kBlockBytes) - left - length;
      loop.dst_step += transfer.left + transfer.right;
    }
  }
  if (!dst.local || !src.local) {
    for (const Transfer::Loop& outer : dst.local ? load_loops : store_loops) {
      transfer.loops[transfer.depth++] = outer;
    }
  }
  Move(transfer);
}

void Core::Move(Transfer& transfer) {
  const Transfer::End &dst = transfer.dst, &src = transfer.src;
  int64_t bursts = 1;
  for (int i = 0; i < transfer.depth; ++i) {
    bursts *= InRange("A loop's size", transfer.loops[i].count, 0, kMost32);
    InRange("The number of bursts", bursts, 0, kMostBurstsInAll);
  }
  if (!bursts || !transfer.length) return;
  if (dst.local && src.local) {
    const int64_t repeats = bursts * RoundUp(transfer.length, kRepeatBytes) / kRepeatBytes;
    Issue(kV, transfer.name, grid.vector_start_cycles + repeats, 0);
  } else {
    Issue(dst.local ? kMte2 : kMte3, transfer.name, bursts, transfer.length);
  }
  access_bytes_ = bursts * transfer.length;
  const int64_t packed = transfer.tail ? transfer.loops[0].count * transfer.length : 0;
  JoinBursts(transfer);

  const auto check = [&](const Transfer::End& end, bool writes) {
    const auto [start, stop] = ExtentOf(transfer, writes);
    if (!end.local) return CheckGlobal(end.global, start, stop, transfer.name, writes);
    CheckAligned(*end.local, transfer.alignment, transfer.element_bytes);
    return CheckLocal(*end.local, start, stop, transfer.name);
  };
  const Window from = check(src, false), to = check(dst, true);
  const int64_t length = transfer.length, padded = transfer.left + length + transfer.right;
  const Buffer* const source = src.local ? &BufferOf(src.local->buffer) : nullptr;
  const Buffer* const target = dst.local ? &BufferOf(dst.local->buffer) : nullptr;
  if (source && target) CheckDisjoint(transfer);
  if (!source) Watch(*src.global.array, AddressOf(src), true);
  ForEachBurst(transfer, [&](int64_t, int64_t at) {
    source ? TouchLocal(*source, at, at + length, false)
           : void(TouchGlobal(*src.global.array, at, at + length, Use::kRead, nullptr));
  });

  if (target) {
    int64_t moved = 0;
    ForEachBurst(transfer, [&](int64_t at, int64_t src_at) {
      TouchLocal(*target, at, at + padded, true);
      const int64_t data = at + transfer.left;
      MoveBytes(to, data, from, src_at, length);
      if (!old_flags_.empty() && to.Holds(data, data + length)) {
        ShowOldFlags(src_at, src_at + length, to.bytes + data);
      }
      if (transfer.left) Fill(transfer, to, at, transfer.left, data);
      if (transfer.right) Fill(transfer, to, data + length, transfer.right, data);
      if (packed && (moved += length) % packed == 0) {
        const int64_t end = data + length;
        TouchLocal(*target, end, end + transfer.tail, true);
        Fill(transfer, to, end, transfer.tail, end - packed);
      }
    });
    return old_flags_.clear();
  }

  const bool atomic = store_use != Use::kWrite;
  std::vector<uint8_t> spare;
  ++grid.time;
  ForEachBurst(transfer, [&](int64_t at, int64_t src_at) {
    const uint8_t* stored = At(from.bytes, src_at);
    if (!from.Holds(src_at, src_at + length)) {
      spare.assign(length, 0);
      MoveBytes({spare.data(), nullptr, 0, length}, 0, from, src_at, length);
      stored = spare.data();
    }
    NoteStore(at, to.Holds(at, at + length) && !atomic ? stored : nullptr, length);
    TouchGlobal(*dst.global.array, at, at + length, store_use, stored);
  });
  CheckWritten(transfer, from, to);
  Array& array = *dst.global.array;
  ForEachBurst(transfer, [&](int64_t at, int64_t src_at) {
    const int64_t first = std::max({int64_t{0}, to.start - at, from.start - src_at});
    const int64_t count = std::min({length, to.end - at, from.end - src_at}) - first;
    if (count <= 0) return;
    const Bytes old{HostBytes(at + first), count}, added{from.bytes + src_at + first, count};
    if (access_bytes_ <= Flag::kLargest) Publish(at + first, count, old.start, kMte3, atomic);
    atomic ? void(Ask("combine", {old, added})) : void(memcpy(old.start, added.start, count));
    for (int64_t i = first; !array.marks.empty() && i < first + count; ++i) {
      uint8_t& mark = array.marks[at + i - array.start];
      mark = from.marks[src_at + i] | (atomic ? mark : 0);
    }
  });
}

void Core::CheckWritten(const Transfer& transfer, const Window& from, const Window& to) {
  int64_t count = 0, low = from.end, high = from.start;
  ForEachBurst(transfer, [&](int64_t at, int64_t src_at) {
    const int64_t start = std::max({src_at, from.start, src_at + to.start - at});
    const int64_t end = std::min({src_at + transfer.length, from.end, src_at + to.end - at});
    if (start >= end || !AnySet(from.marks + start, end - start)) return;
    for (int64_t address = start; address < end; ++address) {
      if (!from.marks[address]) continue;
      ++count;
      low = std::min(low, address);
      high = std::max(high, address + 1);
    }
  });
  if (!count) return;
  Array& array = *transfer.dst.global.array;
  if (array.is_scratch) return array.marks.resize(array.size());
  Report("stale_copy", site,
         {now, count, array.label, BufferOf(transfer.src.local->buffer).label, low - from.start,
          high - from.start});
}

void Core::CheckDisjoint(const Transfer& transfer) {
  const Extent dst = ExtentOf(transfer, true), src = ExtentOf(transfer, false);
  const int64_t low = std::max(dst.start, src.start), high = std::min(dst.end, src.end);
  if (low >= high || (dst.start == src.start && dst.end == src.end)) return;
  std::vector<bool> read(std::min(high - low, ub.size));
  const auto for_each_byte = [&](int64_t at, auto visit) {
    const int64_t end = std::min<int64_t>(at + transfer.length - low, read.size());
    for (int64_t i = std::max(at, low) - low; i < end; ++i) visit(read[i]);
  };
  ForEachBurst(transfer,
               [&](int64_t, int64_t at) { for_each_byte(at, [](auto bit) { bit = true; }); });
  ForEachBurst(transfer, [&](int64_t at, int64_t) {
    for_each_byte(at, [&](bool bit) {
      if (bit) Fail("copy_overlaps", {now});
    });
  });
}

}  // namespace ascot::machine
