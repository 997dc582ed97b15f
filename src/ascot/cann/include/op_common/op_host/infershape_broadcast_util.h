// Shape inference by NumPy's rule of broadcasting.
#pragma once

#include "../../exe_graph/runtime/infer_shape_context.h"
#include "../log/log.h"
#include "util/opbase_export.h"

namespace Ops::Base {

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* out) {
  gert::Shape common;
  for (const gert::Shape* shape : shapes) {
    if (!shape) return false;
    while (common.GetDimNum() < shape->GetDimNum()) common.AppendDim(1);
  }
  for (const gert::Shape* shape : shapes) {
    const size_t skipped = common.GetDimNum() - shape->GetDimNum();
    for (size_t i = 0; i < shape->GetDimNum(); ++i) {
      int64_t &size = common[skipped + i], own = shape->GetDim(i);
      OP_CHECK_IF(size != 1 && own != 1 && size != own,
                  OP_LOGE(, "the shapes %s do not broadcast", ToString(shapes).c_str()),
                  return false);
      if (own != 1) size = own;
    }
  }
  *out = common;
  return true;
}

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* out) {
  return BroadcastShape({a, b}, out);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  std::vector<const gert::Shape*> shapes;
  for (size_t i = 0; i < inputs; ++i) shapes.push_back(context->GetInputShape(i));
  return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}

}  // namespace Ops::Base
