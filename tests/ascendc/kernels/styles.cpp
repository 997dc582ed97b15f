// Whole kernels, in the styles that people write for CANN.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "acl/acl.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"

ASCENDC_TPL_ARGS_DECL(Scale, ASCENDC_TPL_UINT_DECL(buffers, 2, ASCENDC_TPL_UI_LIST, 1, 2), );
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(buffers, ASCENDC_TPL_UI_LIST, 1, 2)), );

struct ScaleTiling {
  uint32_t total;
  uint16_t tile;
  float factor;
};

namespace scaling {

using namespace AscendC;

// A template class, with the TPipe outside it and a ragged tail.
template <typename T, int32_t buffers>
class Scale {
 public:
  __aicore__ inline Scale() {}

  __aicore__ inline void Init(GM_ADDR x, GM_ADDR y, const ScaleTiling* __restrict tiling,
                              TPipe* pipe) {
    this->tiling = tiling;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    pipe->InitBuffer(inputs, buffers, tiling->tile * sizeof(T));
    pipe->InitBuffer(outputs, buffers, tiling->tile * sizeof(T));
    pipe->InitBuffer(wide, tiling->tile * sizeof(float));
  }

  __aicore__ inline void Process() {
    const uint32_t step = GetBlockNum() * tiling->tile;
    for (uint32_t start = GetBlockIdx() * tiling->tile; start < tiling->total; start += step) {
      const uint32_t count = min(tiling->total - start, tiling->tile);
      CopyIn(start, count);
      Compute(count);
      CopyOut(start, count);
    }
  }

 private:
  __aicore__ inline void CopyIn(uint32_t start, uint32_t count) {
    LocalTensor<T> x = inputs.template AllocTensor<T>();
    DataCopyExtParams params{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(x, xGm[start], params, DataCopyPadExtParams<T>{false, 0, 0, 0});
    inputs.EnQue(x);
  }

  __aicore__ inline void Compute(uint32_t count) {
    LocalTensor<T> x = inputs.template DeQue<T>();
    LocalTensor<T> y = outputs.template AllocTensor<T>();
    if constexpr (IsSameType<T, bfloat16_t>::value) {
      LocalTensor<float> floats = wide.Get<float>();
      Cast(floats, x, RoundMode::CAST_NONE, count);
      PipeBarrier<PIPE_V>();
      Muls(floats, floats, tiling->factor, count);
      PipeBarrier<PIPE_V>();
      Cast(y, floats, RoundMode::CAST_RINT, count);
      PipeBarrier<PIPE_V>();
    } else {
      Muls(y, x, static_cast<T>(tiling->factor), count);
    }
    outputs.template EnQue<T>(y);
    inputs.FreeTensor(x);
  }

  __aicore__ inline void CopyOut(uint32_t start, uint32_t count) {
    LocalTensor<T> y = outputs.template DeQue<T>();
    DataCopyParams params;
    params.blockLen = count * sizeof(T);
    DataCopyPad(yGm[start], y, params);
    outputs.FreeTensor(y);
  }

  const ScaleTiling* tiling;
  TQue<QuePosition::VECIN, buffers> inputs;
  TQue<QuePosition::VECOUT, buffers> outputs;
  TBuf<QuePosition::VECCALC> wide;
  GlobalTensor<T> xGm, yGm;
};

template <typename T, int32_t buffers = 2>
__aicore__ inline void Run(GM_ADDR x, GM_ADDR y, const ScaleTiling& tiling) {
  TPipe pipe;
  Scale<T, buffers> op;
  op.Init(x, y, &tiling, &pipe);
  op.Process();
}

template <typename T, int32_t buffers = 2>
__global__ __aicore__ void scale_by_template(GM_ADDR x, GM_ADDR y, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ScaleTiling);
  GET_TILING_DATA(data, tiling);
  Run<T, buffers>(x, y, data);
}

}  // namespace scaling

extern "C" __global__ __aicore__ void scale_by_key(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                                   GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA_WITH_STRUCT(ScaleTiling, data, tiling);
  if (TILING_KEY_IS(101)) {
    scaling::Run<float>(x, y, data);
  } else if (TILING_KEY_IS(102)) {
    scaling::Run<half>(x, y, data);
  }
}

