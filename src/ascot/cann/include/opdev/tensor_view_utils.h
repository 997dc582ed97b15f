#pragma once

#include "opdev/common_types.h"

namespace op {

inline bool IsContiguous(const aclTensor* tensor) {
  return ascot::Host("aclnnIsContiguous", tensor);
}
// Whether the view stays inside its storage's shape.
inline bool Validate(const aclTensor* tensor) { return ascot::Host("aclnnFitsStorage", tensor); }

}  // namespace op
