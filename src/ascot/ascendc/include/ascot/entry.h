// How Python learns an entry point's parameters and runs it.
#pragma once

#include <cxxabi.h>

#include <exception>
#include <utility>

#include "host.h"
#include "system.h"

namespace ascot {

struct Parameter {
  const char* kind;   // "pointer", "bool", "number" or "struct"; null after the last
  const char* dtype;  // of the number, or of what the pointer points to
  int64_t size;       // likewise
};

template <class T>
constexpr Parameter Describe() {
  if constexpr (std::is_void_v<T>) {
    return {"number", "uint8", 1};
  } else if constexpr (std::is_pointer_v<T>) {
    constexpr Parameter target = Describe<std::remove_cv_t<std::remove_pointer_t<T>>>();
    return {"pointer", target.dtype, target.size};
  } else if constexpr (std::is_enum_v<T>) {
    return Describe<std::underlying_type_t<T>>();
  } else {
    const char* kind = std::is_same_v<T, bool> ? "bool" : DtypeName<T>() ? "number" : "struct";
    return {kind, DtypeName<T>(), sizeof(T)};
  }
}

template <class... Args>
const Parameter* ParametersOf(void (*)(Args...)) {
  static constexpr Parameter kParameters[] = {Describe<std::decay_t<Args>>()..., {}};
  return kParameters;
}

template <class T>
T CopyOf(const void* value) {
  alignas(T) char bytes[sizeof(T)];
  return *static_cast<T*>(memcpy(bytes, value, sizeof(T)));
}

template <class... Args, size_t... i>
void Apply(void (*kernel)(Args...), const void* const* values, std::index_sequence<i...>) {
  [kernel](auto... copies) { kernel(copies...); }(CopyOf<std::decay_t<Args>>(values[i])...);
}

// Stop cannot leave a destructor or a noexcept function: C++ calls std::terminate instead.
// Any other reason to terminate goes on to the handler that was there before.
inline void CatchTerminate() {
  static const std::terminate_handler previous = std::set_terminate([] {
    if (running && running->stopped) {
      abi::__cxa_end_catch();
      Escape();
    }
    previous();
  });
}

// Runs one block, and says whether it reached its end.
template <class... Args>
bool Run(void (*kernel)(Args...), const Block* block) {
  CatchTerminate();
  Core core{*block};
  running = &core;
  block_idx = block->index;
  block_num = block->count;
  if (!_setjmp(core.exit)) {
    try {
      Apply(kernel, block->arguments, std::index_sequence_for<Args...>());
    } catch (Stop) {
    }
  }
  return !std::exchange(running, nullptr)->stopped;
}

// Compilers assume that their checks never throw, so these findings cannot unwind.
[[noreturn]] inline void StopWith(const Fault& fault) {
  try {
    Fail(Site(fault.file, fault.line), fault.kind, fault.message, fault.fix);
  } catch (Stop) {
  }
  Escape();
}

inline void AccessUb(const Fault& line, const void* pointer, size_t bytes, bool writes) {
  if (Core* const core = Ready()) {
    const Site site(line.file, line.line);
    core->block.calls->access_ub(core->block.core, site, pointer, bytes, writes, Abandon);
  }
}

// Runs one block, with the compiler's checks able to stop it.
template <class... Args>
bool RunEntry(void (*kernel)(Args...), const Block* block) {
  ascot_set_stopper(StopWith);
  ascot_watch_ub(block->ub, AccessUb);
  return Run(kernel, block);
}

}  // namespace ascot
