// The bytes of the machine: a core's own memories, and the arrays in global memory (GM).
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "history.h"

namespace ascot::machine {

inline constexpr int64_t kBlockBytes = 32, kRepeatBytes = 256, kLineBytes = 64;
inline constexpr uint8_t kNeverWritten = 0xFF;

struct Extent {
  int64_t start, end;
};

inline int64_t RoundUp(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline bool AnySet(const uint8_t* bytes, int64_t count) {
  return count > 0 && (bytes[0] || memcmp(bytes, bytes + 1, count - 1));
}

// One of a core's memories. Beside each bit is a mark that is set while its value is arbitrary.
class Memory {
 public:
  static constexpr int64_t kLargest = 1 << 24;

  explicit Memory(int64_t size);
  Memory(const Memory&) = delete;
  ~Memory();

  const int64_t size;
  uint8_t* const bytes;  // a multiple of 2^32, so a raw pointer's low half is the chip's address
  uint8_t* const marks;
  History history;
};

// GM addresses are the host's own, so arrays that share memory are checked as one.
struct Array {
  int64_t size() const { return end - start; }
  // On a device every array starts on a cache line.
  int64_t LineStart(int64_t address) const { return start + ((address - start) & -kLineBytes); }
  int64_t LineEnd(int64_t address) const { return std::min(LineStart(address) + kLineBytes, end); }

  // Notes some touched bytes, if there is room. A kernel mostly goes on where it left off.
  void Note(bool writes, int64_t from, int64_t to) {
    auto& ranges = touched[writes];
    if (!ranges.empty() && from <= ranges.back().second && ranges.back().first <= to) {
      ranges.back() = {std::min(ranges.back().first, from), std::max(ranges.back().second, to)};
    } else if (ranges.size() < kNotedRanges) {
      ranges.emplace_back(from, to);
    }
  }

  static constexpr size_t kNotedRanges = 64;

  int64_t start, end;
  bool writeable;
  std::string label;
  bool written = false;
  // What was read, and what was written. A program's streams are checked against these.
  std::vector<std::pair<int64_t, int64_t>> touched[2] = {};
  // Never-written bytes may pass through an array that is scratch. It then has marks, as UB does.
  bool is_scratch = false;
  std::vector<uint8_t> marks;
};

inline uint8_t* HostBytes(int64_t address) { return reinterpret_cast<uint8_t*>(address); }

}  // namespace ascot::machine
