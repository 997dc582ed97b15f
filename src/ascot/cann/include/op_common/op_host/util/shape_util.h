// Shapes that are not fully known. Every shape is known in a simulated call.
#pragma once

#include "../../../exe_graph/runtime/shape.h"
#include "opbase_export.h"

namespace Ops::Base {

template <class Rank, class Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
  const int64_t limit = rank, index = axis;
  return index == 0 || (-limit <= index && index < limit);
}

inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape& shape) {
  return shape == gert::Shape{ge::UNKNOWN_DIM_NUM};
}

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetScalar();
  while (rank-- > 0) shape.AppendDim(ge::UNKNOWN_DIM);
}

inline bool IsUnknownShape(const gert::Shape& shape) {
  for (size_t i = 0; i < shape.GetDimNum(); ++i) {
    if (shape[i] == ge::UNKNOWN_DIM) return true;
  }
  return false;
}

}  // namespace Ops::Base
