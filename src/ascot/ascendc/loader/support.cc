// What all compiled code relies on: the way to Python's host functions, the handlers of the
// compiler's checks, the guarded heap's table, and the report of a fatal signal.
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../include/ascot/host.h"

namespace {

constexpr int kHostFrames = 32, kSignalFrames = 256;
constexpr int kHost = -1;

using Server = int64_t (*)(const char* name, const int64_t* words, void** frames, int depth);
Server server;

thread_local int block = kHost;  // that this thread is running
thread_local ascot::Stopper stopper;

// A core's UB is at the start of a mapping of this size, at a multiple of 2^32.
constexpr uint32_t kUbMappingBytes = 1 << 24;
thread_local uintptr_t ub;
thread_local ascot::UbWatcher ub_watcher;

// One entry for each granule of the heap. heap.py has the same layout and constants.
struct Span {
  uintptr_t start, end, rights;
};
constexpr int kGranuleBits = 20;
constexpr uintptr_t kHostReads = 1, kHostWrites = 2, kKernel = 4;
uintptr_t heap_start, heap_bytes;
const Span* spans;

// Python returns a fault if the kernel is to stop for it.
void StopIf(int64_t fault) {
  if (fault) stopper(*reinterpret_cast<const ascot::Fault*>(fault));
}

__attribute__((noinline)) bool ChecksUb(const void* pointer, size_t size, bool writes) {
  if (block == kHost || reinterpret_cast<uintptr_t>(pointer) - ub >= kUbMappingBytes) return false;
  const auto* line = reinterpret_cast<const ascot::Fault*>(ascot::Host("CallersLine"));
  if (size) ub_watcher(*line, pointer, size, writes);
  return true;
}

inline void CheckAccess(const void* pointer, size_t size, bool writes) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (static_cast<uint32_t>(address) < kUbMappingBytes && ChecksUb(pointer, size, writes)) return;
  if (address - heap_start >= heap_bytes) return;
  const Span& span = spans[(address - heap_start) >> kGranuleBits];
  const uintptr_t right = block != kHost ? kKernel : writes ? kHostWrites : kHostReads;
  if (span.rights & right && span.start <= address && address + size <= span.end) return;
  // Where nothing was ever allocated, the access itself crashes.
  if (span.start && size) StopIf(ascot::Host("BadAccess", address, size, writes));
}

// What -fsanitize passes to a handler starts with this.
struct Location {
  const char* file;
  uint32_t line;
};

void Fail(const Location* at, const char* kind, const char* message) {
  ascot_fail({at->file, at->line, kind, message, ""});
}

int report = -1;
// A bad address this far below the start of a thread's stack means that the stack ran out.
constexpr uintptr_t kStackReach = 100 << 20;
thread_local uintptr_t stack_top;
struct sigaction earlier_actions[NSIG];

// Writes the stack, and leaves the signal to Python's faulthandler, which ends the process.
void ReportSignal(int number, siginfo_t* info, void*) {
  sigaction(number, &earlier_actions[number], nullptr);
  char line[4200];
  const auto put = [&](int length) {
    (void)!write(report, line, length < int(sizeof line) ? length : sizeof line);
  };
  const auto address = reinterpret_cast<uintptr_t>(info->si_addr);
  put(snprintf(line, sizeof line, "signal block %d address %lu overflow %d\n", block,
               (unsigned long)address, stack_top - address < kStackReach));
  void* frames[kSignalFrames];
  const int depth = backtrace(frames, kSignalFrames);
  for (int i = 0; i < depth; ++i) {
    Dl_info found;
    if (!dladdr(frames[i], &found) || !found.dli_fname) continue;
    const long offset = static_cast<char*>(frames[i]) - static_cast<char*>(found.dli_fbase);
    put(snprintf(line, sizeof line, "frame %d %ld %s\n", i, offset, found.dli_fname));
  }
  raise(number);
}

// A handler needs a stack of its own to report that the thread's has overflowed.
struct SignalStack {
  static constexpr size_t kBytes = 1 << 18;
  stack_t stack{};
  SignalStack() {
    stack_top = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    stack.ss_sp = malloc(stack.ss_size = kBytes);
    sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
    free(stack.ss_sp);
  }
};

void PrepareThread() { thread_local SignalStack stack; }

}  // namespace

