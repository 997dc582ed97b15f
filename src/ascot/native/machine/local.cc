// Buffers in a core's own memories, and accesses to them.
#include "core.h"

namespace ascot::machine {
namespace {

// A handle holds the buffer's index, its generation, and the serial number of its core.
constexpr int kIndexBits = 24, kGenerationBits = 20;

constexpr int64_t LowBits(int64_t value, int bits) { return value & ((int64_t{1} << bits) - 1); }

}  // namespace

int64_t Core::HandleOf(int buffer) const {
  const int64_t generation = LowBits(buffers_[buffer].generation, kGenerationBits);
  return (serial_ << kGenerationBits | generation) << kIndexBits | buffer;
}

Local Core::TensorOver(int index) const {
  const Buffer& buffer = buffers_[index];
  return {HandleOf(index), buffer.start, buffer.end - buffer.start};
}

int Core::IndexOf(int64_t handle) {
  if (!handle) Fail("no_buffer", {});
  const size_t index = LowBits(handle, kIndexBits);
  if (handle >> (kIndexBits + kGenerationBits) != serial_ || index >= buffers_.size()) {
    Fail("foreign_object", {});
  }
  return index;
}

Local Core::NewBuffer(std::string label, int64_t start, int64_t end) {
  InRange("The number of buffers", buffers_.size(), 0, (1 << kIndexBits) - 1);
  InRange("A buffer's start", start, 0, InRange("A buffer's end", end, 0, ub.size));
  buffers_.push_back({std::move(label), start, end});
  return TensorOver(buffers_.size() - 1);
}

Local Core::PlaceBuffer(const std::string& label, int64_t start, int64_t end) {
  if (const auto found = placed_.find({start, end, label}); found != placed_.end()) {
    return TensorOver(found->second);
  }
  const Local tensor = NewBuffer(label, start, end);
  placed_[{start, end, label}] = buffers_.size() - 1;
  return tensor;
}

Buffer& Core::BufferOf(int64_t handle) { return buffers_[IndexOf(handle)]; }

void Core::ReleaseBuffer(int64_t handle) {
  Buffer& buffer = BufferOf(handle);
  buffer.live = false;
  buffer.freed = site;
  ++buffer.generation;
}

Buffer& Core::LiveBuffer(int64_t handle, NameId user) {
  const int index = IndexOf(handle);
  Buffer& buffer = buffers_[index];
  if (handle != HandleOf(index)) Fail("freed", {grid.origins[user], buffer.label, buffer.freed});
  return buffer;
}

Extent Core::BufferAround(int64_t address) {
  const auto holds = [&](size_t index) {
    const Buffer& buffer = buffers_[index];
    return buffer.live && buffer.start <= address && address < buffer.end;
  };
  if (buffers_.empty()) return {0, 0};
  if (!holds(last_around_)) {
    size_t index = buffers_.size();
    while (index && !holds(index - 1)) --index;
    if (!index) return {0, 0};
    last_around_ = index - 1;
  }
  return {buffers_[last_around_].start, buffers_[last_around_].end};
}

Window Core::CheckLocal(const Local& tensor, int64_t start, int64_t end, NameId user) {
  const Buffer& buffer = LiveBuffer(tensor.buffer, user);
  if (start < buffer.start || end > buffer.end) {
    Report("outside_buffer", site,
           {grid.origins[user], buffer.label, start - buffer.start, end - buffer.start,
            buffer.end - buffer.start});
  }
  Memory& memory = memories[buffer.memory];
  return {memory.bytes, memory.marks, buffer.start, buffer.end};
}

void Core::CheckAligned(const Local& tensor, int64_t alignment, int64_t element_bytes) {
  if (tensor.address % alignment == 0) return;
  const Buffer& buffer = BufferOf(tensor.buffer);
  Fail("misaligned_operand", {now, buffer.label, tensor.address - buffer.start, tensor.address,
                              alignment, alignment / element_bytes});
}

void Core::TouchLocal(const Buffer& buffer, int64_t start, int64_t end, bool writes) {
  History& history = memories[buffer.memory].history;
  history.Tidy();
  now.use = writes ? Use::kWrite : Use::kRead;
  start = std::max(start, buffer.start);
  end = std::min(end, buffer.end);
  if (watches_ub && start < end) Ask("watched_access", {now, start, end});
  // The compiler orders everything after S, so nothing can race with a scalar access later.
  if (now.pipe != kS || grid.auto_sync == AutoSync::kOff) {
    history.Record(now, 0, start, end, *this);
  } else if (!pipes.Idle()) {
    history.Probe(now, start, end, *this);
  }
  for (const Clash& clash : history.clashes) {
    OrderOwn(history[clash.state].access, buffer.label, clash.start - buffer.start,
             clash.end - buffer.start);
  }
}

void Core::TouchRuns(const Buffer& buffer, int64_t address, int64_t size,
                     const std::vector<Extent>& runs, bool writes) {
  for (const Extent& run : runs) {
    TouchLocal(buffer, address + run.start * size, address + run.end * size, writes);
  }
}

void Core::TouchRaw(NameId name, int64_t start, int64_t end, bool writes) {
  now = {pipes.issued(kV), {name, site}, now.block, kV};
  if (BufferAround(start).end) TouchLocal(buffers_[last_around_], start, end, writes);
}

bool Core::CheckScalar(const Local& tensor, int64_t address, int64_t size, bool writes) {
  const NameId name = writes ? NameId::kSetValue : NameId::kGetValue;
  const Buffer& buffer = LiveBuffer(tensor.buffer, name);
  if (address < buffer.start || address + size > buffer.end) {
    CheckLocal(tensor, address, address + size, name);
    return false;
  }
  if (address & (size - 1)) Fail("misaligned_element", {grid.origins[name], address, size});
  BeginScalar(name);
  has_read_a_scalar_ |= !writes;
  TouchLocal(buffer, address, address + size, writes);
  return true;
}

void Core::LoadLocal(const Local& tensor, int64_t index, int64_t size, void* value) {
  const int64_t address = tensor.address + index * size;
  if (!CheckScalar(tensor, address, size, false)) return void(memset(value, 0, size));
  const Buffer& buffer = BufferOf(tensor.buffer);
  const Memory& memory = memories[buffer.memory];
  if (AnySet(memory.marks + address, size)) {
    Report("stale_scalar", site, {buffer.label, address - buffer.start, size});
  }
  memcpy(value, memory.bytes + address, size);
}

void Core::StoreLocal(const Local& tensor, int64_t index, int64_t size, const void* value) {
  const int64_t address = tensor.address + index * size;
  if (!CheckScalar(tensor, address, size, true)) return;
  const Memory& memory = memories[BufferOf(tensor.buffer).memory];
  memcpy(memory.bytes + address, value, size);
  memset(memory.marks + address, 0, size);
}

}  // namespace ascot::machine
