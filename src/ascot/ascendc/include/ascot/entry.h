// How Python learns an entry point's parameters and runs it, and the compiler's own checks.
#pragma once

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

// Runs one block, and says whether it reached its end.
template <class... Args>
bool Run(void (*kernel)(Args...), const Block* block) {
  Core core{block->frame, block->call, block->access};
  running = &core;
  block_idx = block->index;
  block_num = block->count;
  if (_setjmp(core.exit)) {
    running = nullptr;
    return false;
  }
  Apply(kernel, block->arguments, std::index_sequence_for<Args...>());
  running = nullptr;
  return true;
}

// What -fsanitize passes to a handler starts with this.
struct Location {
  const char* file;
  uint32_t line;
};

}  // namespace ascot

// Scalar faults that would crash the process become findings, with no sanitizer library.
#define ASCOT_ON_FAULT(handler, parameters, kind, message)                           \
  extern "C" __attribute__((used)) inline void __ubsan_handle_##handler parameters { \
    const auto* location = static_cast<const ascot::Location*>(data);                \
    ascot::Fail(ascot::Site(location->file, location->line), kind, message);         \
  }
ASCOT_ON_FAULT(divrem_overflow, (void* data, void*, void*), "invalid-argument",
               "This divides an integer by zero.")
ASCOT_ON_FAULT(type_mismatch_v1, (void* data, void*), "invalid-argument",
               "This uses a null pointer.")
ASCOT_ON_FAULT(out_of_bounds, (void* data, void*), "out-of-bounds",
               "This index is outside its C array.")
ASCOT_ON_FAULT(missing_return, (void* data), "invalid-argument",
               "This function ends without returning its value.")
#undef ASCOT_ON_FAULT
