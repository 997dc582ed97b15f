#pragma once

#include "opdev/make_op_executor.h"
#include "opdev/shape_utils.h"

namespace l0op {

const aclTensor* Slice(const aclTensor* x, const aclIntArray* offsets, const aclIntArray* sizes,
                       aclOpExecutor* executor);

}  // namespace l0op
