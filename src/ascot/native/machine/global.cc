// Accesses to GM: their bounds, their order across cores, and the data cache.
#include "core.h"

namespace ascot::machine {

Window Core::CheckGlobal(Pointer pointer, int64_t start, int64_t end, NameId user, bool writes) {
  if (!pointer.array) Fail("null_tensor", {});
  const Array& array = *pointer.array;
  if (writes && !array.writeable) Fail("read_only", {grid.origins[user], array.label});
  if (start < array.start || end > array.end) {
    const bool padded =
        start >= array.start && end - array.start <= RoundUp(array.size(), kBlockBytes);
    Report(
        padded ? "in_padding" : "outside_array", site,
        {grid.origins[user], array.label, start - array.start, end - array.start, int64_t{writes}});
  }
  const int64_t marks = reinterpret_cast<int64_t>(array.marks.data()) - array.start;
  return {nullptr, array.marks.empty() ? nullptr : HostBytes(marks), array.start, array.end};
}

uint32_t Core::TouchGlobal(Array& array, int64_t start, int64_t end, Use use,
                           const uint8_t* stored) {
  const int64_t first = std::max(start, array.start);
  end = std::min(end, array.end);
  if (first >= end) return 0;
  now.use = use;
  array.Note(use != Use::kRead, first, end);
  if (use != Use::kRead) {
    array.written = true;
    if (grid.first_writer < 0) grid.first_writer = block;
    grid.several_writers |= grid.first_writer != block;
  }
  const bool reaches_gm = use != Use::kRead && use != Use::kCachedWrite;
  grid.gm.Tidy();
  const uint32_t state = grid.gm.Record(now, reaches_gm ? grid.time : 0, first, end, *this);
  for (const Clash& clash : grid.gm.clashes) {
    ResolveGlobal(array, clash, stored ? stored + (clash.start - start) : nullptr);
  }
  if (reaches_gm && grid.has_cached_writes && grid.several_writers) {
    CheckLine(array, array.LineStart(first), first, now);
    CheckLine(array, end, array.LineEnd(end - 1), now);
  }
  return state;
}

void Core::ResolveGlobal(const Array& array, Clash clash, const uint8_t* stored) {
  const State earlier = grid.gm[clash.state];
  const int64_t start = clash.start - array.start, end = clash.end - array.start;
  const bool foreign = earlier.access.block != block, reads = now.use == Use::kRead;
  const bool ordered = Precedes(earlier.access);
  if (!foreign) {
    OrderOwn(earlier.access, array.label, start, end);
  } else if (!reads && (!ordered || earlier.dirty())) {
    if (AnswersPoll(array, earlier.access)) return;
    const bool redundant = now.writes() && earlier.access.writes() &&
                           !memcmp(stored, HostBytes(clash.start), end - start);
    Report(redundant ? "redundant_store"
           : ordered ? "line_race"
                     : "gm_race",
           site, {now, earlier.access, array.label, start, end});
  } else if (!ordered && !ReadsFlags(array, clash)) {
    Report("gm_race", site, {now, earlier.access, array.label, start, end});
  }
  if (reads && earlier.dirty() && old_flags_.empty()) {
    Report("unflushed", site, {now, earlier.access, array.label});
  }
}

// A dirty line is written back whole, so no other core may write any of it meanwhile.
void Core::CheckLine(const Array& array, int64_t start, int64_t end, const Access& own) {
  grid.gm.ForEachWrite(start, end, [&](int64_t from, int64_t, const State& other) {
    Access done = other.access;
    const bool cached = done.use == Use::kCachedWrite;
    if (done.block == block || !(cached || own.use == Use::kCachedWrite)) return;
    if (cached) done.tick = other.written_back;
    if (!other.dirty() && pipes.known(own.pipe).others.Of(done.block, done.pipe) >= done.tick)
      return;
    Report("line_race", own.origin.site(),
           {own, other.access, array.label, array.LineStart(from) - array.start,
            array.LineEnd(from) - array.start});
  });
}

// This waits until the core next synchronises. By then it may have stored the same bytes as
// another core did, which is a narrower fault.
void Core::CheckDirtyLines() {
  const size_t first = std::exchange(cache_.checked, cache_.dirty.size());
  for (size_t i = first; grid.several_writers && i < cache_.dirty.size(); ++i) {
    const auto [array, start, end] = cache_.dirty[i];
    for (int64_t line = start; line < end; line += kLineBytes) {
      std::optional<Access> own;
      bool shared = false;
      grid.gm.ForEachWrite(line, array->LineEnd(line), [&](int64_t, int64_t, const State& write) {
        if (write.access.block != block) shared = true;
        if (write.access.block == block && write.dirty()) own = write.access;
      });
      if (own && shared) CheckLine(*array, line, array->LineEnd(line), *own);
    }
  }
}

bool Core::CheckScalar(Pointer pointer, int64_t size, NameId name, bool writes) {
  const Array* const array = pointer.array;
  const bool inside = array && pointer.offset >= 0 && pointer.offset + size <= array->size();
  if (!inside || (writes && !array->writeable)) {
    const int64_t address = array ? array->start + pointer.offset : 0;
    CheckGlobal(pointer, address, address + size, name, writes);
  }
  if (pointer.offset & (size - 1)) {
    Fail("misaligned_element", {grid.origins[name], pointer.offset, size});
  }
  if (inside) {
    __builtin_prefetch(HostBytes(array->start + pointer.offset));
    BeginScalar(name);
    access_bytes_ = size;
  } else if (!writes && pointer.offset >= 0 &&
             pointer.offset < RoundUp(array->size(), kBlockBytes)) {
    Report("scalar_in_padding", site, {grid.origins[name], array->label});
  }
  return inside;
}

void Core::LoadGlobal(Pointer pointer, int64_t size, void* value, bool cached, NameId name) {
  if (!CheckScalar(pointer, size, name, false)) return void(memset(value, 0, size));
  Array& array = *pointer.array;
  const int64_t address = array.start + pointer.offset;
  DataCache::Line bypassed{}, &line = cached ? cache_.At(array, address) : bypassed;
  Watch(array, address, !line.loaded);
  if (!line.loaded) line.loaded = grid.time;
  uint32_t state = TouchGlobal(array, address, address + size, Use::kRead, nullptr);
  if (grid.gm[state].changed > line.loaded && old_flags_.empty()) {
    const uint32_t write = grid.gm[state].write;
    while (state && grid.gm[state].access.use == Use::kRead) state = grid.gm[state].older;
    Report("outdated", site, {now, grid.gm[state ? state : write].access, array.label});
  }
  if (!array.marks.empty() && AnySet(&array.marks[pointer.offset], size)) {
    Report("stale_scalar", site, {array.label, pointer.offset, size});
  }
  memcpy(value, HostBytes(address), size);
  if (old_flags_.empty()) return;
  ShowOldFlags(address, address + size, static_cast<uint8_t*>(value));
  old_flags_.clear();
}

void Core::StoreGlobal(Pointer pointer, int64_t size, const void* value, bool cached, NameId name) {
  if (!CheckScalar(pointer, size, name, true)) return;
  Array& array = *pointer.array;
  const int64_t address = array.start + pointer.offset;
  NoteStore(address, value, size);
  grid.time += !cached;
  TouchGlobal(array, address, address + size, cached ? Use::kCachedWrite : Use::kWrite,
              static_cast<const uint8_t*>(value));
  if (cached) {
    grid.has_cached_writes = true;
    cache_.NoteStore(array, address, size, grid.time);
  } else {
    Publish(address, size, HostBytes(address), kS, false);
  }
  memcpy(HostBytes(address), value, size);
  if (!array.marks.empty()) memset(&array.marks[pointer.offset], 0, size);
}

bool Core::BeginAtomic(Pointer pointer, int64_t size, Use use, NameId name) {
  if (!CheckScalar(pointer, size, name, true)) return false;
  const int64_t address = pointer.array->start + pointer.offset;
  Watch(*pointer.array, address, true);
  // The core is told the old value, so it may rely on what the earlier atomics' cores had done.
  const auto flag = grid.flags.find(address);
  if (flag != grid.flags.end() && flag->second.atomic) Observe(flag->second);
  ++grid.time;
  TouchGlobal(*pointer.array, address, address + size, use, nullptr);
  Publish(address, size, HostBytes(address), kS, true);
  return true;
}

void Core::Flush(Pointer line) {
  CheckDirtyLines();
  const auto write_back = [&](int64_t start, int64_t end) {
    grid.gm.Tidy();
    grid.gm.WriteBack(start, end, block, pipes.issued(kS), ++grid.time);
  };
  if (!line.array) {
    for (const DataCache::Lines& lines : cache_.dirty) write_back(lines.start, lines.end);
    PublishStores(0, std::numeric_limits<int64_t>::max());
    return cache_.Clear();
  }
  if (line.offset < 0 || line.offset >= line.array->size()) return;
  const int64_t start = line.array->LineStart(line.array->start + line.offset);
  const int64_t end = line.array->LineEnd(start);
  if (!std::exchange(cache_.At(*line.array, start), {}).dirty) return;
  write_back(start, end);
  PublishStores(start, end);
  if (cache_.dirty.back().start == start && cache_.dirty.back().end == end) {
    cache_.dirty.pop_back();
    --cache_.checked;
  }
}

}  // namespace ascot::machine
