// The kernel. Each core takes its share a tile at a time: copy in, compute, copy out.
// As in CANN, the build defines DTYPE_<TENSOR> and the tiling struct, which comes from tiling.py.
#include "kernel_operator.h"

using namespace AscendC;

class KernelDoubled {
 public:
  __aicore__ inline void Init(GM_ADDR xAddr, GM_ADDR outAddr, const ElementwiseTilingData& split) {
    tile = split.tileDataNum;
    first = CoreStart(split, GetBlockIdx());
    end = CoreStart(split, GetBlockIdx() + 1);
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)xAddr, split.totalDataNum);
    pipe.InitBuffer(xQueue, 2, tile * sizeof(DTYPE_X));
    outGm.SetGlobalBuffer((__gm__ DTYPE_OUT*)outAddr, split.totalDataNum);
    pipe.InitBuffer(outQueue, 2, tile * sizeof(DTYPE_OUT));
  }

  __aicore__ inline void Process() {
    for (uint64_t start = first; start < end; start += tile) {
      const uint32_t count = end - start < tile ? end - start : tile;
      CopyIn(xQueue, xGm[start], count);
      Compute(count);
      CopyOut(outGm[start], outQueue, count);
    }
  }

 private:
  using InputQueue = TQue<TPosition::VECIN, 1>;
  using OutputQueue = TQue<TPosition::VECOUT, 1>;

  // This is a stand-in: out = x + x.
  __aicore__ inline void Compute(uint32_t count) {
    auto xTile = xQueue.DeQue<DTYPE_X>();
    auto outTile = outQueue.AllocTensor<DTYPE_OUT>();
    Add(outTile, xTile, xTile, count);
    outQueue.EnQue(outTile);
    xQueue.FreeTensor(xTile);
  }

  // The first tailBlockNum cores take one block more than the others.
  __aicore__ inline uint64_t CoreStart(const ElementwiseTilingData& split, uint64_t core) {
    const uint64_t big = core < split.tailBlockNum ? core : split.tailBlockNum;
    const uint64_t start = big * split.bigCoreDataNum + (core - big) * split.smallCoreDataNum;
    return start < split.totalDataNum ? start : split.totalDataNum;
  }

  // DataCopyPad moves any number of bytes. DataCopy would drop a tail of less than a block.
  template <typename T>
  __aicore__ inline void CopyIn(InputQueue& queue, GlobalTensor<T> source, uint32_t count) {
    LocalTensor<T> local = queue.AllocTensor<T>();
    const DataCopyExtParams params{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(local, source, params, DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(local);
  }

  template <typename T>
  __aicore__ inline void CopyOut(GlobalTensor<T> target, OutputQueue& queue, uint32_t count) {
    LocalTensor<T> local = queue.DeQue<T>();
    const DataCopyExtParams params{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(target, local, params);
    queue.FreeTensor(local);
  }

  TPipe pipe;
  GlobalTensor<DTYPE_X> xGm;
  InputQueue xQueue;
  GlobalTensor<DTYPE_OUT> outGm;
  OutputQueue outQueue;
  uint64_t tile, first, end;
};

extern "C" __global__ __aicore__ void doubled(
    GM_ADDR xAddr, GM_ADDR outAddr, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  KernelDoubled op;
  op.Init(xAddr, outAddr, data);
  op.Process();
}
