#include "memory.h"

#include <sys/mman.h>

#include <mutex>
#include <new>

namespace ascot::machine {
namespace {

// Mappings are kept for the next core, and never given back. That saves their page faults, and a
// NumPy view that outlives its core cannot dangle.
std::mutex spare_lock;
std::vector<uint8_t*> spare;

uint8_t* TakeMapping() {
  if (const std::lock_guard lock(spare_lock); !spare.empty()) {
    uint8_t* const mapping = spare.back();
    spare.pop_back();
    return mapping;
  }
  // Only the pages that a core uses become real.
  constexpr int64_t kAlignment = int64_t{1} << 32, kKept = 3 * Memory::kLargest;
  void* const reserved =
      mmap(nullptr, kAlignment + kKept, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED) throw std::bad_alloc();
  const int64_t first = reinterpret_cast<int64_t>(reserved), start = RoundUp(first, kAlignment);
  munmap(reserved, start - first);
  munmap(HostBytes(start + kKept), first + kAlignment - start);
  if (mprotect(HostBytes(start), kKept, PROT_READ | PROT_WRITE)) throw std::bad_alloc();
#ifdef MADV_NOHUGEPAGE
  madvise(HostBytes(start), kKept, MADV_NOHUGEPAGE);
#endif
  return HostBytes(start);
}

}  // namespace

Memory::Memory(int64_t size) : size(size), bytes(TakeMapping()), marks(bytes + 2 * kLargest) {
  memset(bytes, 0, size);
  memset(marks, kNeverWritten, size);
}

Memory::~Memory() {
  const std::lock_guard lock(spare_lock);
  spare.push_back(bytes);
}

}  // namespace ascot::machine
