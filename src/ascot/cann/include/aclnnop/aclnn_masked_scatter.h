// ascot's own MaskedScatter, unless an operator folder with this header is on the path.
#pragma once
#if __has_include_next(<aclnnop/aclnn_masked_scatter.h>)
#include_next <aclnnop/aclnn_masked_scatter.h>
#else
#include "aclnn/two_phase.h"

ASCOT_ACLNN aclnnStatus aclnnMaskedScatterGetWorkspaceSize(
    const aclTensor* self, const aclTensor* mask, const aclTensor* source, const aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return ascot::aclnn::PhaseOne("aclnnMaskedScatter", "masked_scatter",
                                {{self, mask, source}, {}, {out}}, workspaceSize, executor);
}

ASCOT_PHASE_TWO(aclnnMaskedScatter)
#endif
