// The interface of CANN's CPU twin, which kernel unit tests use.
#pragma once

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

#define ICPU_SET_TILING_KEY(key) ::ascot::Host("SetTilingKey", uint64_t(key))

// `kernel` is an entry point, or anything that calls one.
#define ICPU_RUN_KF(kernel, blocks, ...) \
  ((kernel)(__VA_ARGS__), ::ascot::Host("RunKernel", __FILE__, __LINE__, uint32_t(blocks)))
