// z = x + y, with a planted race. examples/find_race.py runs it, and then its fix.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t TILE = 256;

class KernelAdd {
 public:
  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total) {
    length = total / GetBlockNum();
    const uint32_t start = length * GetBlockIdx();
    xGm.SetGlobalBuffer((__gm__ half*)x + start, length);
    yGm.SetGlobalBuffer((__gm__ half*)y + start, length);
    zGm.SetGlobalBuffer((__gm__ half*)z + start, length);
    pipe.InitBuffer(xQueue, 2, TILE * sizeof(half));
    pipe.InitBuffer(yQueue, 2, TILE * sizeof(half));
    pipe.InitBuffer(zQueue, 2, TILE * sizeof(half));
  }

  __aicore__ inline void Process() {
    for (uint32_t offset = 0; offset < length; offset += TILE) {
      CopyIn(offset);
      Compute();
      CopyOut(offset);
    }
  }

 private:
  __aicore__ inline void CopyIn(uint32_t offset) {
    LocalTensor<half> x = xQueue.AllocTensor<half>();
    LocalTensor<half> y = yQueue.AllocTensor<half>();
    DataCopy(x, xGm[offset], TILE);
    DataCopy(y, yGm[offset], TILE);
    xQueue.EnQue(x);
    yQueue.EnQue(y);
  }

  __aicore__ inline void Compute() {
    LocalTensor<half> x = xQueue.DeQue<half>();
    LocalTensor<half> y = yQueue.DeQue<half>();
    LocalTensor<half> z = zQueue.AllocTensor<half>();
    Add(z, x, y, TILE);
    zQueue.EnQue(z);
    xQueue.FreeTensor(x);
    yQueue.FreeTensor(y);
  }

  __aicore__ inline void CopyOut(uint32_t offset) {
    LocalTensor<half> z = zQueue.DeQue<half>();
    DataCopy(zGm[offset], z, TILE);
    zQueue.FreeTensor(z);
  }

  TPipe pipe;
  TQue<TPosition::VECIN, 1> xQueue, yQueue;
#ifdef FIXED
  TQue<TPosition::VECOUT, 1> zQueue;
#else
  TQue<TPosition::VECIN, 1> zQueue;  // the fault: an input queue does not make a copy wait for Add
#endif
  GlobalTensor<half> xGm, yGm, zGm;
  uint32_t length;
};

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t total) {
  KernelAdd op;
  op.Init(x, y, z, total);
  op.Process();
}
