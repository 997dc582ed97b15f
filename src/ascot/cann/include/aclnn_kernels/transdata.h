#pragma once

#include "opdev/make_op_executor.h"
#include "opdev/shape_utils.h"

namespace l0op {

// With no executor, this changes `x` itself.
const aclTensor* ReFormat(const aclTensor* x, const op::Format& format,
                          aclOpExecutor* executor = nullptr);
const aclTensor* TransData(const aclTensor* x, op::Format format, int64_t groups,
                           aclOpExecutor* executor);
const aclTensor* TransDataSpecial(const aclTensor* x, op::Format format, int64_t groups,
                                  aclOpExecutor* executor);

}  // namespace l0op
