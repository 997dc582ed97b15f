#include "kernel_operator.h"
#include "scaled_add_tiling_data.h"
#include "scaled_add_tiling_key.h"

using namespace AscendC;

using T = DTYPE_X1;
using InQueue = TQue<TPosition::VECIN, 2>;

__aicore__ inline LocalTensor<T> Load(InQueue& queue, const GlobalTensor<T>& source,
                                      const DataCopyExtParams& extent) {
  LocalTensor<T> tile = queue.AllocTensor<T>();
  DataCopyPad(tile, source, extent, DataCopyPadExtParams<T>{false, 0, 0, 0});
  queue.EnQue(tile);
  return queue.DeQue<T>();
}

template <bool kScales>
__global__ __aicore__ void scaled_add(GM_ADDR x1, GM_ADDR x2, GM_ADDR y, GM_ADDR workspace,
                                      GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ScaledAddTilingData);
  GET_TILING_DATA(data, tiling);
  GlobalTensor<T> x1Gm, x2Gm, yGm;
  x1Gm.SetGlobalBuffer((__gm__ T*)x1, data.total);
  x2Gm.SetGlobalBuffer((__gm__ T*)x2, data.total);
  yGm.SetGlobalBuffer((__gm__ T*)y, data.total);

  TPipe pipe;
  InQueue x1Queue, x2Queue;
  TQue<TPosition::VECOUT, 2> yQueue;
  pipe.InitBuffer(x1Queue, 2, data.tile * sizeof(T));
  pipe.InitBuffer(x2Queue, 2, data.tile * sizeof(T));
  pipe.InitBuffer(yQueue, 2, data.tile * sizeof(T));

  const int64_t first = GetBlockIdx() * data.share;
  const int64_t end = first + data.share < data.total ? first + data.share : data.total;
  for (int64_t start = first; start < end; start += data.tile) {
    const uint32_t count = end - start < data.tile ? end - start : data.tile;
    const DataCopyExtParams extent{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    LocalTensor<T> a = Load(x1Queue, x1Gm[start], extent);
    LocalTensor<T> b = Load(x2Queue, x2Gm[start], extent);
    LocalTensor<T> sum = yQueue.AllocTensor<T>();
    if constexpr (kScales) {
      Muls(b, b, static_cast<T>(data.alpha), count);
      PipeBarrier<PIPE_V>();
    }
    Add(sum, a, b, count);
    x1Queue.FreeTensor(a);
    x2Queue.FreeTensor(b);
    yQueue.EnQue(sum);
    sum = yQueue.DeQue<T>();
#ifdef BUG
    DataCopy(yGm[start], sum, data.tile);  // The last tile is shorter than this.
#else
    DataCopyPad(yGm[start], sum, extent);
#endif
    yQueue.FreeTensor(sum);
  }
}
