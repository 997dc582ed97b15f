// The loop that every kernel runs in: threads, alignment, tails and streaming stores.
//
// A kernel over elements of T is a small copyable object with
//   T one(i)           element i
//   block(i, put)      the BLOCK elements from i: calls put(make), and make(j) gives the vector at
//                      i + j, for each in order. In place, it may skip put to leave them alone
//   skip(i, count)     moves its state, if it has any, past those elements
#pragma once

#include "native/kernels.h"
#include "native/parallel.h"
#include "native/simd.h"

namespace ascot::ASCOT_ISA {

// Shorter rows are not worth an unaligned head, and the tail that it brings.
constexpr int64_t SHORTEST_ALIGNED_BYTES = 2048;

template <class Body>
void parallel_for(const Plan& plan, Body body) {
  const auto run = [&](int task) {
    const int64_t begin = task * plan.task_size;
    body(task, begin, least(begin + plan.task_size, plan.size));
    finish_streaming();
  };
  run_tasks(
      plan, [](const void* self, int task) { (*static_cast<decltype(&run)>(self))(task); }, &run);
}

// In place, the line is in cache already, and streaming would only evict it.
inline bool should_stream(const Operand& out, const void* source) {
  return out.size * out.itemsize >= tuning.streaming_bytes && out.data != source;
}

// The hardware's own prefetch stops at each page's end.
template <class T>
ASCOT_INLINE void prefetch_block(const uint8_t* block) {
  constexpr int AHEAD_BYTES = 1024;
  for (unsigned line = 0; line < sizeof(T); ++line) {
    __builtin_prefetch(block + AHEAD_BYTES + line * LINE_BYTES);
  }
}

template <class T, bool Streaming, class Kernel>
ASCOT_INLINE void sweep_block(Kernel& kernel, uint8_t* out, int64_t i) {
  kernel.template block<Streaming>(i, [=](auto make) __attribute__((always_inline)) {
    // Loads first: one that follows a store to the same place in another page has to wait for it.
    constexpr int GROUP = BLOCK / LANES<T> < 8 ? BLOCK / LANES<T> : 8;
    for (int first = 0; first < BLOCK; first += GROUP * LANES<T>) {
      Lanes<T> results[GROUP];
#pragma GCC unroll 8
      for (int k = 0; k < GROUP; ++k) results[k] = make(first + k * LANES<T>);
#pragma GCC unroll 8
      for (int k = 0; k < GROUP; ++k) {
        uint8_t* to = out + (i + first + k * LANES<T>)*sizeof(T);
        Streaming ? stream(to, results[k]) : store(to, results[k]);
      }
    }
  });
}

// Works on four pieces by turns, for as long as four are left. Returns where it stopped.
template <class T, class Kernel>
ASCOT_INLINE int64_t sweep_interleaved(Kernel& kernel, uint8_t* out, int64_t i, int64_t length) {
  constexpr int STREAMS = 4;
  constexpr int64_t PIECE = 16384 / sizeof(T);
  for (; i + STREAMS * PIECE <= length; i += STREAMS * PIECE) {
    Kernel streams[STREAMS] = {kernel, kernel, kernel, kernel};
    for (int s = 1; s < STREAMS; ++s) {
      streams[s] = streams[s - 1];
      streams[s].skip(i + (s - 1) * PIECE, PIECE);
    }
    for (int64_t j = i; j < i + PIECE; j += BLOCK) {
#pragma GCC unroll 1
      for (int s = 0; s < STREAMS; ++s) sweep_block<T, true>(streams[s], out, j + s * PIECE);
    }
    kernel = streams[STREAMS - 1];
  }
  return i;
}

// A kernel may overload this, to take several blocks in one step. Returns where it stopped.
template <class Kernel>
ASCOT_INLINE int64_t sweep_groups(const Kernel&, uint8_t*, int64_t i, int64_t) {
  return i;
}

// Fills out[0, length) and returns the kernel's final state.
template <class T, class Kernel>
Kernel sweep(const Kernel& start, uint8_t* out, int64_t length, bool streaming) {
  // A local copy stays in registers, where stores through `out` cannot alias it.
  Kernel kernel = start;
  const auto address = reinterpret_cast<uintptr_t>(out);
  const bool aligns =
      length * int64_t{sizeof(T)} >= SHORTEST_ALIGNED_BYTES && address % sizeof(T) == 0;
  int64_t i = 0;
  if (aligns) {
    for (const int64_t head = -address % LINE_BYTES / sizeof(T); i < head; ++i) {
      store(out + i * sizeof(T), kernel.one(i));
    }
  }
  if (aligns && streaming) {
    if (tuning.interleaves) i = sweep_interleaved<T>(kernel, out, i, length);
    for (; i + BLOCK <= length; i += BLOCK) sweep_block<T, true>(kernel, out, i);
  } else {
    i = sweep_groups(kernel, out, i, length);
    for (; i + BLOCK <= length; i += BLOCK) sweep_block<T, false>(kernel, out, i);
  }
  for (; i < length; ++i) store(out + i * sizeof(T), kernel.one(i));
  return kernel;
}

// The kernel for out[i] = function(x[i]), where function takes a T or its Lanes.
template <class T, class Function>
struct Map {
  const uint8_t* x;
  Function function;

  ASCOT_INLINE T one(int64_t i) const { return function(load<T>(x + i * sizeof(T))); }

  template <bool Streaming, class Put>
  ASCOT_INLINE void block(int64_t i, Put put) const {
    const uint8_t* from = x + i * sizeof(T);
    if (Streaming) prefetch_block<T>(from);
    put([&](int j) { return function(load<Lanes<T>>(from + j * sizeof(T))); });
  }

  void skip(int64_t, int64_t) {}
};

// A block of narrow elements has too few vectors for its loads to get ahead of its stores.
template <class T, class Function>
ASCOT_INLINE int64_t sweep_groups(const Map<T, Function>& map, uint8_t* out, int64_t i,
                                  int64_t length) {
  constexpr int GROUP = sizeof(Lanes<T>) == 64 ? 16 : 8, STEP = GROUP * LANES<T>;
  for (; STEP > BLOCK && i + STEP <= length; i += STEP) {
    Lanes<T> results[GROUP];
#pragma GCC unroll 16
    for (int k = 0; k < GROUP; ++k) {
      results[k] = map.function(load<Lanes<T>>(map.x + (i + k * LANES<T>)*sizeof(T)));
    }
#pragma GCC unroll 16
    for (int k = 0; k < GROUP; ++k) store(out + (i + k * LANES<T>)*sizeof(T), results[k]);
  }
  return i;
}

struct Identity {
  template <class V>
  ASCOT_INLINE V operator()(V value) const {
    return value;
  }
};

inline void copy_bytes(const uint8_t* from, uint8_t* to, int64_t bytes, bool streaming) {
  if (from == to || bytes == 0) return;
  // Long copies stay out of glibc's `rep movsb`, which is ten times slower on AMD's Zen when the
  // two addresses are nearly a whole number of pages apart.
  if (LANES<uint8_t> > 1 && bytes >= SHORTEST_ALIGNED_BYTES) {
    sweep<uint8_t>(Map<uint8_t, Identity>{from, {}}, to, bytes, streaming);
  } else {
    memcpy(to, from, bytes);
  }
}

}  // namespace ascot::ASCOT_ISA
