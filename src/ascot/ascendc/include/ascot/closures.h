// What an entry point's body is wrapped in, in a whole program. See cann/program/rewrite.py.
#pragma once

#include "entry.h"

namespace ascot {

template <class T>
uintptr_t AddressIn(const T& argument) {
  if constexpr (std::is_pointer_v<T>) return reinterpret_cast<uintptr_t>(argument);
  return 0;
}

template <class Body>
void CallClosure(Body body) {
  body();
}

template <class Body>
bool RunClosure(const Block* block) {
  return RunEntry(CallClosure<Body>, block);
}

// On a core this runs the body. On the host it leaves a copy for the launch that follows.
template <class Body, class... Args>
void Kernel(const char* name, Body body, const char* names, const Args&... arguments) {
  if (running) return body();
  const uintptr_t addresses[] = {AddressIn(arguments)..., 0};
  Host("NoteKernelCall", name, RunClosure<Body>, &body, sizeof body, names, addresses);
}

}  // namespace ascot
