#pragma once

#include "opdev/op_executor.h"

namespace op {

// A kernel reads a host tensor here just as it reads any other.
inline const aclTensor* CopyToNpu(const aclTensor* tensor, aclOpExecutor*) { return tensor; }

}  // namespace op
