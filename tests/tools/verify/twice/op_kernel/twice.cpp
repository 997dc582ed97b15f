#include "kernel_operator.h"
#include "twice_tiling_data.h"
using namespace AscendC;

// The faults. Those from -1 to -4 are in the tiling.
enum Fault {
  kDropsTail = -10,
  kWrongValue = -11,
  kAccumulates = -12,
  kByCores = -13,
  kWritesInput = -14,
  kByDtype = -15,
  kCrashes = -16,
  kHangs = -17,
  kPadded = -18,
  kInPlace = -19,
};

extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y, GM_ADDR workspace,
                                            GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(TwiceTilingData);
  GET_TILING_DATA(data, tiling);
  using T = DTYPE_X;
  GlobalTensor<T> in, out;
  in.SetGlobalBuffer((__gm__ T*)x);
  out.SetGlobalBuffer((__gm__ T*)y);
  TPipe pipe;
  TBuf<> first, second;
  pipe.InitBuffer(first, data.tile * sizeof(T));
  pipe.InitBuffer(second, data.tile * sizeof(T));
  LocalTensor<T> a = first.Get<T>(), b = second.Get<T>();
  int64_t start = GetBlockIdx() * data.perCore, end = start + data.perCore;
  if (end > data.total)
    end = data.fault == kDropsTail && data.total > 300 ? data.total - 1 : data.total;
  if (data.fault == kCrashes && data.total % 2) ((__gm__ uint8_t*)y)[1L << 40] = 1;  // wild store
  while (data.fault == kHangs && data.total > 30000 && sizeof(T) == 2) continue;     // hang
  for (int64_t at = start; at < end; at += data.tile) {
    uint32_t count = end - at < data.tile ? end - at : data.tile;
    DataCopyExtParams bytes{1, uint32_t(count * sizeof(T)), 0, 0, 0};
    if (data.fault == kPadded) {
      DataCopy(a, in[at], (count * sizeof(T) + 31) / 32 * 32 / sizeof(T));  // padded
    } else {
      DataCopyPad(a, in[at], bytes, DataCopyPadExtParams<T>{});
    }
    if (data.fault == kAccumulates) DataCopyPad(b, out[at], bytes, DataCopyPadExtParams<T>{});
    if (data.fault != kByDtype || sizeof(T) == 2) PipeBarrier<PIPE_ALL>();
    Add(a, a, data.fault == kAccumulates ? b : a, count);  // race
    PipeBarrier<PIPE_ALL>();
    if (data.fault == kByDtype) Adds(a[1], a, T(0), count);  // misaligned
    if (data.fault == kInPlace) Sin(a, a, count);            // in place
    if (data.fault == kWrongValue && data.total > 40 && at == 0) a.SetValue(40, T(99));
    if (data.fault == kByCores && count > 64) a.SetValue(64, T(99));
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(out[at], a, bytes);
    if (data.fault == kWritesInput) DataCopyPad(in[at], a, bytes);
    PipeBarrier<PIPE_ALL>();
  }
}
