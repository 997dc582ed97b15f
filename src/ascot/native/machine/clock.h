// Vector clocks, indexed by core and pipe: which instructions are known to have finished.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace ascot::machine {

// A kind of core has at most this many pipes. The first is always S, which issues the others' work.
inline constexpr int kMaxPipes = 8;
enum Pipe : uint8_t { kS, kV, kMte2, kMte3 };

// An instruction's number on its pipe. 0 means that nothing is known.
using Tick = uint32_t;
using Ticks = std::array<Tick, kMaxPipes>;

inline void Raise(Ticks& ticks, const Ticks& other) {
  for (int pipe = 0; pipe < kMaxPipes; ++pipe) ticks[pipe] = std::max(ticks[pipe], other[pipe]);
}

// Ticks by block. It changes only when cores synchronise, so copies share their entries.
class GridClock {
 public:
  GridClock() = default;
  GridClock(int block, const Ticks& ticks)
      : entries_(std::make_shared<Entries>(1, Entry{block, ticks})) {}

  Tick Of(int block, int pipe) const {
    if (!entries_) return 0;
    const auto found = std::lower_bound(entries_->begin(), entries_->end(), Entry{block, {}});
    return found != entries_->end() && found->block == block ? found->ticks[pipe] : 0;
  }

  void Raise(const GridClock& other) {
    if (!other.entries_ || entries_ == other.entries_) return;
    if (!entries_) return void(entries_ = other.entries_);
    Entries all, joined;
    std::merge(entries_->begin(), entries_->end(), other.entries_->begin(), other.entries_->end(),
               std::back_inserter(all));
    for (const Entry& entry : all) {
      if (joined.empty() || joined.back().block != entry.block) joined.push_back(entry);
      machine::Raise(joined.back().ticks, entry.ticks);
    }
    // Taking the other's entries where possible keeps the next comparison to one pointer.
    if (joined == *other.entries_) {
      entries_ = other.entries_;
    } else if (!(joined == *entries_)) {
      entries_ = std::make_shared<Entries>(std::move(joined));
    }
  }

 private:
  struct Entry {
    bool operator<(const Entry& other) const { return block < other.block; }
    bool operator==(const Entry& other) const {
      return block == other.block && ticks == other.ticks;
    }
    int block;
    Ticks ticks;
  };
  using Entries = std::vector<Entry>;
  std::shared_ptr<const Entries> entries_;
};

// What one pipe knows to have finished, or what has finished by the time a flag fires.
struct Clock {
  void Raise(const Clock& other) {
    machine::Raise(own, other.own);
    others.Raise(other.others);
  }

  // Returns this clock of `block` as the other cores see it.
  GridClock Published(int block) const {
    GridClock all = others;
    all.Raise(GridClock(block, own));
    return all;
  }

  Ticks own{};
  GridClock others;
};

}  // namespace ascot::machine
