// Who last touched each byte of one memory, and which of them a new access is not ordered after.
#pragma once

#include <cstring>

#include "clock.h"
#include "origins.h"
#include "spans.h"

namespace ascot::machine {

// Reads may share bytes with reads, and an atomic with atomics of its own kind.
enum class Use : uint8_t {
  kRead,
  kAtomicAdd,
  kAtomicMax,
  kAtomicMin,
  kAtomicSwap,
  kWrite,
  kCachedWrite,  // a scalar store to GM, which stays in the core's data cache for now
};

struct Access {
  bool writes() const { return use >= Use::kWrite; }
  bool operator==(const Access& other) const {
    return tick == other.tick && origin.key() == other.origin.key() && block == other.block &&
           pipe == other.pipe && use == other.use;
  }
  Tick tick;
  Origin origin;
  uint16_t block;
  Pipe pipe;
  Use use;
};

// The state of some bytes: an access, with the earlier ones that a later access must follow too.
// Bytes with the same past share one state.
struct State {
  bool dirty() const { return access.use == Use::kCachedWrite && !written_back; }
  Access access;
  uint32_t write;     // the state that the last write made, or 0
  uint32_t older;     // the next read or atomic since that write, or 0
  Tick written_back;  // of a cached write: S's tick at the flush
  uint32_t changed;   // when GM last changed here, on the launch's count of writes
  bool has_atomics;
};

struct Clash {
  uint32_t state;
  int64_t start, end;
};

// An `Order` has `Precedes(earlier)`, for the access that is being made, and
// `Isolated(earlier)`, which says that no access to come can be ordered after that one.
class History {
 public:
  State& operator[](uint32_t state) { return states_[state]; }

  // Earlier accesses that the last calls met unordered, or still in a data cache.
  std::vector<Clash> clashes;

  // Notes an access, and returns the state of its last byte.
  template <class Order>
  uint32_t Record(const Access& now, uint32_t time, int64_t start, int64_t end,
                  const Order& order) {
    uint32_t last = 0;
    spans_.Update(start, end, [&](int64_t from, int64_t to, uint32_t state) {
      Step& step = steps_[(state * 31 + now.origin.key()) % kSteps];
      if (step.to && step.from == state && step.access == now && step.time == time) {
        return last = step.to;
      }
      const size_t earlier = clashes.size();
      Check(now, state, from, to, order);
      last = Follow(now, time, state, order);
      if (clashes.size() == earlier) step = {now, time, state, last};
      return last;
    });
    return last;
  }

  // Finds an access's clashes without noting it.
  template <class Order>
  void Probe(const Access& now, int64_t start, int64_t end, const Order& order) {
    spans_.ForEach(start, end, [&](int64_t from, int64_t to, uint32_t state) {
      Check(now, state, from, to, order);
    });
  }

  // Calls `visit(start, end, state)` for the last write of each stretch.
  template <class Visit>
  void ForEachWrite(int64_t start, int64_t end, Visit visit) {
    spans_.ForEach(start, end, [&](int64_t from, int64_t to, uint32_t state) {
      if (const uint32_t write = states_[state].write) visit(from, to, states_[write]);
    });
  }

  // Notes that `block` has flushed its cached writes to this range.
  void WriteBack(int64_t start, int64_t end, int block, Tick tick, uint32_t time) {
    uint32_t before = 0, after = 0;
    spans_.Update(start, end, [&](int64_t, int64_t, uint32_t state) {
      State write = states_[states_[state].write];
      if (!write.dirty() || write.access.block != block) return state;
      if (state == before) return after;
      write.written_back = tick;
      write.changed = time;
      after = write.write = states_.size();
      states_.push_back(write);
      if (State head = states_[before = state]; !head.access.writes()) {
        head.write = after++;
        head.changed = time;
        states_.push_back(head);
      }
      return after;
    });
  }

  // Drops the states that no byte has any more. It renumbers the rest, so call it between accesses.
  void Tidy() {
    clashes.clear();
    if (states_.size() > tidy_at_) Compact();
  }

  size_t bytes_used() const { return states_.size() * sizeof(State) + spans_.size() * 16; }

 private:
  // What an access last did to a state. Loops and bursts repeat these.
  struct Step {
    Access access;
    uint32_t time, from, to;
  };
  static constexpr size_t kSteps = 16, kFewStates = 256;

  template <class Order>
  void Check(const Access& now, uint32_t state, int64_t start, int64_t end, const Order& order) {
    const State& head = states_[state];
    if (head.write) {
      const State& write = states_[head.write];
      const bool unseen = write.dirty() && (now.pipe != kS || now.block != write.access.block);
      if (unseen || !order.Precedes(write.access)) clashes.push_back({head.write, start, end});
    }
    if (head.access.writes() || (now.use == Use::kRead && !head.has_atomics)) return;
    for (; state; state = states_[state].older) {
      const Access& earlier = states_[state].access;
      if (earlier.use != now.use && !order.Precedes(earlier))
        clashes.push_back({state, start, end});
    }
  }

  template <class Order>
  uint32_t Follow(const Access& now, uint32_t time, uint32_t state, const Order& order) {
    const uint32_t fresh = states_.size();
    if (now.writes()) {
      for (uint32_t recent = fresh - 1; recent && recent + 4 >= fresh; --recent) {
        const State& other = states_[recent];
        if (other.access == now && other.changed == time && !other.written_back) return recent;
      }
      states_.push_back({now, fresh, 0, 0, time, false});
      return fresh;
    }
    const State head = states_[state];
    if (head.access == now && !time) return state;
    uint32_t older = head.access.writes() ? 0 : state;
    while (older && Covered(older, now, order)) older = states_[older].older;
    const bool has_atomics = head.has_atomics || now.use != Use::kRead;
    states_.push_back({now, head.write, older, 0, std::max(head.changed, time), has_atomics});
    return fresh;
  }

  // Says whether whatever clashes with this read or atomic will clash with another that is kept.
  template <class Order>
  bool Covered(uint32_t state, const Access& now, const Order& order) const {
    const Access& earlier = states_[state].access;
    if (earlier.use == now.use) {
      if (earlier.block == now.block && earlier.pipe == now.pipe) return true;
      if (order.Precedes(earlier)) return true;
    }
    const uint32_t next = states_[state].older;
    return next && earlier.block != now.block && states_[next].access.use == earlier.use &&
           order.Isolated(states_[next].access);
  }

  void Compact() {
    // A state refers only to itself and to earlier ones.
    std::vector<uint32_t> numbers(states_.size());
    spans_.ForEachValue([&](uint32_t state) { numbers[state] = 1; });
    for (size_t state = states_.size(); --state;) {
      if (numbers[state]) numbers[states_[state].write] = numbers[states_[state].older] = 1;
    }
    uint32_t kept = numbers[0] = 0;
    for (size_t state = 1; state < states_.size(); ++state) {
      if (!numbers[state]) continue;
      State& moved = states_[numbers[state] = ++kept] = states_[state];
      moved.write = numbers[moved.write];
      moved.older = numbers[moved.older];
    }
    states_.resize(kept + 1);
    spans_.ForEachValue([&](uint32_t& state) { state = numbers[state]; });
    std::fill_n(steps_, kSteps, Step{});
    tidy_at_ = 2 * kept + spans_.size() / 2 + kFewStates;
  }

  Spans spans_;
  std::vector<State> states_{State{}};  // 0 is the state of bytes that nothing has touched
  Step steps_[kSteps] = {};
  size_t tidy_at_ = kFewStates;
};

}  // namespace ascot::machine
