// The twins of the Python kernels in ascendc.py.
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

extern "C" __global__ __aicore__ void add_by_scalars(GM_ADDR x, GM_ADDR y, GM_ADDR z, int64_t n) {
  auto xGm = Global(x), yGm = Global(y), zGm = Global(z);
  const int64_t share = n / GetBlockNum(), first = share * GetBlockIdx();
  for (int64_t i = first; i < first + share; ++i)
    zGm.SetValue(i, xGm.GetValue(i) + yGm.GetValue(i));
}
