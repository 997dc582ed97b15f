// Reading the values of an integer input that the operator declares it depends on.
#pragma once

#include "../../../exe_graph/runtime/infer_shape_context.h"
#include "../../../exe_graph/runtime/tiling_context.h"
#include "../../log/log.h"

namespace ascot {

inline bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values) {
  OP_CHECK_IF(!tensor || !tensor->GetAddr(), OP_LOGE(, "an input's values are not given"),
              return false);
  auto read = [&](const auto* first) {
    values.assign(first, first + tensor->GetShapeSize());
    return true;
  };
  switch (tensor->GetDataType()) {
    case ge::DT_INT32:
      return read(tensor->GetData<int32_t>());
    case ge::DT_UINT32:
      return read(tensor->GetData<uint32_t>());
    case ge::DT_INT64:
    case ge::DT_UINT64:
      return read(tensor->GetData<int64_t>());
    default:
      return false;
  }
}

}  // namespace ascot

namespace Ops::Base {

using namespace ge;

template <class Context, class T>
bool GetConstInt(const Context* context, int64_t index, T& value) {
  std::vector<int64_t> values;
  if (!ascot::ReadIntegers(context->GetInputTensor(index), values) || values.empty()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

template <class Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape) {
  std::vector<int64_t> values;
  if (!ascot::ReadIntegers(context->GetInputTensor(index), values)) return false;
  shape.SetScalar();
  for (int64_t size : values) shape.AppendDim(size);
  return true;
}

template <class T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  if (!tensor->GetAddr()) return false;
  shape.SetScalar();
  for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) shape.AppendDim(tensor->GetData<T>()[i]);
  return true;
}

}  // namespace Ops::Base
