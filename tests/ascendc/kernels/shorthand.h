// Shorthand for small test kernels.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;

#define KERNEL extern "C" __global__ __aicore__ void

template <class T = float>
__aicore__ inline GlobalTensor<T> Gm(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)address);
  return tensor;
}

template <class T = float>
__aicore__ inline LocalTensor<T> Ub(uint32_t size, uint32_t address = 0) {
  return LocalTensor<T>(TPosition::VECCALC, address, size);
}

template <class T = float>
__aicore__ inline LocalTensor<T> Filled(uint32_t size, uint32_t address = 0) {
  LocalTensor<T> tensor = Ub<T>(size, address);
  Duplicate(tensor, static_cast<T>(1), size);
  PipeBarrier<PIPE_ALL>();
  return tensor;
}

template <HardEvent event>
__aicore__ inline void Order() {
  SetFlag<event>(EVENT_ID0);
  WaitFlag<event>(EVENT_ID0);
}
