// Cores that wait for one another through GM.
//
// A read that meets another core's small store may be a race, or a wait that happens to succeed at
// once. To tell which, the reader is shown the bytes from before the store. If it goes on, that is
// a race. If it keeps reading, it is polling: it then gets the new bytes, and the writer's clock.
#include "core.h"

namespace ascot::machine {
namespace {

// A loop that reads the same bytes this often, and stores nothing new, is taken to be waiting.
constexpr int64_t kRoundsOfAPoll = 64;
constexpr int64_t kLargestPollBytes = 8192;
constexpr size_t kFlagsKept = 16384;
// A read that leaves the cache takes as long to simulate as about this many that do not.
constexpr int64_t kCostOfAFreshRead = 20;

}  // namespace

GridClock Core::Release(Pipe pipe) {
  Settle();
  ++meetings_;
  Clock clock = pipes.Signal(pipe);
  Raise(published_, clock.own);
  grid.NoteProgress();
  return clock.Published(block);
}

void Core::Acquire(Pipe pipe, const GridClock& clock) {
  Settle();
  watch_.Restart();
  pipes.Wait(pipe, {{}, clock});
}

void Core::Settle() {
  for (const Suspect& suspect : std::exchange(suspects_, {})) {
    const int64_t origin = suspect.array->start;
    Report("gm_race", suspect.read.origin.site(),
           {suspect.read, suspect.write, suspect.array->label, suspect.start - origin,
            suspect.end - origin});
  }
  CheckDirtyLines();
}

void Core::NoteStore(int64_t address, const void* bytes, int64_t size) {
  // A waiting loop may set its own flag again in each round.
  if (watch_.has_reads() && size <= Flag::kLargest && bytes &&
      !memcmp(HostBytes(address), bytes, size)) {
    return watch_.NoteStore(address);
  }
  if (!suspects_.empty()) Settle();
  watch_.Restart();
  grid.NoteProgress();
}

void Core::Watch(const Array& array, int64_t address, bool fresh) {
  const bool was_looping = watch_.rounds();
  if (!watch_.Repeats(ReaderOf(now.origin, array), address,
                      fresh && access_bytes_ <= kLargestPollBytes)) {
    if (was_looping && !watch_.rounds()) grid.idle = 0;
    return;
  }
  // A loop that only copies cannot branch on what it reads, so it is not waiting.
  if (now.pipe != kS && !std::exchange(has_read_a_scalar_, false)) return watch_.Restart();
  const std::vector<uint64_t>& reads = watch_.fresh_reads();
  grid.idle += watch_.reads_in_a_round() * (fresh ? kCostOfAFreshRead : 1);
  if (grid.idle > grid.patience) Fail("endless_poll", {now, array.label, int64_t{fresh}});
  if (watch_.rounds() < 2 || reads.empty()) return;
  if (watch_.rounds() == 2) {
    const auto known = [&](uint64_t reader) { return grid.polls.count(reader); };
    next_yield_ = std::all_of(reads.begin(), reads.end(), known) ? 2 : kRoundsOfAPoll;
  }
  if (watch_.rounds() < next_yield_) return;
  grid.polls.insert(reads.begin(), reads.end());
  const auto polled = [&](const Suspect& each) {
    return grid.polls.count(ReaderOf(each.read.origin, *each.array));
  };
  suspects_.erase(std::remove_if(suspects_.begin(), suspects_.end(), polled), suspects_.end());
  CheckDirtyLines();
  // Switching costs more than a round does, so do it less often while nothing changes.
  const int64_t progress = grid.progress;
  Ask("let_others_run", {});
  next_yield_ = watch_.rounds() + (grid.progress == progress ? watch_.rounds() : 2);
}

void Core::Publish(int64_t address, int64_t size, const void* old_bytes, Pipe pipe, bool atomic) {
  if (grid.blocks == 1 || size > Flag::kLargest) return;
  // A copy may overtake the earlier ones of its pipe, so it vouches only for what it waited for.
  Clock clock = pipes.known(pipe);
  clock.own[kS] = pipes.Signal(kS).own[kS];
  Raise(published_, clock.own);
  auto next = grid.flags.upper_bound(address);
  if (next != grid.flags.begin()) {
    const auto before = std::prev(next);
    if (before->first < address && before->second.end > address) grid.flags.erase(before);
  }
  while (next != grid.flags.end() && next->first < address + size) next = grid.flags.erase(next);
  const auto [found, added] = grid.flags.try_emplace(address);
  Flag& flag = found->second;
  const bool continues =
      !added && flag.end == address + size && flag.atomic == atomic &&
      (atomic || (flag.block == block && flag.meetings == meetings_ && !flag.seen));
  // A counter may have moved several times, and a reader may be waiting for any of its values.
  if (!continues) memcpy(flag.old_bytes, old_bytes, size);
  if (continues && atomic) clock.others.Raise(flag.clock.Published(flag.block));
  flag.end = address + size;
  flag.clock = std::move(clock);
  flag.block = block;
  flag.meetings = meetings_;
  flag.atomic = atomic;
  flag.seen = false;
  if (!added) return;
  grid.flags_by_age.push_back(address);
  if (grid.flags_by_age.size() <= kFlagsKept) return;
  grid.flags.erase(grid.flags_by_age.front());
  grid.flags_by_age.pop_front();
}

void Core::PublishStores(int64_t start, int64_t end) {
  cache_.TakeStores(start, end, [&](const DataCache::Store& store) {
    Publish(store.address, store.size, &store.old_bits, kS, false);
  });
}

void Core::Observe(Flag& flag) {
  CheckDirtyLines();
  flag.seen = true;
  pipes.Observe(now.pipe, flag.clock.Published(flag.block));
}

bool Core::AnswersPoll(const Array& array, const Access& read) const {
  return read.use == Use::kRead && access_bytes_ <= kLargestPollBytes &&
         grid.polls.count(ReaderOf(read.origin, array));
}

bool Core::ReadsFlags(const Array& array, Clash clash) {
  Access& write = grid.gm[clash.state].access;
  auto first = grid.flags.upper_bound(clash.start);
  if (access_bytes_ > kLargestPollBytes || first == grid.flags.begin()) return false;
  auto last = --first;
  for (int64_t covered = clash.start; covered < clash.end; covered = last++->second.end) {
    if (last == grid.flags.end() || last->first > covered || last->second.end <= covered)
      return false;
    if (!last->second.atomic && last->second.block != write.block) return false;
  }
  if (grid.polls.count(ReaderOf(now.origin, array))) {
    for (; first != last; ++first) Observe(first->second);
    // The store has been seen, so it is over, whatever else its pipe is still doing.
    const Tick known = pipes.known(now.pipe).others.Of(write.block, write.pipe);
    if (known) write.tick = std::min(write.tick, known);
    return true;
  }
  const auto same = [&](const Suspect& each) {
    return each.start == clash.start && each.read.origin.key() == now.origin.key();
  };
  if (std::none_of(suspects_.begin(), suspects_.end(), same)) {
    // Whoever allows the race wants the bytes that were stored.
    if (suspects_.size() >= kLargestPollBytes / 8 || Ask("allows_gm_race", {})) return false;
    suspects_.push_back({now, write, &array, clash.start, clash.end});
  }
  old_flags_.push_back({clash.start, clash.end});
  return true;
}

void Core::ShowOldFlags(int64_t start, int64_t end, uint8_t* destination) {
  for (const Extent& extent : old_flags_) {
    for (int64_t at = std::max(start, extent.start); at < std::min(end, extent.end); ++at) {
      const auto& [address, flag] = *std::prev(grid.flags.upper_bound(at));
      destination[at - start] = flag.old_bytes[at - address];
    }
  }
}

}  // namespace ascot::machine
