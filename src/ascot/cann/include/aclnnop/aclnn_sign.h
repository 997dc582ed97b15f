// ascot's own Sign, unless an operator folder with this header is on the path.
#pragma once
#if __has_include_next(<aclnnop/aclnn_sign.h>)
#include_next <aclnnop/aclnn_sign.h>
#else
#include "aclnn/two_phase.h"

ASCOT_ACLNN aclnnStatus aclnnSignGetWorkspaceSize(const aclTensor* x, const aclTensor* out,
                                                  uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return ascot::aclnn::PhaseOne("aclnnSign", "sign", {{x}, {}, {out}}, workspaceSize, executor);
}

ASCOT_PHASE_TWO(aclnnSign)
#endif
