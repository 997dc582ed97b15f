#pragma once

#include "opdev/make_op_executor.h"
#include "opdev/shape_utils.h"

namespace l0op {

const aclTensor* Cast(const aclTensor* x, op::DataType dtype, aclOpExecutor* executor);

}  // namespace l0op
