#include "core.h"

#include <atomic>

namespace ascot::machine {
namespace {

Memory& MakeMemories(std::deque<Memory>& memories, const CoreKind& kind) {
  for (const int64_t size : kind.memory_bytes) memories.emplace_back(size);
  return memories.front();
}

std::atomic<int64_t> cores_made;

}  // namespace

Core::Core(Grid& grid, int block)
    : grid(grid),
      block(block),
      pipes(grid.kind.pipes, grid.journal, block % grid.cores),
      ub(MakeMemories(memories, grid.kind)),
      serial_(cores_made++ % 0x7FFFF + 1),
      queues_(1),
      flags_(grid.kind.pipes * grid.kind.pipes * kEventIds),
      reserved_ids_(kMaxPipes * kMaxPipes),
      enque_name_(grid.origins.Name("enque")),
      free_name_(grid.origins.Name("free_tensor")) {
  now.block = block;
}

void Core::Report(const char* fault, SiteId at, std::initializer_list<Detail> details) {
  if (grid.tolerated.count({fault, at})) return;
  const SiteId current = std::exchange(site, at);
  Ask(fault, details);
  site = current;
  grid.tolerated.insert({fault, at});
}

void Core::Fail(const char* fault, std::initializer_list<Detail> details) {
  Ask(fault, details);
  throw std::logic_error(std::string(fault) + " must stop the launch");
}

int64_t Core::InRange(const char* name, int64_t value, int64_t low, int64_t high) {
  if (value < low || value > high) Fail("out_of_range", {name, value, low, high});
  return value;
}

void Core::Issue(Pipe pipe, NameId name, double size, double width) {
  now.origin = {name, site};
  now.pipe = pipe;
  now.tick = pipes.Issue({pipe, now.origin, size, width});
}

void Core::BeginScalar(NameId name) {
  now.origin = {name, site};
  now.pipe = kS;
  now.tick = pipes.issued(kS);
  pipes.CountScalar(now.origin);
}

void Core::OrderOwn(const Access& earlier, const std::string& label, int64_t start, int64_t end) {
  if (Precedes(earlier)) return;
  if (grid.auto_sync == AutoSync::kEverything ||
      (grid.auto_sync == AutoSync::kCompiler && now.pipe == kS)) {
    pipes.WaitFor(now.pipe, earlier.pipe, earlier.tick);
  } else {
    Report("race", site, {now, earlier, label, start, end});
  }
}

void Core::Finish() {
  Settle();
  pipes.DrainAll();
  PublishStores(0, std::numeric_limits<int64_t>::max());
  for (const Queue& queue : queues_) {
    for (const Queue::Slot& slot : queue.slots) {
      const Buffer& buffer = buffers_[slot.buffer];
      if (buffer.live) Report("buffer_leak", buffer.since, {buffer.label});
    }
  }
  for (size_t i = 0; i < flags_.size(); ++i) {
    if (!flags_[i].set || flags_[i].by_queue) continue;
    const int64_t pair = i / kEventIds, count = pipes.count();
    Report("flag_leak", flags_[i].site,
           {pair / count * kMaxPipes + pair % count, int64_t(i % kEventIds)});
  }
  Ticks unbounded;
  unbounded.fill(std::numeric_limits<Tick>::max());
  if (grid.published.size() <= size_t(block)) grid.published.resize(block + 1, unbounded);
  grid.published[block] = published_;
  grid.NoteProgress();
}

}  // namespace ascot::machine
