// Calls each l0op on x = [[1, 2, 3], [4, 5, 6]] and y = [2, 2, 4], and prints what opdev/ says.
#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/reshape.h"
#include "aclnn_kernels/slice.h"
#include "aclnn_kernels/transdata.h"
#include "aclnn_kernels/transpose.h"
#include "opdev/aicpu/aicpu_task.h"
#include "opdev/format_utils.h"

using namespace op;
using T = const aclTensor*;
using Ints = const aclIntArray*;
using E = aclOpExecutor*;

namespace l0op {
T Abs(T, E), Exp(T, E), Rsqrt(T, E), OnesLike(T, E), ZerosLike(T, E);
T Add(T, T, E), Sub(T, T, E), Mul(T, T, E), RealDiv(T, T, E), Maximum(T, T, E), Minimum(T, T, E);
T Equal(T, T, E), NotEqual(T, T, E), Greater(T, T, E), Less(T, T, E), Cumsum(T, T, E);
T LogicalAnd(T, T, E), LogicalOr(T, T, E), SelectV2(T, T, T, E), Fill(T, T, Ints, E);
T ReduceSumOp(T, Ints, bool, E), ReduceMean(T, Ints, bool, E), ReduceAny(T, Ints, bool, E);
T GreaterEqual(T, T, E), ReluGrad(T, T, E), Muls(T, float, E), Axpy(T, T, float, E),
    Expand(T, Ints, E);
T Neg(T, E), Reciprocal(T, E), Square(T, E), Sqrt(T, E), Sin(T, E), Cos(T, E), Tanh(T, E);
T Floor(T, E), Trunc(T, E), LogicalNot(T, E), Pow(T, T, E), AxpyV2(T, T, T, E), Tile(T, Ints, E);
T ReduceMin(T, Ints, bool, E), ReduceMax(T, Ints, bool, bool, E);
T ConcatD(const aclTensorList*, int64_t, E);
T BroadcastTo(T, T, T, E), ClipByValue(T, T, T, E), ClipByValueV2(T, T, T, E);
T SqueezeNd(T, Ints, E), UnsqueezeNd(T, int64_t, E);
}  // namespace l0op

static T OnAiCpu(T x, T y, E executor) {
  T result = executor->AllocTensor(x->GetViewShape(), ge::DT_BOOL);
  ADD_TO_LAUNCHER_LIST_AICPU(LessEqual, OP_ATTR_NAMES(), OP_INPUT(x, y), OP_OUTPUT(result));
  return result;
}

