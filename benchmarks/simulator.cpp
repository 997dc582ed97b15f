// The C++ kernels of simulator.py.
#include "kernel_operator.h"

using namespace AscendC;

__aicore__ inline GlobalTensor<float> Global(GM_ADDR pointer) {
  GlobalTensor<float> tensor;
  tensor.SetGlobalBuffer((__gm__ float*)pointer);
  return tensor;
}

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, int64_t n,
                                          uint32_t tile) {
  auto xGm = Global(x), yGm = Global(y), zGm = Global(z);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> xs, ys;
  TQue<TPosition::VECOUT, 1> zs;
  pipe.InitBuffer(xs, 2, tile * 4);
  pipe.InitBuffer(ys, 2, tile * 4);
  pipe.InitBuffer(zs, 2, tile * 4);
  const int64_t share = n / GetBlockNum(), first = share * GetBlockIdx();
  for (int64_t start = first; start < first + share; start += tile) {
    auto a = xs.AllocTensor<float>(), b = ys.AllocTensor<float>();
    DataCopy(a, xGm[start], tile);
    DataCopy(b, yGm[start], tile);
    xs.EnQue(a);
    ys.EnQue(b);
    a = xs.DeQue<float>();
    b = ys.DeQue<float>();
    auto c = zs.AllocTensor<float>();
    Add(c, a, b, tile);
    zs.EnQue(c);
    xs.FreeTensor(a);
    ys.FreeTensor(b);
    c = zs.DeQue<float>();
    DataCopy(zGm[start], c, tile);
    zs.FreeTensor(c);
  }
}

// An odd stride visits every element of a tensor whose size is a power of two.
template <class Tensor>
__aicore__ inline void WriteThenRead(Tensor tensor, uint32_t size, uint32_t count,
                                     uint32_t stride) {
  for (uint32_t i = 0; i < count; ++i) tensor.SetValue(i * stride % size, 1.0f);
  for (uint32_t i = 0; i < count; ++i) tensor.GetValue(i * stride % size);
}

extern "C" __global__ __aicore__ void scalars(GM_ADDR x, uint32_t size, uint32_t count,
                                              uint32_t stride, bool inUb) {
  if (!inUb) return WriteThenRead(Global(x), size, count, stride);
  WriteThenRead(LocalTensor<float>(TPosition::VECCALC, 0, size), size, count, stride);
}
