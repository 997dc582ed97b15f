// The strides of a view, in elements.
#pragma once

#include "shape.h"

namespace gert {

class Stride : private Shape {
 public:
  static constexpr int64_t kInvalidStrideValue = kInvalidDimValue;

  using Shape::GetDimNum, Shape::kMaxDimNum, Shape::operator[], Shape::SetDimNum, Shape::Shape;

  int64_t GetStride(size_t index) const { return GetDim(index); }
  void SetStride(size_t index, int64_t stride) { SetDim(index, stride); }
  Stride& AppendStride(int64_t stride) { return static_cast<Stride&>(AppendDim(stride)); }

  bool operator==(const Stride& other) const { return Shape::operator==(other); }
  bool operator!=(const Stride& other) const { return !(*this == other); }
};

}  // namespace gert
