// What the blocks of one launch share.
#pragma once

#include <deque>
#include <set>
#include <unordered_set>

#include "memory.h"
#include "pipes.h"

namespace ascot::machine {

// A kind of core is data, so that another kind needs no other code.
struct CoreKind {
  int pipes;
  std::vector<int64_t> memory_bytes;  // UB is the first
};

// A small store that another core may be waiting for, with what its core had done by then.
struct Flag {
  static constexpr int64_t kLargest = 64;

  int64_t end;
  uint8_t old_bytes[kLargest];
  Clock clock;
  uint16_t block;
  uint32_t meetings;  // how often its core had synchronised in other ways
  bool atomic, seen;
};

struct Settings {
  int blocks, cores;
  CoreKind kind;
  AutoSync auto_sync;
  // Then V keeps its own instructions in order. DataCopyPad may step back in GM and pad with a
  // 64-bit value, and it fills a block's end with the padding value if it has one.
  bool is_950;
  double vector_start_cycles;
  int64_t patience;  // scalar reads in loops that get nowhere, before that is a deadlock
};

struct Grid : Settings {
  Grid(const Grid&) = delete;
  explicit Grid(Settings settings) : Settings(std::move(settings)) {}

  // Says whether an access can never be ordered before any that is still to come.
  bool Isolated(const Access& access) const {
    return access.block < published.size() && access.tick > published[access.block][access.pipe];
  }

  void NoteProgress() {
    ++progress;
    idle = 0;
  }

  Origins origins;
  Journal journal;
  History gm;
  uint32_t time = 1;  // counts the writes that reach GM
  bool has_cached_writes = false;
  int first_writer = -1;
  bool several_writers = false;

  std::map<int64_t, Flag> flags;       // by address
  std::deque<int64_t> flags_by_age;    // only the latest are kept
  std::unordered_set<uint64_t> polls;  // the readers that have waited for a flag
  int64_t progress = 0, idle = 0;
  // For each block, the last ticks that it told other cores of. Until it ends, they are unbounded.
  std::vector<Ticks> published;

  // The faults, by line, that Python has let pass.
  std::set<std::pair<std::string_view, SiteId>> tolerated;
  // The dtypes that each kind of copy is known to have on this chip.
  std::set<std::pair<NameId, const char*>> supported;
};

}  // namespace ascot::machine
