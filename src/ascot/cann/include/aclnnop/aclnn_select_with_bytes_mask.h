// ascot's own SelectWithBytesMask, unless an operator folder with this header is on the path.
#pragma once
#if __has_include_next(<aclnnop/aclnn_select_with_bytes_mask.h>)
#include_next <aclnnop/aclnn_select_with_bytes_mask.h>
#else
#include "aclnn/two_phase.h"

ASCOT_ACLNN aclnnStatus aclnnSelectWithBytesMaskGetWorkspaceSize(
    const aclTensor* src0, const aclTensor* src1, const aclTensor* mask, const aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return ascot::aclnn::PhaseOne("aclnnSelectWithBytesMask", "select_with_bytes_mask",
                                {{src0, src1, mask}, {}, {out}}, workspaceSize, executor);
}

ASCOT_PHASE_TWO(aclnnSelectWithBytesMask)
#endif