extern "C" {

void ascot_set_server(Server given) { server = given; }

int64_t ascot_host_call(const char* name, const int64_t* words) {
  void* frames[kHostFrames];
  return server(name, words, frames, backtrace(frames, kHostFrames));
}

void ascot_enter_block(int index) {
  block = index;
  if (report >= 0) PrepareThread();
}

void ascot_set_stopper(ascot::Stopper given) { stopper = given; }

void ascot_watch_ub(const void* start, ascot::UbWatcher watcher) {
  ub = reinterpret_cast<uintptr_t>(start), ub_watcher = watcher;
}

void ascot_fail(const ascot::Fault& fault) {
  if (block != kHost) stopper(fault);
  ascot::Host("HostFault", &fault);
  abort();
}

// A debugger can stop here when a finding ends a program.
__attribute__((noinline)) void ascot_finding() { asm volatile(""); }

void ascot_report_signals(int descriptor) {
  report = descriptor;
  void* frame;
  backtrace(&frame, 1);  // its first call loads a library, which a handler cannot do
  setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // so that a crash loses no line
  PrepareThread();
  struct sigaction action{};
  action.sa_sigaction = ReportSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPROF};
  for (int number : numbers) sigaction(number, &action, &earlier_actions[number]);
}

// Maps fresh zeros, or with `usable` false only addresses, at `address` or anywhere if that is
// null.
void* ascot_map(void* address, size_t bytes, bool usable) {
  const int flags = MAP_PRIVATE | MAP_ANON | MAP_NORESERVE | (address ? MAP_FIXED : 0);
  void* mapped = mmap(address, bytes, usable ? PROT_READ | PROT_WRITE : PROT_NONE, flags, -1, 0);
  return mapped == MAP_FAILED ? nullptr : mapped;
}

void ascot_set_heap(uintptr_t start, uintptr_t bytes, const Span* table) {
  spans = table, heap_start = start, heap_bytes = bytes;
}

#define ASCOT_ACCESS(size)                                                           \
  void __asan_load##size##_noabort(void* address) { CheckAccess(address, size, 0); } \
  void __asan_store##size##_noabort(void* address) { CheckAccess(address, size, 1); }
ASCOT_ACCESS(1)
ASCOT_ACCESS(2)
ASCOT_ACCESS(4)
ASCOT_ACCESS(8)
ASCOT_ACCESS(16)
void __asan_loadN_noabort(void* address, size_t size) { CheckAccess(address, size, false); }
void __asan_storeN_noabort(void* address, size_t size) { CheckAccess(address, size, true); }
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char*) {}
void __asan_after_dynamic_init() {}

// The linker sends the C library's copies here, and so do some compilers.
#define ASCOT_COPIES(prefix)                                       \
  void* prefix##memmove(void* to, const void* from, size_t size) { \
    CheckAccess(from, size, false);                                \
    CheckAccess(to, size, true);                                   \
    return memmove(to, from, size);                                \
  }                                                                \
  void* prefix##memcpy(void* to, const void* from, size_t size) {  \
    return prefix##memmove(to, from, size);                        \
  }                                                                \
  void* prefix##memset(void* to, int value, size_t size) {         \
    CheckAccess(to, size, true);                                   \
    return memset(to, value, size);                                \
  }
ASCOT_COPIES(__wrap_)
ASCOT_COPIES(__asan_)

void __ubsan_handle_divrem_overflow(Location* at, void*, void* divisor) {
  Fail(at, "invalid-argument",
       divisor ? "This divides the lowest integer by -1, which overflows."
               : "This divides an integer by zero.");
}
void __ubsan_handle_type_mismatch_v1(Location* at, void*) {
  // Host code may take `&vector[0]` of an empty vector. If it reads there, it crashes.
  if (block != kHost) Fail(at, "invalid-argument", "This uses a null pointer.");
}
void __ubsan_handle_out_of_bounds(Location* at, void*) {
  Fail(at, "out-of-bounds", "This index is outside its C array.");
}
void __ubsan_handle_missing_return(Location* at) {
  Fail(at, "invalid-argument", "This function ends without returning its value.");
}
void __ubsan_handle_load_invalid_value(Location*, uintptr_t value) {
  constexpr uint8_t kClangPattern = 0xAA, kGccPattern = 0xFE;
  const bool is_pattern = uint8_t(value) == kClangPattern || uint8_t(value) == kGccPattern;
  if (block != kHost && is_pattern) StopIf(ascot::Host("UnsetBool"));
}
// Other signed overflows wrap.
void __ubsan_handle_add_overflow(void*, void*, void*) {}
void __ubsan_handle_sub_overflow(void*, void*, void*) {}
void __ubsan_handle_mul_overflow(void*, void*, void*) {}
void __ubsan_handle_negate_overflow(void*, void*) {}

}  // extern "C"