static map<string, T> Results(T x, T y, E e) {
  using namespace l0op;
  auto ints = [e](vector<int64_t> values) {
    return e->AllocIntArray(values.data(), values.size());
  };
  auto scalar = [e](auto value, DataType dtype) {
    return e->ConvertToTensor(e->AllocScalar(value), dtype);
  };
  T greater = Greater(x, y, e), equal = Equal(x, y, e);
  return {
      {"AI CPU", OnAiCpu(x, y, e)},
      {"Abs Sub", Abs(Sub(x, y, e), e)},
      {"Add Mul", Add(Mul(x, y, e), x, e)},
      {"Axpy Muls", Axpy(Muls(x, 2, e), y, -0.5, e)},
      {"AxpyV2", AxpyV2(y, y, scalar(3, ge::DT_FLOAT), e)},
      {"BroadcastTo", BroadcastTo(y, e->AllocTensor(Shape{2, 3}, ge::DT_FLOAT),
                                  e->ConvertToTensor(ints({2, 3}), ge::DT_INT64), e)},
      {"Cast RealDiv", Cast(RealDiv(Muls(x, -1, e), y, e), ge::DT_INT8, e)},
      {"ClipByValue", ClipByValue(x, y, scalar(5, ge::DT_FLOAT), e)},
      {"ClipByValueV2", ClipByValueV2(x, scalar(3, ge::DT_FLOAT), y, e)},
      {"ConcatD Neg", ConcatD(e->AllocTensorList(array{y, Neg(y, e)}.data(), 2), -1, e)},
      {"Cos Floor", Floor(Muls(Cos(y, e), 10, e), e)},
      {"Cumsum", Cumsum(x, scalar(1, ge::DT_INT32), e)},
      {"Exp ZerosLike OnesLike", Add(Exp(ZerosLike(y, e), e), OnesLike(y, e), e)},
      {"Expand", Expand(y, ints({2, 3}), e)},
      {"Fill", Fill(y, scalar(2.5, ge::DT_BF16), ints({2}), e)},
      {"GreaterEqual", GreaterEqual(x, y, e)},
      {"LogicalAnd", LogicalAnd(NotEqual(x, y, e), Less(x, scalar(5, ge::DT_FLOAT), e), e)},
      {"LogicalNot", LogicalNot(greater, e)},
      {"LogicalOr", LogicalOr(greater, equal, e)},
      {"Maximum Minimum", Minimum(Maximum(x, y, e), scalar(5, ge::DT_FLOAT), e)},
      {"Pow Sqrt", Sqrt(Pow(x, y, e), e)},
      {"Reciprocal Square", Reciprocal(Square(y, e), e)},
      {"ReduceAny", ReduceAny(equal, ints({1}), false, e)},
      {"ReduceMax", ReduceMax(ReduceMax(x, ints({}), false, true, e), ints({1}), false, true, e)},
      {"ReduceMean", ReduceMean(x, ints({-1}), true, e)},
      {"ReduceMin", ReduceMin(x, ints({0}), false, e)},
      {"ReduceSumOp", ReduceSumOp(x, ints({}), false, e)},
      {"ReluGrad", ReluGrad(x, Sub(x, y, e), e)},
      {"Reshape", Reshape(Reshape(x, Shape{6}, e), ints({-1, 2}), e)},
      {"Rsqrt", Rsqrt(Mul(y, y, e), e)},
      {"SelectV2", SelectV2(greater, x, y, e)},
      {"Sin Trunc", Trunc(Muls(Sin(y, e), 10, e), e)},
      {"Slice", Slice(x, ints({1, 1}), ints({1, -1}), e)},
      {"SqueezeNd", SqueezeNd(Reshape(y, ints({1, 3, 1}), e), ints({0, 1}), e)},
      {"Tanh", Trunc(Muls(Tanh(y, e), 1000, e), e)},
      {"Tile", Tile(y, ints({2}), e)},
      {"Transpose", Transpose(x, ints({1, 0}), e)},
      {"UnsqueezeNd ReFormat", ReFormat(UnsqueezeNd(x, -1, e), ge::FORMAT_NCL)},
  };
}

// Puts the result of this number, as floats, at the start of `out`. Returns 1 after the last.
extern "C" aclnnStatus aclnnProbeGetWorkspaceSize(size_t number, T x, T y, T out, uint64_t* size,
                                                  E* executor) {
  auto e = CREATE_EXECUTOR();
  const auto results = Results(x, y, e.get());
  if (number == results.size()) {
    const aclScalar* big = e->AllocScalar(70000);
    printf("overflows: %d %d %d\n", big->CheckOverflows<fp16_t>(), big->CheckOverflows<int16_t>(),
           big->CheckOverflows<bfloat16>());
    printf("scalar: %g %d\n", float(e->AllocScalar(0.1)->ToFp16()),
           e->AllocScalar(-2.9f)->ToInt32());
    printf("soc: %s\n", ToString(GetCurrentPlatformInfo().GetSocVersion()).GetString());
    return 1;
  }
  auto [name, result] = *next(results.begin(), number);
  printf("%s: %s %s ", name.c_str(), ToString(result->GetViewShape()).GetString(),
         ToString(result->GetDataType()).GetString());
  l0op::ViewCopy(l0op::Cast(result, ge::DT_FLOAT, e.get()),
                 e->CreateView(out, result->GetViewShape(), 0), e.get());
  *size = e->GetWorkspaceSize();
  e.ReleaseTo(executor);
  return OK;
}

extern "C" aclnnStatus aclnnProbe(void* workspace, uint64_t size, E executor, aclrtStream stream) {
  return CommonOpExecutorRun(workspace, size, executor, stream);
}
