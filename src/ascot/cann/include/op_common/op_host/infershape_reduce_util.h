// Shape inference for reductions along axes.
#pragma once

#include "util/const_util.h"
#include "util/shape_util.h"

namespace ascot {

inline ge::graphStatus Reduced(gert::Shape shape, const std::vector<int64_t>& axes, bool keep_dims,
                               gert::Shape* out) {
  const int64_t rank = shape.GetDimNum();
  uint64_t reduced = 0;
  for (int64_t axis : axes) {
    OP_CHECK_IF(!Ops::Base::CheckAxisBounds(rank ? rank : 1, axis),
                OP_LOGE(, "there is no axis %" PRId64, axis), return ge::GRAPH_FAILED);
    if (rank) reduced |= uint64_t{1} << (axis + rank) % rank;
  }
  out->SetScalar();
  for (int64_t i = 0; i < rank; ++i) {
    const bool gone = reduced >> i & 1;
    if (keep_dims || !gone) out->AppendDim(gone ? 1 : shape[i]);
  }
  return ge::GRAPH_SUCCESS;
}

}  // namespace ascot

namespace Ops::Base {

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                       gert::Shape* out) {
  return ascot::Reduced(*shape, {axes, axes + count}, true, out);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                          gert::Shape* out) {
  return ascot::Reduced(*shape, {axes, axes + count}, false, out);
}

template <class T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count,
                           bool keep_dims, gert::Shape* out) {
  return ascot::Reduced(*shape, {axes->GetData<T>(), axes->GetData<T>() + count}, keep_dims, out);
}

// The second input holds the axes, and the first attribute is keep_dims.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
  const gert::Tensor* tensor = context->GetInputTensor(1);
  const bool* keep_dims = context->GetAttrs()->GetBool(0);
  OP_CHECK_NULL_WITH_CONTEXT(context, tensor);
  OP_CHECK_NULL_WITH_CONTEXT(context, keep_dims);
  std::vector<int64_t> axes;
  if (tensor->GetShapeSize() && !ascot::ReadIntegers(tensor, axes)) return ge::GRAPH_FAILED;
  return ascot::Reduced(*context->GetInputShape(0), axes, *keep_dims, context->GetOutputShape(0));
}

}  // namespace Ops::Base
