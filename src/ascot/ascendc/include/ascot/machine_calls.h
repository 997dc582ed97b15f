// The calls that a compiled kernel makes straight to the simulated machine, with no Python between.
// The machine's own source includes this file too, so both sides agree on every layout.
#pragma once

#include <stdint.h>

namespace ascot {

// As a default argument, this is the caller's file and line.
struct Site {
  constexpr explicit Site(const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : file(file), line(line) {}
  const char* file;
  int line;
};

// Some bytes of a core's own memory. `buffer` names the allocation that they must stay inside.
struct Local {
  int64_t buffer, address, bytes;
};

// A place in GM. `origin` decides which array's bounds apply.
struct Global {
  intptr_t origin;
  int64_t offset;
};

// One end of a copy. It is in GM unless `local` is set.
struct CopyEnd {
  const Local* local;
  Global global;
};

enum class CopyForm : int32_t {
  kCount,      // DataCopy of `length` elements
  kBlocks,     // DataCopy with DataCopyParams
  kBytes,      // DataCopyPad with DataCopyParams
  kManyBytes,  // DataCopyPad with DataCopyExtParams
  kCompact,    // the same with PaddingMode::Compact
};

struct CopyParams {
  CopyForm form;
  const char* dtype;
  int64_t element_bits;
  int64_t bursts, length, src_gap, dst_gap;
  bool is_pad;
  int64_t left, right;
  uint64_t pad_bits;
};

// A pair of pipes, as `8 * first + second`. S is 0, V 1, MTE2 2 and MTE3 3.
using Event = int32_t;
inline constexpr Event kQueuesOwnEvent = -1;
inline constexpr int32_t kAllPipes = -1;

// Of a call that goes to Python.
inline constexpr int kMaxArguments = 48;

namespace reg {
class Unit;
}

// Each call returns false if a finding has stopped the launch.
struct MachineCalls {
  bool (*call_python)(void* core, const int64_t* words, int64_t count, int64_t* results);
  bool (*load_local)(void* core, Site, const Local*, int64_t index, int64_t size, void* value);
  bool (*store_local)(void* core, Site, const Local*, int64_t index, int64_t size, void* value);
  bool (*load_global)(void* core, Site, const Global*, int64_t index, int64_t size, void* value);
  bool (*store_global)(void* core, Site, const Global*, int64_t index, int64_t size, void* value);
  bool (*check_local)(void* core, Site, const Local*, const char* name);
  bool (*copy)(void* core, Site, const CopyEnd* dst, const CopyEnd* src, const CopyParams*);
  bool (*alloc_tensor)(void* core, Site, int64_t queue, Local* tensor);
  bool (*enque)(void* core, Site, int64_t queue, const Local* tensor, Event);
  bool (*deque)(void* core, Site, int64_t queue, Local* tensor, Event);
  bool (*free_tensor)(void* core, Site, int64_t queue, const Local* tensor);
  bool (*set_flag)(void* core, Site, Event, int64_t id);
  bool (*wait_flag)(void* core, Site, Event, int64_t id);
  bool (*fetch_event_id)(void* core, Site, Event, int64_t* id);
  bool (*pipe_barrier)(void* core, Site, int32_t pipe);

  // After an error, these two and the unit's own calls leave the kernel through `escape`.
  reg::Unit* (*register_unit)(void* core, void (*escape)());
  void (*access_ub)(void* core, Site, const void*, int64_t bytes, bool writes, void (*escape)());
};

// What a block starts with.
struct Block {
  const MachineCalls* calls;
  void* core;
  uint8_t* ub;
  const void* const* arguments;
  int64_t index, count;
};

}  // namespace ascot
