#pragma once

#include "../../exe_graph/runtime/infer_shape_context.h"
#include "util/opbase_export.h"

namespace Ops::Base {

// The first output has the first input's shape.
inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  if (!context->GetInputShape(0) || !context->GetOutputShape(0)) return ge::GRAPH_FAILED;
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

}  // namespace Ops::Base
