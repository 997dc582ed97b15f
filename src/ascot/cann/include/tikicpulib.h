// The interface of CANN's CPU twin, which kernel unit tests use.
#pragma once

// Tests rely on these, which the twin's own headers include.
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include "ascot/closures.h"
#include "kernel_operator.h"

// The kernel's own declaration says whether it needs the cube, so the mode changes nothing.
enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;
inline void SetKernelMode(KernelMode) {}

// Both the host and kernels can use this memory.
inline void* GmAlloc(size_t size) { return reinterpret_cast<void*>(ascot::Host(__func__, size)); }
inline void GmFree(void* pointer) { ascot::Host(__func__, pointer); }

}  // namespace AscendC

namespace testing {
class Test;
}

namespace ascot {

template <class T, class = void>
inline constexpr bool kIsComplete = false;
template <class T>
inline constexpr bool kIsComplete<T, std::void_t<decltype(sizeof(T))>> = true;

// Under gtest a finding fails only its own test, by an exception. Elsewhere it ends the program.
template <bool in_test>
void RunKernel(const char* file, int line, uint32_t blocks) {
  if (Host("RunKernel", file, line, blocks, in_test)) {
    throw std::runtime_error("ascot stopped the kernel at the finding above");
  }
}

}  // namespace ascot

#define ICPU_SET_TILING_KEY(key) ::ascot::Host("SetTilingKey", uint64_t(key))

// `kernel` is an entry point, or anything that calls one.
#define ICPU_RUN_KF(kernel, blocks, ...) \
  ((kernel)(__VA_ARGS__),                \
   ::ascot::RunKernel<::ascot::kIsComplete<::testing::Test>>(__FILE__, __LINE__, blocks))
