// The calls that a hand-written aclnn makes to CANN's own operators. l0op.py has their meanings.
// Each is weak, so that a folder's own function of the same name takes its place.
#include "aclnn/two_phase.h"
#include "exe_graph/runtime/shape.h"

using Tensor = const aclTensor*;
using Ints = const aclIntArray*;

static Tensor Add(const char* name, aclOpExecutor* executor, ascot::aclnn::Arguments arguments) {
  return ascot::aclnn::Make<aclTensor>("aclnnL0op", name, executor, &arguments);
}

#define ASCOT_LIST(...) __VA_ARGS__
#define ASCOT_L0OP(name, parameters, ...)                                             \
  __attribute__((weak)) Tensor name(ASCOT_LIST parameters, aclOpExecutor* executor) { \
    return ::Add(#name, executor, {__VA_ARGS__});                                     \
  }
#define ASCOT_UNARY(name) ASCOT_L0OP(name, (Tensor x), x)
#define ASCOT_BINARY(name) ASCOT_L0OP(name, (Tensor x, Tensor y), x, y)
#define ASCOT_REDUCTION(name) ASCOT_L0OP(name, (Tensor x, Ints axes, bool keep), x, axes, keep)

namespace l0op {

ASCOT_UNARY(Contiguous)
ASCOT_UNARY(Abs)
ASCOT_UNARY(Exp)
ASCOT_UNARY(Neg)
ASCOT_UNARY(Reciprocal)
ASCOT_UNARY(Square)
ASCOT_UNARY(Sqrt)
ASCOT_UNARY(Rsqrt)
ASCOT_UNARY(Sin)
ASCOT_UNARY(Cos)
ASCOT_UNARY(Tanh)
ASCOT_UNARY(Floor)
ASCOT_UNARY(Trunc)
ASCOT_UNARY(LogicalNot)
ASCOT_UNARY(OnesLike)
ASCOT_UNARY(ZerosLike)
ASCOT_BINARY(ViewCopy)
ASCOT_BINARY(Add)
ASCOT_BINARY(Sub)
ASCOT_BINARY(Mul)
ASCOT_BINARY(RealDiv)
ASCOT_BINARY(Pow)
ASCOT_BINARY(Maximum)
ASCOT_BINARY(Minimum)
ASCOT_BINARY(Equal)
ASCOT_BINARY(NotEqual)
ASCOT_BINARY(Greater)
ASCOT_BINARY(GreaterEqual)
ASCOT_BINARY(Less)
ASCOT_BINARY(LessEqual)
ASCOT_BINARY(LogicalAnd)
ASCOT_BINARY(LogicalOr)
ASCOT_BINARY(ReluGrad)
ASCOT_REDUCTION(ReduceSumOp)
ASCOT_REDUCTION(ReduceMean)
ASCOT_REDUCTION(ReduceAny)
ASCOT_REDUCTION(ReduceMin)
ASCOT_L0OP(ReduceMax, (Tensor x, Ints axes, bool keep, bool noop), x, axes, keep, noop)
ASCOT_L0OP(Cast, (Tensor x, ge::DataType dtype), x, dtype)
ASCOT_L0OP(ReFormat, (Tensor x, const ge::Format& format), x, format)
ASCOT_L0OP(Reshape, (Tensor x, Ints shape), x, shape)
ASCOT_L0OP(SqueezeNd, (Tensor x, Ints axes), x, axes)
ASCOT_L0OP(SqueezeNd, (Tensor x, int64_t axis), x, axis)
ASCOT_L0OP(UnsqueezeNd, (Tensor x, Ints axes), x, axes)
ASCOT_L0OP(UnsqueezeNd, (Tensor x, int64_t axis), x, axis)
ASCOT_L0OP(BroadcastTo, (Tensor x, Ints shape), x, shape)
ASCOT_L0OP(BroadcastTo, (Tensor x, Tensor y, Tensor), x, y)
ASCOT_L0OP(Expand, (Tensor x, Ints shape), x, shape)
ASCOT_L0OP(Tile, (Tensor x, Ints repeats), x, repeats)
ASCOT_L0OP(ConcatD, (const aclTensorList* x, int64_t axis), x, axis)
ASCOT_L0OP(ConcatD, (const aclTensorList* x, int64_t axis, ge::DataType), x, axis)
ASCOT_L0OP(Transpose, (Tensor x, Ints permutation), x, permutation)
ASCOT_L0OP(Slice, (Tensor x, Ints offsets, Ints sizes), x, offsets, sizes)
ASCOT_L0OP(Fill, (Tensor dims, Tensor value, Ints shape), dims, value, shape)
ASCOT_L0OP(Muls, (Tensor x, float factor), x, factor)
ASCOT_L0OP(Axpy, (Tensor x, Tensor y, float factor), x, y, factor)
ASCOT_L0OP(AxpyV2, (Tensor x, Tensor y, Tensor factor), x, y, factor)
ASCOT_L0OP(SelectV2, (Tensor condition, Tensor x, Tensor y), condition, x, y)
ASCOT_L0OP(ClipByValue, (Tensor x, Tensor low, Tensor high), x, low, high)
ASCOT_L0OP(ClipByValueV2, (Tensor x, Tensor low, Tensor high), x, low, high)
ASCOT_L0OP(Cumsum, (Tensor x, Tensor axis), x, axis)

__attribute__((weak)) Tensor Reshape(Tensor x, const gert::Shape& shape, aclOpExecutor* executor) {
  Ints sizes = aclCreateIntArray(&shape[0], shape.GetDimNum());
  Tensor view = ::Add("Reshape", executor, {x, sizes});
  aclDestroyIntArray(sizes);
  return view;
}

}  // namespace l0op