__global__ __vector__ void scale_by_value(__gm__ float* x, __gm__ float* y, ScaleTiling tiling) {
  if ASCEND_IS_AIV {
    scaling::Run<float, 1>((GM_ADDR)x, (GM_ADDR)y, tiling);
  }
}

// No TPipe: two hand-placed buffers, flags, and the repeat form.
extern "C" __global__ __aicore__ void square_with_flags(GM_ADDR x, GM_ADDR y, int32_t tiles) {
  using AscendC::HardEvent;
  constexpr uint32_t kTile = 128;
  AscendC::GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer((__gm__ float*)x);
  yGm.SetGlobalBuffer((__gm__ float*)y);
  AscendC::LocalMemAllocator<AscendC::Hardware::UB> ub;
  AscendC::LocalTensor<float> buffers[] = {ub.Alloc<float, kTile>(), ub.Alloc<float>(kTile)};
  for (int32_t i = 0; i < tiles; ++i) {
    const event_t id = i % 2 ? EVENT_ID1 : EVENT_ID0;
    auto& tile = buffers[i % 2];
    if (i >= 2) AscendC::WaitFlag<HardEvent::MTE3_MTE2>(id);
    AscendC::DataCopy(tile, xGm[i * kTile], {1, kTile / 8, 0, 0});
    AscendC::SetFlag<HardEvent::MTE2_V>(id);
    AscendC::WaitFlag<HardEvent::MTE2_V>(id);
    Mul<float>(tile, tile, tile, 64, kTile / 64, {1, 1, 1, 8, 8, 8});  // found by its arguments
    AscendC::SetFlag<HardEvent::V_MTE3>(id);
    AscendC::WaitFlag<HardEvent::V_MTE3>(id);
    AscendC::DataCopy(yGm[i * kTile], tile, kTile);
    if (i + 2 < tiles) AscendC::SetFlag<HardEvent::MTE3_MTE2>(id);
  }
}

// Each core sums 64 values, and after a barrier every core adds up all the cores' sums.
extern "C" __global__ __aicore__ void sum_over_cores(GM_ADDR x, GM_ADDR totals, GM_ADDR workspace,
                                                     GM_ADDR flags) {
  using namespace AscendC;
  const int64_t core = block_idx, cores = block_num;
  GlobalTensor<float> xGm, totalsGm, partial;
  xGm.SetGlobalBuffer((__gm__ float*)x + 64 * core, 64);
  totalsGm.SetGlobalBuffer((__gm__ float*)totals);
  partial.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 4096);
  LocalTensor<float> values = buffer.Get<float>();
  DataCopy(values, xGm, 64);
  PipeBarrier<PIPE_ALL>();
  WholeReduceSum<float>(values, values, 64, 1, 1, 1, DEFAULT_REPEAT_STRIDE);
  PipeBarrier<PIPE_ALL>();
  DataCopy(partial[8 * core], values, 8);
  if (flags == nullptr) {
    SyncAll();
  } else {
    GlobalTensor<int32_t> flagsGm;
    flagsGm.SetGlobalBuffer((__gm__ int32_t*)flags);
    SyncAll(flagsGm, values[512].ReinterpretCast<int32_t>());
  }
  DataCopy(values, partial, 8 * cores);
  PipeBarrier<PIPE_ALL>();
  float total = 0;
  for (int64_t i = 0; i < cores; ++i) total += values.GetValue(8 * i);
  totalsGm.SetValue(16 * core, total);
}

enum class Mode : uint8_t { kPlain, kOther };

extern "C" __global__ __aicore__ void echo(__gm__ double* out, int8_t small, uint64_t large,
                                           float real, half narrow, bool flag, Mode mode) {
  const double values[] = {(double)small, (double)large, sqrt(real),
                           abs(narrow),   (double)flag,  (double)mode};
  std::copy(values, values + 6, out);
}

// Host code, which the loader leaves alone.
int main() {
  aclrtStream stream = nullptr;
  aclInit(nullptr);
  aclrtCreateStream(&stream);
  std::printf("launching <<<%d>>> { \" }\n", 8);
  square_with_flags<<<8, nullptr, stream>>>(nullptr, nullptr, 0);
  return aclrtSynchronizeStream(stream);
}
