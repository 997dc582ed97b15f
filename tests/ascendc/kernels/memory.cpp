// The memory calls whose C++ is more than a message to Python.
#include "kernel_operator.h"

using namespace AscendC;

#define KERNEL(name) extern "C" __global__ __aicore__ void name(GM_ADDR x, GM_ADDR y)

template <class T = int32_t>
__aicore__ inline GlobalTensor<T> Gm(GM_ADDR pointer) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)pointer);
  return tensor;
}

template <class T = int32_t>
__aicore__ inline LocalTensor<T> Ub(uint32_t size, uint32_t address = 0) {
  return LocalTensor<T>(TPosition::VECCALC, address, size);
}

template <class T>
__aicore__ inline void Store(GM_ADDR y, LocalTensor<T> tile, uint32_t count) {
  PipeBarrier<PIPE_ALL>();
  DataCopyPad(Gm<T>(y), tile, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
}

KERNEL(pad_with_bits) {
  auto tile = Ub<half>(32);
  DataCopyPad(tile, Gm<half>(x), DataCopyParams(1, 8, 0, 0),
              DataCopyPadParams(true, 0, 12, 0x3C00));
  DataCopyPad(tile[16], Gm<half>(x), {1, 8, 0, 0, 0}, DataCopyPadExtParams<half>(true, 0, 12, 3));
  Store(y, tile, 32);
}

KERNEL(pad_from_the_register) {
  SetPadValue<int32_t>(-7);
  DataCopyPad(Ub(8), Gm(x), {1, 8, 0, 0, 0}, {false, 1, 0, 0});
  Store(y, Ub(8), 8);
}

KERNEL(compact_rows) {
  DataCopyPad<int32_t, PaddingMode::Compact>(Ub(16), Gm(x), {3, 12, 8, 0, 0}, {false, 0, 0, 0});
  Store(y, Ub(16), 9);
}

KERNEL(compact_rows_in_a_loop) {
  SetLoopModePara({2, 1, 64, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
  DataCopyPad<int32_t, PaddingMode::Compact>(Ub(16), Gm(x), {2, 12, 8, 0, 0}, {true, 0, 0, -1});
  ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
  Store(y, Ub(16), 16);
}

KERNEL(transposed_and_padded) {
  NdDmaParams<int32_t, 2> params{{{4, 1}, {1, 6}, {3, 4}, {1, 0}, {2, 1}}, -1};
  DataCopy<int32_t, 2>(Ub(32), Gm(x), params);
  Store(y, Ub(32), 30);
}

KERNEL(edges_repeated) {
  static constexpr NdDmaConfig kNearest{true, 1, 1};
  MultiCopyParams<int32_t, 2> params{{{1, 4}, {1, 6}, {4, 3}}, 0};
  DataCopy<int32_t, 2, kNearest>(Ub(32), Gm(x), params);
  Store(y, Ub(32), 30);
}

KERNEL(slice_by_shape_info) {
  const uint32_t gmShape[] = {10, 3}, ubShape[] = {8, 2};
  auto source = Gm(x);
  auto tile = Ub(16);
  source.SetShapeInfo(ShapeInfo(2, gmShape));
  tile.SetShapeInfo(ShapeInfo(2, ubShape));
  SliceInfo from[] = {{1, 8, 0, 1}, {1, 2, 0, 1}}, to[] = {{0, 7, 0, 1}, {0, 1, 0, 1}};
  DataCopy(tile, source, to, from, 2);
  Store(y, tile, GetShapeSize(tile.GetShapeInfo()));
}

KERNEL(atomic_sum) {
  TPipe pipe;
  if (GetBlockIdx() == 0) Fill(Gm(y), 8, 100);
  SyncAll();
  DataCopy(Ub(8), Gm(x)[8 * GetBlockIdx()], 8);
  SetAtomicAdd<int32_t>();
  Store(y, Ub(8), 8);
  SetAtomicNone();
}

KERNEL(wait_for_the_last_core) {
  auto flag = Gm(y)[16];
  if (GetBlockIdx() == GetBlockNum() - 1) {
    DataCopy(Ub(8), Gm(x), 8);
    Store(y, Ub(8), 8);
    PipeBarrier<PIPE_ALL>();
    flag.SetValue(0, 1);
  }
  do {
    DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flag);
  } while (!flag.GetValue(0));
  ASSERT(Gm(y).GetValue(7) == 7);
}

// This pool leaves a block free before each of its buffers.
struct GappedPool {
  template <class Queue>
  __aicore__ void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
    const uint32_t start = GetCurAddr() + 32;
    queue.InitStartBufHandle(GetBufHandle(0), count, bytes);
    for (uint32_t i = 0; i < count; ++i) {
      queue.InitBufHandle(this, i, GetBufHandle(i), start + i * bytes, bytes);
    }
    SetCurAddr(start + count * bytes);
  }
  EXTERN_IMPL_BUFPOOL(GappedPool, TPosition::VECCALC, 4);
};

KERNEL(addresses_in_pools) {
  TPipe pipe;
  TBufPool<TPosition::VECCALC> outer;
  GappedPool inner;
  TQue<TPosition::VECIN, 0> queue;
  TBuf<> first, last;
  pipe.InitBufPool(outer, 512);
  outer.InitBuffer(first, 40);
  outer.InitBufPool(inner, 256);
  inner.InitBuffer(queue, 2, 64);
  inner.InitBuffer(last, 1, 32);
  LocalTensor<float> a, b, stack;
  queue.AllocTensor(a);
  queue.AllocTensor(b);
  PopStackBuffer<float, TPosition::LCM>(stack);
  int i = 0;
  for (const auto& each : {first.Get<float>(), a, b, last.Get<float>(), stack}) {
    Gm(y).SetValue(i++, each.GetPhyAddr());
  }
  queue.FreeTensor(a);
  queue.FreeTensor(b);
}

extern "C" __global__ __aicore__ void read_a_list(GM_ADDR list, GM_ADDR, GM_ADDR y,
                                                  uint32_t index) {
  ListTensorDesc tensors(list);
  TensorDesc<int32_t> tensor;
  uint64_t sizes[2];
  tensor.SetShapeAddr(sizes);
  tensors.GetDesc(tensor, index);
  int i = 0;
  for (int64_t each :
       {uint64_t{tensors.GetSize()}, tensor.GetDim(), tensor.GetShape(0), tensor.GetShape(1)}) {
    Gm(y).SetValue(i++, each);
  }
  Gm(y).SetValue(i, tensor.GetDataObj().GetValue(0));
}

KERNEL(spill_and_fetch) {
  TPipe pipe;
  pipe.InitSpmBuffer(Gm(y)[16], 64);
  DataCopy(Ub(8), Gm(x), 8);
  pipe.WriteSpmBuffer(Ub(8), 8, 8);
  Duplicate(Ub(8), 0, 8);
  pipe.ReadSpmBuffer(Ub(8), {1, 1, 0, 0}, 8);
  DataCopy(Gm(y), Ub(8), 8);
}

KERNEL(store_config) {
  uint16_t type, op;
  SetStoreAtomicConfig<AtomicDtype::ATOMIC_F16, AtomicOp::ATOMIC_SUM>();
  GetStoreAtomicConfig(type, op);
  Gm(y).SetValue(0, type);
  Gm(y).SetValue(1, op);
}

KERNEL(save_a_tensor) {
  DataCopy(Ub(8, 64), Gm(x), 8);
  Gm(y).SetValue(0, Ub(8, 64).ToFile("tile.bin"));
  Gm(y).SetValue(1, Ub(8, 64).ToFile("no/such/folder"));
}

KERNEL(tensors_of_a_trait) {
  GlobalTensor<TensorTrait<int32_t>> in, out;
  in.SetGlobalBuffer((__gm__ int32_t*)x);
  out.SetGlobalBuffer((__gm__ int32_t*)y);
  auto tile = Ub<TensorTrait<int32_t>>(8);
  DataCopy(tile, in[8], 8);
  Adds(tile, tile, tile.GetValue(1), 8);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, tile, 8);
}

// The two worked examples of Huawei's page.
KERNEL(indices_of_coordinates) {
  const auto flat = MakeLayout(MakeShape(3, 4, 5), MakeStride(20, 5, 1));
  const auto nested = MakeLayout(MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                                 MakeStride(MakeStride(3, 6), MakeStride(1, 24)));
  Gm(y).SetValue(0, Crd2Idx(MakeCoord(1, 2, 3), flat));
  Gm(y).SetValue(1, Crd2Idx(MakeCoord(11, 12), nested));
}
