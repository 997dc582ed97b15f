// Vector functions, and the checks on every access that they make to UB.
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <exception>
#include <utility>

#include "vector_unit.h"

namespace ascot::reg {
namespace {

using AscendC::Reg::MemType;

constexpr uintptr_t kAddressMask = (1 << 24) - 1;  // UB's first byte is aligned to more than this

const char* FileName(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char* MemTypeName(const Access& access) {
  if (access.holder) return access.writes ? "VEC_STORE" : "VEC_LOAD";
  return access.writes ? "SCALAR_STORE" : "SCALAR_LOAD";
}

// A barrier needs a vector side, and either a store or two whole groups.
bool HasBarrier(MemType earlier, MemType later) {
  const auto count = [&](MemType a, MemType b) {
    return (earlier == a || earlier == b) + (later == a || later == b);
  };
  if (const int groups = count(MemType::VEC_ALL, MemType::SCALAR_ALL))
    return groups == 2 && count(MemType::VEC_ALL, MemType::VEC_ALL);
  return count(MemType::VEC_STORE, MemType::VEC_LOAD) &&
         count(MemType::VEC_STORE, MemType::SCALAR_STORE);
}

}  // namespace

std::unique_ptr<Unit> NewUnit(std::unique_ptr<Host> host) {
  return std::make_unique<VectorUnit>(std::move(host));
}

void VectorUnit::Begin(const Where& where, const Pointer* arguments, int count) {
  if (scopes_++) return;
  function_ = where;
  // No core pauses inside a vector function, so those of one thread can share this large table.
  static thread_local Hazards hazards;
  hazards_ = &hazards;
  hazards.BeginFunction(ub_size_);
  knows_all_buffers_ = count > 0;
  for (int i = 0; i < count; ++i) {
    const int64_t address = static_cast<const volatile uint8_t*>(arguments[i]) - ub_bytes_;
    const Span buffer = address >= 0 && address < ub_size_ ? host_->BufferAround(address) : Span{};
    if (buffer.start == buffer.end) knows_all_buffers_ = false;
    buffers_.push_back(buffer);
  }
}

void VectorUnit::End() {
  if (--scopes_ || std::uncaught_exceptions())
    return;  // an exception means that a finding stops it
  IssueSoFar();
  for (const Unfinished& store : unfinished_) {
    Report(store.where, "invalid-argument", "call StoreUnAlignPost after the last store.",
           "leaves its last %d bytes in its unaligned register, so they never reach UB.",
           static_cast<int>(store.end % kBlockBytes));
  }
  unfinished_.clear();
  buffers_.clear();
  knows_all_buffers_ = false;
}

void VectorUnit::IssueSoFar() {
  host_->Issue(function_, schedule_.Finish(), touches_);
  touches_.clear();
}

void VectorUnit::RefuseOutsideFunction(const Where& where) {
  Report(where, "invalid-argument", "call it in a __simd_vf__ function, or in __VEC_SCOPE__.",
         "uses registers outside a vector function.");
}

void VectorUnit::Barrier(const Where& where, MemType earlier, MemType later) {
  if (!scopes_) return RefuseOutsideFunction(where);
  if (!HasBarrier(earlier, later)) {
    Report(where, "invalid-argument", "", "has no form for these two MemTypes on a 950.");
  }
  hazards_->Barrier(earlier, later);
  schedule_.Barrier();
}

// The message begins with the call's name.
void VectorUnit::Report(const Where& where, const char* kind, const char* fix, const char* format,
                        ...) {
  char message[512];
  const int length = std::snprintf(message, sizeof message, "%s ", where.name);
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message + length, sizeof message - length, format, arguments);
  va_end(arguments);
  host_->Report(where, kind, message, fix);
}

// On the chip a UB pointer is a small number, so kernels make them from 32-bit integers too.
int64_t VectorUnit::AddressOf(const Where& where, Pointer pointer) {
  const auto value = reinterpret_cast<uintptr_t>(pointer);
  const auto base = reinterpret_cast<uintptr_t>(ub_bytes_);
  const int64_t address = value - base;
  if (std::abs(address) <= static_cast<int64_t>(kAddressMask)) return address;
  if (value <= UINT32_MAX) return value & kAddressMask;
  Report(where, "invalid-argument", "pass a pointer from LocalTensor::GetPhyAddr.",
         "has a pointer that does not point into UB.");
  return ub_size_;
}

Span VectorUnit::BufferAround(int64_t address) {
  for (Span buffer : buffers_) {
    if (buffer.start <= address && address < buffer.end) return buffer;
  }
  if (knows_all_buffers_ || address < 0 || address >= ub_size_) return {};
  const Span buffer = host_->BufferAround(address);
  if (scopes_ && buffer.start != buffer.end) buffers_.push_back(buffer);
  return buffer;
}

uint32_t VectorUnit::BeginAccess(const Access& access) {
  if (hazards_->IsFull()) {
    IssueSoFar();
    hazards_->BeginFunction(ub_size_);
  }
  return hazards_->Begin(access);
}

VectorUnit::Transfer VectorUnit::BeginTransfer(const Where& where, Place place, int alignment,
                                               const void* holder, bool writes, Origin origin) {
  const int64_t base = AddressOf(where, place.pointer), address = base + place.offset;
  if (address & (alignment - 1)) {
    Report(where, "misaligned",
           writes ? "offset by whole blocks, or use Store or StoreUnAlign."
                  : "offset by whole blocks, or use Load or LoadUnAlign.",
           "needs an address that is a multiple of %d bytes, but has UB address %" PRId64 ".",
           alignment, address);
  }
  Span buffer = BufferAround(base);
  if (buffer.start == buffer.end) buffer = BufferAround(address);
  const uint32_t number = BeginAccess({where, holder, writes});
  if (!writes) origin.load = number;
  return {where, address, buffer, origin};
}

// The other pipes see a function as one instruction, so a loop's accesses can be checked as one.
inline void VectorUnit::NoteTouch(const Where& where, Span buffer, Span bytes, bool writes) {
  uint32_t& latest = latest_touches_[where.line % std::size(latest_touches_)];
  if (latest < touches_.size()) {
    Touch& touch = touches_[latest];
    if (touch.where.line == where.line && touch.where.file == where.file &&
        touch.writes == writes && touch.buffer_start == buffer.start &&
        bytes.start <= touch.bytes.end && touch.bytes.start <= bytes.end) {
      touch.bytes = {std::min(touch.bytes.start, bytes.start),
                     std::max(touch.bytes.end, bytes.end)};
      return;
    }
  }
  latest = touches_.size();
  touches_.push_back({where, bytes, buffer.start, writes});
}

void VectorUnit::ReportOverrun(const Where& where, Span buffer, Span bytes, bool writes) {
  const char* does = writes ? "writes" : "reads";
  const char* fix = "keep to the buffer with a mask from UpdateMask, or use a larger buffer.";
  if (buffer.start == buffer.end) {
    Report(where, "out-of-bounds", fix,
           "%s UB bytes %" PRId64 " to %" PRId64 ", which are in no buffer that %s.", does,
           bytes.start, bytes.end, knows_all_buffers_ ? "the function was given" : "is allocated");
  } else {
    Report(where, "out-of-bounds", fix,
           "%s bytes %" PRId64 " to %" PRId64 " of a buffer that has %" PRId64 " bytes.", does,
           bytes.start - buffer.start, bytes.end - buffer.start, buffer.end - buffer.start);
  }
}

void VectorUnit::AccessScalar(const Where& where, Pointer pointer, int64_t count, bool writes) {
  const int64_t address = AddressOf(where, pointer);
  const Span buffer = BufferAround(address), bytes = {address, address + count};
  if (bytes.end > buffer.end) return ReportOverrun(where, buffer, bytes, writes);
  if (!scopes_) return host_->AccessScalar(where, bytes, writes);
  NoteTouch(where, buffer, bytes, writes);
  BeginAccess({where, nullptr, writes});
  uint8_t* const marks = ub_marks_ + address;
  if (writes) {
    hazards_->StoreScalar(address, count);
    std::fill_n(marks, count, 0);
  } else if (const Access* rival = hazards_->LoadScalar(address, count)) {
    ReportHazard(*rival, address);
  } else if (std::any_of(marks, marks + count, [](uint8_t mark) { return mark; })) {
    Report(where, "uninitialized", "", "reads UB address %" PRId64 ", which was never written.",
           address);
  }
}

void VectorUnit::ReportHazard(const Access& earlier, int64_t address) {
  const Access& later = hazards_->Latest();
  char fix[128];
  std::snprintf(fix, sizeof fix, "put LocalMemBar<MemType::%s, MemType::%s>() between them.",
                MemTypeName(earlier), MemTypeName(later));
  Report(later.where, "race", fix,
         "%s bytes from UB address %" PRId64
         " on, and %s at %s:%d %s some of them%s. Nothing orders the two.",
         later.writes ? "writes" : "reads", address,
         earlier.holder ? earlier.where.name : "a scalar store", FileName(earlier.where.file),
         earlier.where.line, earlier.writes ? "wrote" : "read",
         earlier.holder && later.holder ? " with another register" : "");
}

// Kernels load whole registers and mask them later, so what is outside the buffer is no finding.
void VectorUnit::Read(const Transfer& transfer, int64_t address, int64_t count, uint8_t* bytes,
                      uint8_t* marks) {
  Span buffer = transfer.buffer;
  if (buffer.start == buffer.end) buffer = BufferAround(address + count - 1);
  const int64_t start = std::max(address, buffer.start);
  const int64_t inside = std::min(address + count, buffer.end) - start;
  if (inside < count) {
    if (address + count <= 0 || address >= ub_size_) {
      Report(transfer.where, "out-of-bounds", "",
             "reads at address %" PRId64 ", but UB has %" PRId64 " bytes.", address, ub_size_);
    }
    std::memset(bytes, 0, count);
    std::memset(marks, 0xFF, count);
    if (inside <= 0) return;
  }
  NoteTouch(transfer.where, buffer, {start, start + inside}, false);
  if (const Access* rival = hazards_->Load(start, inside)) {
    ReportHazard(*rival, start);
  }
  std::memcpy(bytes + (start - address), ub_bytes_ + start, inside);
  std::memcpy(marks + (start - address), ub_marks_ + start, inside);
}

void VectorUnit::Write(const Transfer& transfer, int64_t address, int64_t count,
                       const uint8_t* bytes, const uint8_t* marks) {
  const Span buffer = transfer.buffer;
  const int64_t start = std::max(address, buffer.start);
  const int64_t inside = std::min(address + count, buffer.end) - start;
  if (inside < count) {
    ReportOverrun(transfer.where, buffer, {address, address + count}, true);
    if (inside <= 0) return;
    bytes += start - address;
    marks += start - address;
  }
  NoteTouch(transfer.where, buffer, {start, start + inside}, true);
  const Access* rival = hazards_->Store(start, inside, transfer.origin.load);
  if (rival && std::memcmp(ub_bytes_ + start, bytes, inside)) {
    ReportHazard(*rival, start);
  }
  std::memcpy(ub_bytes_ + start, bytes, inside);
  std::memcpy(ub_marks_ + start, marks, inside);
}

}  // namespace ascot::reg
