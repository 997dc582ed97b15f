// Notices a core that goes round the same reads of GM, as a loop that waits for a flag does.
#pragma once

#include <vector>

#include "memory.h"

namespace ascot::machine {

// Names the reads that one line makes of one array.
inline uint64_t ReaderOf(Origin origin, const Array& array) {
  return array.start * 0x9E3779B97F4A7C15 ^ origin.key();
}

// This is Brent's search for a cycle: it keeps one read, and compares the rounds that end with it.
class LoopWatch {
 public:
  // Notes a read, and returns true if it ends a round that is the same as the one before.
  // A `fresh` read can see another core's store.
  bool Repeats(uint64_t reader, int64_t address, bool fresh) {
    const uint64_t place = (address * kMixer) ^ reader;
    round_ = (round_ ^ place) * kMixer;
    if (fresh && rounds_ == 1) fresh_reads_.push_back(reader);
    ++length_;
    if (place == anchor_) {
      const bool same = round_ == last_round_;
      if (same || !last_round_) {
        last_round_ = round_;
        round_ = 0;
        last_length_ = std::exchange(length_, 0);
        rounds_ += same;
        return same;
      }
      Restart();
    } else if (length_ >= longest_) {
      const int64_t longest = longest_ < kLongestRound ? 2 * longest_ : 1;
      Restart();
      anchor_ = place;
      longest_ = longest;
    }
    return false;
  }

  // Makes a store that changed nothing a part of the round.
  void NoteStore(int64_t address) { round_ = (round_ ^ address) * kMixer; }

  void Restart() {
    anchor_ = round_ = last_round_ = rounds_ = length_ = 0;
    longest_ = 1;
    fresh_reads_.clear();
  }

  bool has_reads() const { return anchor_; }
  int64_t rounds() const { return rounds_; }
  int64_t reads_in_a_round() const { return last_length_; }
  // The fresh reads of one round. They are known once a round has repeated twice.
  const std::vector<uint64_t>& fresh_reads() const { return fresh_reads_; }

 private:
  static constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
  static constexpr int64_t kLongestRound = 1024;

  uint64_t anchor_ = 0, round_ = 0, last_round_ = 0;
  int64_t rounds_ = 0, length_ = 0, last_length_ = 0, longest_ = 1;
  std::vector<uint64_t> fresh_reads_;
};

}  // namespace ascot::machine
