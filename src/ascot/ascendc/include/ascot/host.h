// Calls from host code to Python (ascendc/loader/host.py), by way of ascendc/loader/support.cc.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Makes a function visible to ctypes.
#define ASCOT_EXPORT extern "C" __attribute__((visibility("default")))

namespace ascot {

// A finding that C++ itself makes.
struct Fault {
  const char* file;
  uintptr_t line;
  const char *kind, *message, *fix;
};

using Stopper = void (*)(const Fault&);
// Only the file and the line of its fault are set.
using UbWatcher = void (*)(const Fault&, const void* pointer, size_t bytes, bool writes);

}  // namespace ascot

ASCOT_EXPORT int64_t ascot_host_call(const char* name, const int64_t* words);
// Sets the function that ends the kernel which this thread is about to run.
ASCOT_EXPORT void ascot_set_stopper(ascot::Stopper);
// Sets the function that checks that kernel's plain accesses through pointers into UB.
ASCOT_EXPORT void ascot_watch_ub(const void* ub, ascot::UbWatcher);
// Ends the kernel, or in host code the program.
ASCOT_EXPORT __attribute__((noreturn)) void ascot_fail(const ascot::Fault&);

namespace ascot {

template <class T>
int64_t HostWord(T value) {
  return (int64_t)value;
}
inline int64_t HostWord(double value) {
  int64_t bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return bits;
}
inline int64_t HostWord(float value) { return HostWord(double(value)); }

// Calls the Python function of this name, with integers, pointers and floats.
template <class... Args>
int64_t Host(const char* name, Args... args) {
  const int64_t words[] = {HostWord(args)..., 0};
  return ascot_host_call(name, words);
}

// `kernel<<<blocks, unused, stream>>>(...)` becomes a call of the kernel, and then of this.
template <class Unused = int>
void Launch(const char* file, int line, uint32_t blocks, Unused = {}, void* stream = nullptr) {
  Host("LaunchKernel", file, line, blocks, stream);
}

}  // namespace ascot
