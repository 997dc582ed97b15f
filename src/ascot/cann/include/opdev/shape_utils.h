#pragma once

#include "opdev/data_type_utils.h"

namespace op {

inline ge::AscendString ToString(const Shape& shape) {
  return ascot::aclnn::Make<char>("aclnnDescribeShape", &shape);
}

inline ge::AscendString ToString(const Strides& strides) {
  Shape shape;
  ToShape(strides, shape);
  return ToString(shape);
}

inline bool BroadcastInferShape(const Shape& a, const Shape& b, Shape& result) {
  return ascot::Host("aclnnBroadcastShapes", &a, &b, &result);
}

inline bool CheckBroadcastShape(const Shape& a, const Shape& b) {
  Shape result;
  return BroadcastInferShape(a, b, result);
}

}  // namespace op
