#include "aclnn_blend.h"

#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "opdev/aicpu/aicpu_task.h"
#include "opdev/op_dfx.h"
#include "shared/wider.h"

using namespace op;

namespace l0op {

const aclTensor* BroadcastTo(const aclTensor*, const aclIntArray*, aclOpExecutor*);
const aclTensor* ZerosLike(const aclTensor*, aclOpExecutor*);
const aclTensor* Cholesky(const aclTensor*, aclOpExecutor*);

OP_TYPE_REGISTER(ScaledAdd);

static const aclTensor* ScaledAdd(const aclTensor* x1, const aclTensor* x2, float alpha,
                                  aclOpExecutor* executor) {
  L0_DFX(ScaledAdd, x1, x2);
  aclTensor* y = executor->AllocTensor(x1->GetDataType(), Format::FORMAT_ND, Format::FORMAT_ND);
  if (x1->GetDataType() == DataType::DT_DOUBLE) {
    static internal::AicpuTaskSpace space("ScaledAdd", ge::DEPEND_IN_SHAPE);
    ADD_TO_LAUNCHER_LIST_AICPU(ScaledAdd, OP_ATTR_NAMES(), OP_INPUT(x1, x2), OP_OUTPUT(y));
  }
  if (alpha == -1) return Cholesky(x1, executor);
  if (alpha == -2) ADD_TO_LAUNCHER_LIST_AICORE(Erfc, OP_INPUT(x1), OP_OUTPUT(y));
  CHECK_RET(INFER_SHAPE(ScaledAdd, OP_INPUT(x1, x2), OP_OUTPUT(y), OP_ATTR(alpha)) == OK, nullptr);
  if (alpha == -3) y = const_cast<aclTensor*>(ZerosLike(x1, executor));
  auto status =
      ADD_TO_LAUNCHER_LIST_AICORE(ScaledAdd, OP_ATTR(alpha), OP_INPUT(x1, x2), OP_OUTPUT(y));
  return status == ACLNN_SUCCESS ? y : nullptr;
}

}  // namespace l0op

aclnnStatus aclnnBlendGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                       const aclScalar* alpha, aclTensor* out, uint64_t* size,
                                       aclOpExecutor** result) {
  L2_DFX_PHASE_1(aclnnBlend, DFX_IN(self, other, alpha), DFX_OUT(out));
  OP_CHECK_NULL(other, return ACLNN_ERR_PARAM_NULLPTR);
  Shape shape;
  OP_CHECK_BROADCAST_AND_INFER_SHAPE(self, other, shape, return ACLNN_ERR_PARAM_INVALID);
  auto owner = CREATE_EXECUTOR();
  aclOpExecutor* executor = owner.get();
  const DataType dtype = Wider(self, other);
  const aclIntArray* sizes =
      executor->AllocIntArray(ToShapeVector(shape).data(), shape.GetDimNum());
  auto prepared = [&](const aclTensor* x) {
    x = l0op::Cast(l0op::Contiguous(x, executor), dtype, executor);
    return x->GetViewShape() == shape ? x : l0op::BroadcastTo(x, sizes, executor);
  };
  const aclTensor* y = l0op::ScaledAdd(prepared(self), prepared(other), alpha->ToFloat(), executor);
  CHECK_RET(y != nullptr, ACLNN_ERR_INNER_NULLPTR);
  CHECK_RET(l0op::ViewCopy(y, out, executor) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  *size = owner->GetWorkspaceSize();
  owner.ReleaseTo(result);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnBlend(void* workspace, uint64_t size, aclOpExecutor* executor,
                       aclrtStream stream) {
  L2_DFX_PHASE_2(aclnnBlend);
  return CommonOpExecutorRun(workspace, size, executor, stream);
}
