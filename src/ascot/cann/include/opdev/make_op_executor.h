// How a hand-written aclnn adds a kernel to its executor.
#pragma once

#include "opdev/op_executor.h"
#include "opdev/platform.h"

// CANN's header does this, and operators rely on it.
using namespace std;

namespace ascot::aclnn {

// One of OP_INPUT(...), OP_OUTPUT(...) and OP_ATTR(...), which may come in any order.
struct Group {
  Group(Arguments Call::* role, Arguments arguments) : role(role), arguments(arguments) {}
  Group(op::CoreType = op::AI_CORE) {}

  Arguments Call::* role = nullptr;
  Arguments arguments;
};

inline aclnnStatus Request(const char* function, const char* name, aclOpExecutor* executor,
                           std::initializer_list<Group> groups) {
  Call call;
  for (const Group& group : groups) {
    if (group.role) call.*group.role = group.arguments;
  }
  return Host(function, name, executor, &call);
}

// This ends the program, with a finding that names `what`.
inline aclnnStatus NotModelled(const char* what) { return Host("aclnnNotModelled", what); }

}  // namespace ascot::aclnn

#define ASCOT_GROUP(role, ...)                   \
  ::ascot::aclnn::Group {                        \
    &::ascot::aclnn::Call::role, { __VA_ARGS__ } \
  }
#define OP_INPUT(...) ASCOT_GROUP(inputs, __VA_ARGS__)
#define OP_OUTPUT(...) ASCOT_GROUP(outputs, __VA_ARGS__)
#define OP_ATTR(...) ASCOT_GROUP(attributes, __VA_ARGS__)
// The definition and the tiling already say what these do.
#define OP_EMPTY_ARG \
  ::ascot::aclnn::Group {}
#define OP_OUTSHAPE(...) OP_EMPTY_ARG
#define OP_OPTION(...) OP_EMPTY_ARG
#define OP_MODE(...) OP_EMPTY_ARG

#define CREATE_EXECUTOR() UniqueExecutor(__func__)
#define INFER_SHAPE(name, ...) \
  ::ascot::aclnn::Request("aclnnInferShape", #name, nullptr, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICORE(name, ...) \
  ::ascot::aclnn::Request("aclnnAddKernel", #name, executor, {__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_DSA(name, ...) \
  ::ascot::aclnn::NotModelled("the random-number unit's " #name)
