// The kernel. Each core takes whole rows, and makes two passes over each: the first adds and sums
// the squares, and the second scales. The arithmetic is in float32.
// As in CANN, the build defines DTYPE_<TENSOR> and the tiling struct, which comes from tiling.py.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
class KernelAddRmsNorm {
 public:
  __aicore__ inline void Init(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                              GM_ADDR rstd, GM_ADDR x, const AddRmsNormTilingData& tiling) {
    data = tiling;
    x1Gm.SetGlobalBuffer((__gm__ T*)x1);
    x2Gm.SetGlobalBuffer((__gm__ T*)x2);
    gammaGm.SetGlobalBuffer((__gm__ T*)gamma);
    if (data.hasBeta) betaGm.SetGlobalBuffer((__gm__ T*)beta);
    yGm.SetGlobalBuffer((__gm__ T*)y);
    rstdGm.SetGlobalBuffer((__gm__ float*)rstd);
    xGm.SetGlobalBuffer((__gm__ T*)x);
    pipe.InitBuffer(inputs, 2, data.tile * sizeof(T));
    pipe.InitBuffer(outputs, 2, data.tile * sizeof(T));
    pipe.InitBuffer(floats, 2 * data.tile * sizeof(float));
    pipe.InitBuffer(total, 32);
    values = floats.Get<float>();
    other = values[data.tile];
  }

  __aicore__ inline void Process() {
    const int64_t first = GetBlockIdx() * data.rowsPerCore;
    for (int64_t row = first; row < data.rows && row < first + data.rowsPerCore; ++row) {
      const float rstd = 1.0f / sqrt(AddAndSumSquares(row) * data.inverseColumns + data.epsilon);
      LocalTensor<float> one = outputs.AllocTensor<float>();
      Duplicate(one, rstd, 1);
      CopyOut(rstdGm[row], one, 1);
      Normalize(row, rstd);
    }
  }

 private:
  // Writes the row of x, and returns the sum of its squares.
  __aicore__ inline float AddAndSumSquares(int64_t row) {
    LocalTensor<float> sum = total.Get<float>();
    float squares = 0;
    for (int64_t column = 0; column < data.columns; column += data.tile) {
      const int64_t start = row * data.columns + column;
      const uint32_t count = Count(column);
      CopyOut(xGm[start], LoadSum(start, count), count);
      Mul(other, values, values, count);
      ReduceSum(sum, other, other, count);
      squares += sum.GetValue(0);
    }
    return squares;
  }

  __aicore__ inline void Normalize(int64_t row, float rstd) {
    for (int64_t column = 0; column < data.columns; column += data.tile) {
      const int64_t start = row * data.columns + column;
      const uint32_t count = Count(column);
      // A row that fits one tile is still in `values`. A longer one is added again.
      if (data.columns > data.tile) {
        LocalTensor<T> sum = LoadSum(start, count);
        outputs.FreeTensor(sum);
      }
      Muls(values, values, rstd, count);
      Load(other, gammaGm[column], count);
      Mul(values, values, other, count);
      if (data.hasBeta) {
        Load(other, betaGm[column], count);
        Add(values, values, other, count);
      }
      CopyOut(yGm[start], Narrowed(count), count);
    }
  }

  // Returns x1 + x2 in an output buffer, and leaves the same rounded sum in `values`.
  __aicore__ inline LocalTensor<T> LoadSum(int64_t start, uint32_t count) {
    Load(values, x1Gm[start], count);
    Load(other, x2Gm[start], count);
    Add(values, values, other, count);
    LocalTensor<T> sum = Narrowed(count);
    Convert(values, sum, RoundMode::CAST_NONE, count);
    return sum;
  }

  // Returns `values` in the operator's dtype, in an output buffer.
  __aicore__ inline LocalTensor<T> Narrowed(uint32_t count) {
    LocalTensor<T> result = outputs.AllocTensor<T>();
    Convert(result, values, RoundMode::CAST_RINT, count);
    return result;
  }

  template <typename To, typename From>
  __aicore__ inline void Convert(LocalTensor<To> to, LocalTensor<From> from, RoundMode mode,
                                 uint32_t count) {
    if constexpr (IsSameType<To, From>::value) {
      Muls(to, from, 1.0f, count);  // A cast from float to float would round to an integer.
    } else {
      Cast(to, from, mode, count);
    }
  }

  // DataCopyPad moves any number of bytes. DataCopy would drop a tail of less than a block.
  __aicore__ inline void Load(LocalTensor<float> target, GlobalTensor<T> source, uint32_t count) {
    LocalTensor<T> local = inputs.AllocTensor<T>();
    const DataCopyExtParams params{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    DataCopyPad(local, source, params, DataCopyPadExtParams<T>{false, 0, 0, 0});
    inputs.EnQue(local);
    local = inputs.DeQue<T>();
    Convert(target, local, RoundMode::CAST_NONE, count);
    inputs.FreeTensor(local);
  }

  template <typename U>
  __aicore__ inline void CopyOut(GlobalTensor<U> target, LocalTensor<U> local, uint32_t count) {
    outputs.EnQue(local);
    local = outputs.DeQue<U>();
    const DataCopyExtParams params{1, static_cast<uint32_t>(count * sizeof(U)), 0, 0, 0};
    DataCopyPad(target, local, params);
    outputs.FreeTensor(local);
  }

  __aicore__ inline uint32_t Count(int64_t column) {
    return data.columns - column < data.tile ? data.columns - column : data.tile;
  }

  AddRmsNormTilingData data;
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  TBuf<TPosition::VECCALC> floats, total;
  LocalTensor<float> values, other;
  GlobalTensor<T> x1Gm, x2Gm, gammaGm, betaGm, yGm, xGm;
  GlobalTensor<float> rstdGm;
};

extern "C" __global__ __aicore__ void add_rms_norm(GM_ADDR x1, GM_ADDR x2, GM_ADDR gamma,
                                                   GM_ADDR beta, GM_ADDR y, GM_ADDR rstd, GM_ADDR x,
                                                   GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  KernelAddRmsNorm<DTYPE_X1> op;
  op.Init(x1, x2, gamma, beta, y, rstd, x, data);
  op.Process();
}
