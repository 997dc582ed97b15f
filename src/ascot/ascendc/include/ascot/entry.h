// How Python learns an entry point's parameters and runs it, and the compiler's own checks.
#pragma once

#include <cxxabi.h>

#include <exception>
#include <utility>

#include "system.h"

// Makes a function visible to ctypes.
#define ASCOT_EXPORT extern "C" __attribute__((visibility("default")))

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

struct Block {
  Frame* frame;
  void (*call)();
  void (*access)();
  const void* const* arguments;
  int64_t index, count;
};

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
  Core core{block->frame, block->call, block->access};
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

#ifdef __clang__
struct CompiledByClang;  // tells compiler.py which flags to use
#endif

// What -fsanitize passes to a handler starts with this.
struct Location {
  const char* file;
  uint32_t line;
};

// Compilers assume that their checks never throw, so these findings cannot unwind.
[[noreturn]] inline void Fault(const void* data, const char* kind, const char* message) {
  const auto* location = static_cast<const Location*>(data);
  try {
    Fail(Site(location->file, location->line), kind, message);
  } catch (Stop) {
  }
  Escape();
}

}  // namespace ascot

// Scalar faults that would crash the process become findings, with no sanitizer library.
#define ASCOT_HANDLER(name) extern "C" __attribute__((used)) inline void __ubsan_handle_##name
ASCOT_HANDLER(divrem_overflow)(void* data, void*, void* divisor) {
  ascot::Fault(data, "invalid-argument",
               divisor ? "This divides the lowest integer by -1, which overflows."
                       : "This divides an integer by zero.");
}
ASCOT_HANDLER(type_mismatch_v1)(void* data, void*) {
  ascot::Fault(data, "invalid-argument", "This uses a null pointer.");
}
ASCOT_HANDLER(out_of_bounds)(void* data, void*) {
  ascot::Fault(data, "out-of-bounds", "This index is outside its C array.");
}
ASCOT_HANDLER(missing_return)(void* data) {
  ascot::Fault(data, "invalid-argument", "This function ends without returning its value.");
}
// Other signed overflows wrap.
ASCOT_HANDLER(add_overflow)(void*, void*, void*) {}
ASCOT_HANDLER(sub_overflow)(void*, void*, void*) {}
ASCOT_HANDLER(mul_overflow)(void*, void*, void*) {}
ASCOT_HANDLER(negate_overflow)(void*, void*) {}
#undef ASCOT_HANDLER
