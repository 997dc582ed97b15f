// How a call is spread over threads, and how it writes its output.
#pragma once

#include <stdint.h>

namespace ascot {

constexpr int MAX_THREADS = 1024;
constexpr int MAX_TASKS = 1024;

// Tests shrink the thresholds, to take every path with small arrays.
struct Tuning {
  int64_t thread_bytes;     // the least work that pays for waking a thread
  int64_t task_bytes;       // the work in one task, when threads draw tasks as they finish
  int64_t streaming_bytes;  // an output this large is written round the cache
  bool interleaves;         // whether a thread streams to four places by turns
};
extern Tuning tuning;

int thread_count();
void set_thread_count(int threads);
// Caps the count for the calling thread alone.
void limit_thread_count(int threads);

struct Plan {
  int64_t size;
  int64_t task_size;
  int tasks;
  int threads;
};

// Splits `size` elements that cost about as much as writing `work_bytes`. Work that is `uneven`
// over the elements gets smaller tasks.
Plan make_plan(int64_t size, int64_t work_bytes, bool uneven = false);

void run_tasks(const Plan& plan, void (*run)(const void* context, int task), const void* context);

}  // namespace ascot
