#include "native/parallel.h"

#include <algorithm>
#include <atomic>

#ifdef _OPENMP
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

#include <chrono>
#include <fstream>
#include <sstream>
#include <string>
#endif

namespace ascot {
namespace {

// Intel's prefetcher follows one page at a time, so several streams hide its restarts.
// On AMD's Zen 3 four streams were a fifth slower than one.
bool interleaving_pays() {
#ifdef __x86_64__
  __builtin_cpu_init();
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

#ifdef _OPENMP

// OpenMP, because that shares PyTorch's pool. GNU's hangs in a forked child that believes it
// still has the parent's threads, so the pool is released before a fork. That also protects the
// child's PyTorch calls from a pool that we started.
thread_local bool pool_released = false;

// Looked up at run time: PyTorch may have loaded an older runtime than the one we were built with.
const auto pause_runtime =
    reinterpret_cast<int (*)(int)>(dlsym(RTLD_DEFAULT, "omp_pause_resource_all"));
constexpr int PAUSE_SOFT = 1;

// A process that was forked before this import ran no such hook.
bool forked_without_exec() {
  constexpr unsigned FORKED_WITHOUT_EXEC = 0x40;
  std::string line, skipped;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream after_name(line.substr(line.rfind(')') + 1));
  for (int field = 0; field < 6; ++field) after_name >> skipped;
  unsigned flags = 0;
  after_name >> flags;
  return flags & FORKED_WITHOUT_EXEC;
}

bool serial_only = forked_without_exec();

// Set while ascot has no count of this process's own.
std::atomic<bool> follows_runtime{true};

[[maybe_unused]] const int fork_hooks =
    pthread_atfork([] { pool_released = pause_runtime && pause_runtime(PAUSE_SOFT) == 0; }, nullptr,
                   [] {
                     serial_only |= !pool_released;
                     follows_runtime = true;
                   });

// OpenMP's count is also PyTorch's, which a DataLoader's worker sets to one.
int runtime_limit() { return follows_runtime ? omp_get_max_threads() : MAX_THREADS; }

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Threads that share a core spin for a time slice each at the barrier, so a call of microseconds
// takes milliseconds. After a few such calls the team rests, and the caller works alone.
class StallGuard {
 public:
  bool rests(int64_t now) const { return now < rest_until_; }

  // `busy_ns` is the sum over the threads, so about what one thread would have taken.
  void record(int64_t start, int64_t end, int64_t busy_ns) {
    const int64_t lost_ns = end - start - busy_ns;
    if (lost_ns < std::max(SHORTEST_STALL_NS, busy_ns / 2)) {
      stalls_ = 0;
    } else if (stalls_ < FORGIVEN_STALLS) {
      ++stalls_;
    } else {
      rest_until_ = end + std::min(lost_ns * REST_PER_LOSS, LONGEST_REST_NS);
    }
  }

 private:
  // Waking a sleeping thread takes well under this.
  static constexpr int64_t SHORTEST_STALL_NS = 500'000;
  static constexpr int FORGIVEN_STALLS = 2;
  // Trying the team again then costs a sixteenth of the time.
  static constexpr int64_t REST_PER_LOSS = 16;
  static constexpr int64_t LONGEST_REST_NS = 500'000'000;

  std::atomic<int> stalls_{0};
  std::atomic<int64_t> rest_until_{0};
} stall_guard;

#else
constexpr bool serial_only = true;
std::atomic<bool> follows_runtime{false};
int runtime_limit() { return 1; }
#endif

std::atomic<int> wanted_threads{MAX_THREADS};
thread_local int callers_limit = MAX_THREADS;

}  // namespace

Tuning tuning = {128 << 10, 2 << 20, 16 << 20, interleaving_pays()};

int thread_count() {
  return serial_only ? 1 : std::min({wanted_threads.load(), runtime_limit(), callers_limit});
}

void set_thread_count(int threads) {
  wanted_threads = threads;
  follows_runtime = false;
}

void limit_thread_count(int threads) { callers_limit = threads; }

Plan make_plan(int64_t size, int64_t work_bytes, bool uneven) {
  const int64_t useful = work_bytes / tuning.thread_bytes;
  const int64_t threads = useful < 2 ? 1 : std::min<int64_t>(useful, thread_count());
  if (threads == 1) return {size, size, 1, 1};
  const int64_t task_bytes = uneven ? tuning.thread_bytes * 2 : tuning.task_bytes;
  const int64_t rounds =
      std::clamp<int64_t>(work_bytes / task_bytes / threads, 1, MAX_TASKS / threads);
  // Whole cache lines for every element width.
  const int64_t task_size = ((size - 1) / (rounds * threads) / 64 + 1) * 64;
  return {size, task_size, int((size - 1) / task_size + 1), int(threads)};
}

void run_tasks(const Plan& plan, void (*run)(const void* context, int task), const void* context) {
#ifdef _OPENMP
  if (int64_t start; plan.threads > 1 && !stall_guard.rests(start = now_ns())) {
    // A thread's first task is the same in every call, so its cache stays warm.
    std::atomic<int> drawn{0};
    std::atomic<int64_t> busy_ns{0};
    // The whole team, even if some idle: GNU's runtime ends the threads that a team leaves out.
#pragma omp parallel num_threads(thread_count())
    {
      const int workers = std::min(plan.threads, omp_get_num_threads());
      int task = omp_get_thread_num() < workers ? omp_get_thread_num() : plan.tasks;
      const int64_t begun = now_ns();
      for (; task < plan.tasks; task = workers + drawn++) run(context, task);
      busy_ns += now_ns() - begun;
    }
    stall_guard.record(start, now_ns(), busy_ns);
    return;
  }
#endif
  for (int task = 0; task < plan.tasks; ++task) run(context, task);
}

}  // namespace ascot
