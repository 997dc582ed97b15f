// The AI CPU has only the operators of cann/aclnn/l0op.py. Another stops the program, by name.
#pragma once

#include "opdev/make_op_executor.h"

namespace ge {
enum UnknowShapeOpType {
  DEPEND_IN_SHAPE = 1,
  DEPEND_CONST_VALUE,
  DEPEND_SHAPE_RANGE,
  DEPEND_COMPUTE
};
}

namespace op::internal {

struct AicpuTaskSpace {
  template <class... Options>
  explicit AicpuTaskSpace(const Options&...) {}
};

}  // namespace op::internal

#define OP_ATTR_NAMES(...) OP_EMPTY_ARG
#define ADD_TO_LAUNCHER_LIST_AICPU(name, ...) \
  ::ascot::aclnn::Request("aclnnAddAiCpuKernel", #name, executor, {__VA_ARGS__})
