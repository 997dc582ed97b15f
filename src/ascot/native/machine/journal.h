// What each core was told to do, in order, at four bytes a step. The timing model replays it.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "clock.h"
#include "origins.h"

namespace ascot::machine {

// What `size` and `width` mean depends on the pipe. See sim/pipes.py.
struct Work {
  bool operator==(const Work& other) const {
    return pipe == other.pipe && origin.key() == other.origin.key() && size == other.size &&
           width == other.width;
  }
  Pipe pipe;
  Origin origin;
  double size, width;
};

// A step is the number of a `Work`, which loops repeat, or if it is negative a wait.
class Journal {
 public:
  using Steps = std::vector<int32_t>;

  int32_t StepFor(const Work& work) {
    const auto [found, added] = numbers_.try_emplace(work, works.size());
    if (added) works.push_back(work);
    return found->second;
  }

  // `pipe` waits until `source` has at most `owed` instructions left. See sim/pipes.py.
  static int32_t WaitStep(int pipe, int source, Tick owed) {
    return ~static_cast<int32_t>(std::min(owed, kMostOwed) << 8 | source << 4 | pipe);
  }

  std::vector<Work> works;
  std::map<int, Steps> steps;  // by physical core

 private:
  static constexpr Tick kMostOwed = (1 << 23) - 1;
  struct Hash {
    size_t operator()(const Work& work) const {
      return work.origin.key() + static_cast<size_t>(work.size * 8191 + work.width * 131);
    }
  };
  std::unordered_map<Work, int32_t, Hash> numbers_;
};

}  // namespace ascot::machine
