// The graph engine's shape, which the library's tiling functions take.
#pragma once

#include <vector>

#include "types.h"

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }

  graphStatus SetDim(size_t index, int64_t size) {
    if (index >= dims_.size()) return GRAPH_FAILED;
    dims_[index] = size;
    return GRAPH_SUCCESS;
  }

  // Unlike gert::Shape, a shape with no dimensions has no elements.
  int64_t GetShapeSize() const {
    int64_t count = !dims_.empty();
    for (int64_t size : dims_) {
      if (size < 0) return UNKNOWN_DIM;
      count *= size;
    }
    return count;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge
