#pragma once

#include "opdev/make_op_executor.h"
#include "opdev/shape_utils.h"

namespace l0op {

const aclTensor* Pad(const aclTensor* x, const aclTensor* paddings, aclOpExecutor* executor);

}  // namespace l0op
