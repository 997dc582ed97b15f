#pragma once
#include "aclnn/aclnn_base.h"
#include "aclnn_util.h"

extern "C" {
// out = self + alpha * other, with broadcasting and type promotion.
ACLNN_API aclnnStatus aclnnBlendGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                                 const aclScalar* alpha, aclTensor* out,
                                                 uint64_t* size, aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnBlend(void* workspace, uint64_t size, aclOpExecutor* executor,
                                 aclrtStream stream);
}
