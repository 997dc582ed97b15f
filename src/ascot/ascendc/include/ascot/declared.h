// What the generated headers build on.
#pragma once

#include "bridge.h"

#define ASCOT_RECORD(Name, ...) \
  friend void Put(::ascot::Writer& out, const Name& p) { out.Record(#Name, __VA_ARGS__); }

namespace ascot {

// The default of a template parameter that is a reference.
template <class T>
inline constexpr T kDefault{};

// A call's result, from the low bytes of a word.
template <class T>
T Result(int64_t word) {
  T value;
  memcpy(&value, &word, sizeof value);
  return value;
}

}  // namespace ascot
