// Sends a kernel's calls to the machine, and through it to Python. native/machine/python/wire.cc
// reads the words that this file writes.
#pragma once

#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <type_traits>

#include "floats.h"
#include "machine_calls.h"

namespace AscendC {
class TPipe;
}

namespace ascot {

#define ASCOT_SITE ::ascot::Site site = ::ascot::Site()

// The compiler's checks are for users' code. In the headers' busiest functions they only cost time.
#define ASCOT_UNCHECKED __attribute__((no_sanitize("kernel-address", "undefined")))

// A tensor's element type. tensor_traits.h has the one case in which that is not T.
template <class T>
struct ElementOf {
  using type = T;
};

// Keeps a parameter out of template deduction, so that it converts to the element type.
template <class T>
using As = typename ElementOf<T>::type;

template <class T>
inline constexpr bool kIsFloat =
    std::is_floating_point_v<T> || std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>;

// NumPy's name for T, or null if T is not a number.
template <class T>
constexpr const char* DtypeName() {
  using U = std::remove_cv_t<As<T>>;
  if constexpr (std::is_integral_v<U>) {
    constexpr const char* kNames[2][4] = {{"uint8", "uint16", "uint32", "uint64"},
                                          {"int8", "int16", "int32", "int64"}};
    return kNames[std::is_signed_v<U>][__builtin_ctz(sizeof(U))];
  }
  if (std::is_same_v<U, int4b_t>) return "int4";
  if (std::is_same_v<U, half>) return "float16";
  if (std::is_same_v<U, bfloat16_t>) return "bfloat16";
  if (std::is_same_v<U, float>) return "float32";
  return std::is_same_v<U, double> ? "float64" : nullptr;
}

template <class T>
inline constexpr int64_t kBits = std::is_same_v<As<T>, int4b_t> ? 4 : 8 * sizeof(As<T>);

// The name under which tensors of T cross. Python refuses the empty one.
template <class T>
inline constexpr const char* kElementName = DtypeName<T>() ? DtypeName<T>() : "";

inline constexpr int64_t kLongestList = 64;

// A read that must happen before the next call, unless it turns out to be a write.
struct PendingRead {
  virtual void Read() = 0;
};

struct Core {
  Block block;
  AscendC::TPipe* pipe;
  PendingRead* pending;
  reg::Unit* registers;
  bool stopped;  // by a finding
  int64_t muted_calls;
  jmp_buf exit;
  int64_t results[4];
  int64_t words[64 * kMaxArguments];
};

inline thread_local Core* running = nullptr;

template <class T>
struct Dtype {};

template <class T>
struct List {
  const T* items;
  int64_t length;
};

// A TPipe or a TBufPool, which lives in Python.
struct Handle {
  int64_t id = 0;
};

// Each type that crosses has an overload of Put.
struct Writer {
  template <class... Words>
  ASCOT_UNCHECKED void Write(Words... words) {
    ((*end++ = (int64_t)words), ...);
  }

  template <class... Fields>
  void Record(const char* name, const Fields&... fields) {
    Write('r', name, sizeof...(fields));
    (Put(*this, fields), ...);
  }

  int64_t* end;
};

template <class T, std::enable_if_t<std::is_integral_v<T> || kIsFloat<T>, int> = 0>
void Put(Writer& out, T number) {
  if constexpr (kIsFloat<T>) {
    int64_t bits = 0;
    memcpy(&bits, &number, sizeof number);
    out.Write('f', DtypeName<T>(), bits);
  } else {
    out.Write(std::is_same_v<T, bool> ? 'b' : std::is_signed_v<T> ? 'i' : 'u', number);
  }
}

template <class T>
void Put(Writer& out, Dtype<T>) {
  out.Write('d', kElementName<T>);
}

template <class T>
void Put(Writer& out, List<T> list) {
  // No call takes a list this long, so the one that gets it still refuses it.
  if (list.length > kLongestList) list.length = kLongestList;
  out.Write('l', list.length);
  for (int64_t i = 0; i < list.length; ++i) Put(out, list.items[i]);
}

template <class T>
struct Complex;

// Such a scalar comes with a tensor of its type, which Python refuses by name.
template <class T>
void Put(Writer& out, const Complex<T>&) {
  out.Write('n');
}

inline void Put(Writer& out, const char* text) { out.Write('s', text); }
inline void Put(Writer& out, Handle handle) { out.Write('h', handle.id); }
inline void Put(Writer& out, decltype(nullptr)) { out.Write('n'); }

inline void SettlePendingRead() {
  if (running->pending) running->pending->Read();
}

// Thrown after a finding, and caught in Run.
struct Stop {};

// Leaves a stopped kernel that cannot be unwound any further.
[[noreturn]] inline void Escape() {
  if (!running) __builtin_trap();  // host code
  _longjmp(running->exit, 1);
}

inline constexpr int64_t kNothing[4] = {};
inline constexpr int64_t kMaxMutedCalls = 100000;  // a destructor may loop on a call's result

// Returns the running core if it may make a call. A global's constructor runs while the library
// loads, and after a finding only destructors run.
ASCOT_UNCHECKED inline Core* Ready() {
  Core* const core = running;
  if (!core) return nullptr;
  if (core->pending) core->pending->Read();
  if (!core->stopped) return core;
  if (++core->muted_calls > kMaxMutedCalls) Escape();
  return nullptr;
}

[[noreturn]] inline void Halt() {
  running->stopped = true;
  throw Stop();
}

[[noreturn]] inline void Abandon() {
  running->stopped = true;
  Escape();
}

// Makes one of the machine's own calls.
#define ASCOT_MACHINE(call, ...)                                                  \
  if (::ascot::Core* const core = ::ascot::Ready()) {                             \
    if (!core->block.calls->call(core->block.core, __VA_ARGS__)) ::ascot::Halt(); \
  }

// Calls Python, and returns the words of the result.
template <class... Args>
ASCOT_UNCHECKED const int64_t* Call(Site site, const char* name, const Args&... args) {
  static_assert(sizeof...(args) <= kMaxArguments, "a call has at most 48 arguments");
  Core* const core = Ready();
  if (!core) return kNothing;
  Writer out{core->words};
  out.Write(name, site.file, site.line);
  (Put(out, args), ...);
  const Block& block = core->block;
  if (!block.calls->call_python(block.core, core->words, out.end - core->words, core->results))
    Halt();
  return core->results;
}

[[noreturn]] inline void Fail(Site site, const char* kind, const char* message,
                              const char* fix = "") {
  Call(site, "Fail", kind, message, fix);
  Escape();
}

[[noreturn]] inline void NotModelled(Site site, const char* what) {
  Call(site, "NotModelled", what);
  Escape();
}

// For divisions inside these headers, which the compiler's own check would report here.
constexpr void RequireDivisor(bool is_not_zero, Site site) {
  if (!is_not_zero) Fail(site, "invalid-argument", "This divides an integer by zero.");
}

}  // namespace ascot
