// ascot's own StatelessRandomUniform, unless an operator folder with this header is on the path.
#pragma once
#if __has_include_next(<aclnnop/aclnn_stateless_random_uniform.h>)
#include_next <aclnnop/aclnn_stateless_random_uniform.h>
#else
#include "aclnn/two_phase.h"

ASCOT_ACLNN aclnnStatus aclnnStatelessRandomUniformGetWorkspaceSize(
    const aclIntArray* shape, uint64_t seed, uint64_t offset, aclDataType dtype,
    const aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return ascot::aclnn::PhaseOne("aclnnStatelessRandomUniform", "stateless_random_uniform",
                                {{}, {shape, seed, offset, dtype}, {out}}, workspaceSize, executor);
}

ASCOT_PHASE_TWO(aclnnStatelessRandomUniform)
#endif
