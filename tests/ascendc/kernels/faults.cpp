// Kernels that would take their process down. A comment names each line that a test looks for.
#include <cstdlib>

#include "kernel_operator.h"

__global__ __aicore__ void store(__gm__ float* out, int64_t index) {
  out[index] = 1;  // store
}

__global__ __aicore__ void copy(__gm__ float* out, __gm__ float* in, int64_t count) {
  memcpy(out, in, count * sizeof(float));  // copy
}

__aicore__ int Deeper(int depth) { return Deeper(depth + 1) + 1; }  // recursion

// The last block runs on after a barrier, where it is not on the launching thread.
__global__ __aicore__ void recurse() {
  AscendC::SyncAll();
  if (AscendC::GetBlockIdx() == 1) Deeper(0);
}

__global__ __aicore__ void spin() {
  AscendC::SyncAll();
  if (AscendC::GetBlockIdx() == 0) return;
  // clang-format off
  for (uint8_t i = 0; i < 256; ++i) {}  // spin
  // clang-format on
}

__global__ __aicore__ void leave() { exit(3); }

class Forgetful {
 public:
  __aicore__ Forgetful() {}
  __aicore__ int Size() const { return is_tail_ ? 1 : 2; }  // unset

 private:
  bool is_tail_;
};

__global__ __aicore__ void unset(__gm__ float* out) {
  Forgetful kernel;
  *out = kernel.Size();
}
