#pragma once

#include "opdev/make_op_executor.h"
#include "opdev/shape_utils.h"

namespace l0op {

const aclTensor* Transpose(const aclTensor* x, const aclIntArray* permutation,
                           aclOpExecutor* executor);

}  // namespace l0op
