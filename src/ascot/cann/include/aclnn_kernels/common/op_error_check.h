// Checks of an aclnn call's arguments. One that fails logs why, then runs its `leave` statement.
#pragma once

#include "opdev/op_log.h"
#include "opdev/shape_utils.h"

// This ends in a block, because operators write these checks with and without a semicolon.
#define ASCOT_REFUSE(is_wrong, status, leave, ...) \
  if (is_wrong) {                                  \
    OP_LOGE(status, __VA_ARGS__);                  \
    leave;                                         \
  }
#define ASCOT_INVALID(is_wrong, leave, ...) \
  ASCOT_REFUSE(is_wrong, ACLNN_ERR_PARAM_INVALID, leave, __VA_ARGS__)
#define ASCOT_TEXT(value) ::op::ToString(value).GetString()
#define ASCOT_CHECK_SHAPE(is_wrong, tensor, shape, relation, leave)                      \
  ASCOT_INVALID(is_wrong, leave, "%s has shape %s, which must " relation " %s", #tensor, \
                ASCOT_TEXT((tensor)->GetViewShape()), ASCOT_TEXT(shape))
#define ASCOT_CHECK_RANK(tensor, is_wrong, rank, relation, leave)                               \
  ASCOT_INVALID((tensor)->GetViewShape().GetDimNum() is_wrong static_cast<size_t>(rank), leave, \
                "%s has shape %s, but must have " relation " %zu axes", #tensor,                \
                ASCOT_TEXT((tensor)->GetViewShape()), static_cast<size_t>(rank))

inline bool IsNullptr(const void* pointer, const char* name, const char* file = __builtin_FILE(),
                      int line = __builtin_LINE()) {
  if (!pointer) ascot::aclnn::LogError(file, line, ACLNN_ERR_PARAM_NULLPTR, "%s is null", name);
  return !pointer;
}

// Whether every size fits in 32 bits.
static inline bool CheckDims(const aclTensor* tensor) {
  const op::Shape& shape = tensor->GetViewShape();
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
    ASCOT_INVALID(shape[axis] > INT32_MAX, return false, "shape %s is too large", ASCOT_TEXT(shape))
  }
  return true;
}

#define OP_CHECK_NULL(pointer, leave) \
  ASCOT_REFUSE((pointer) == nullptr, ACLNN_ERR_PARAM_NULLPTR, leave, "%s is null", #pointer)
#define OP_CHECK_COMM_INPUT(size, executor)           \
  OP_CHECK_NULL(size, return ACLNN_ERR_PARAM_NULLPTR) \
  OP_CHECK_NULL(executor, return ACLNN_ERR_PARAM_NULLPTR)
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE(failed, leave, ...) \
  ASCOT_REFUSE(failed, ACLNN_ERR_INNER_STATIC_WORKSPACE_INVALID, leave, __VA_ARGS__)
#define OP_CHECK_INFERSHAPE(failed, leave, ...) \
  ASCOT_REFUSE(failed, ACLNN_ERR_INNER_INFERSHAPE_ERROR, leave, __VA_ARGS__)
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(a, b, leave) \
  ASCOT_INVALID((a)->Size() != (b)->Size(), leave, "%s and %s must have one length", #a, #b)

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, allowed, leave)                                       \
  ASCOT_INVALID(!::op::CheckType((tensor)->GetDataType(), allowed), leave,                       \
                "%s is %s, but must be one of %s", #tensor, ASCOT_TEXT((tensor)->GetDataType()), \
                ASCOT_TEXT(allowed))
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, dtype, leave)                                          \
  ASCOT_INVALID((tensor)->GetDataType() != (dtype), leave, "%s is %s, but must be %s", #tensor, \
                ASCOT_TEXT((tensor)->GetDataType()), ASCOT_TEXT(dtype))
#define OP_CHECK_DTYPE_NOT_SAME(a, b, leave) OP_CHECK_DTYPE_NOT_MATCH(a, (b)->GetDataType(), leave)
#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave)                              \
  ASCOT_INVALID(!::op::CanCast(from, to), leave, "a result of %s cannot be cast to %s", \
                ASCOT_TEXT(from), ASCOT_TEXT(to))

#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, leave) \
  ASCOT_CHECK_SHAPE((tensor)->GetViewShape() != (shape), tensor, shape, "equal", leave)
#define OP_CHECK_SHAPE_NOT_EQUAL(a, b, leave) \
  OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(a, (b)->GetViewShape(), leave)
#define OP_CHECK_SHAPE_AND_SCALAR_EQUAL(a, b, leave) \
  if ((a)->Numel() != 1 || (b)->Numel() != 1) {      \
    OP_CHECK_SHAPE_NOT_EQUAL(a, b, leave)            \
  }
#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, leave)                                     \
  ASCOT_CHECK_SHAPE(!::op::CheckBroadcastShape((tensor)->GetViewShape(), shape), tensor, shape, \
                    "broadcast with", leave)
#define OP_CHECK_BROADCAST(a, b, leave) OP_CHECK_BROADCAST_WITH_SHAPE(a, (b)->GetViewShape(), leave)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(a, b, result, leave)                                   \
  ASCOT_CHECK_SHAPE(!::op::BroadcastInferShape((a)->GetViewShape(), (b)->GetViewShape(), result), \
                    a, (b)->GetViewShape(), "broadcast with", leave)
#define OP_CHECK_WRONG_DIMENSION(tensor, rank, leave) \
  ASCOT_CHECK_RANK(tensor, !=, rank, "exactly", leave)
#define OP_CHECK_MAX_DIM(tensor, rank, leave) ASCOT_CHECK_RANK(tensor, >, rank, "at most", leave)
#define OP_CHECK_MIN_DIM(tensor, rank, leave) ASCOT_CHECK_RANK(tensor, <, rank, "at least", leave)

static inline bool CheckReduceOutShape(const aclTensor* inferred, const aclTensor* out) {
  OP_CHECK_SHAPE_AND_SCALAR_EQUAL(out, inferred, return false)
  return true;
}
