// y = 2 * x. The attribute `fault` plants one of several faults, so that one build serves all
// tests.
#include "../op_kernel/twice_tiling_data.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace ops {
class Twice : public OpDef {
 public:
  explicit Twice(const char* name) : OpDef(name) {
    Input("x")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("y")
        .ParamType(REQUIRED)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Attr("fault").AttrType(OPTIONAL).Int(0);
    AICore().AddConfig("ascend910b");
  }
};
OP_ADD(Twice);

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Twice).InferShape(InferShape);
}  // namespace ops

namespace optiling {
static ge::graphStatus Tile(gert::TilingContext* context) {
  auto* data = context->GetTilingData<TwiceTilingData>();
  int64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  data->total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  data->fault = *context->GetAttrs()->GetInt(0);
  data->tile = 1024;
  data->perCore = ((data->total + cores - 1) / cores + 63) / 64 * 64;
  if (data->fault == -1 || (data->fault == -2 && data->total % 2)) return ge::GRAPH_FAILED;
  if (data->fault == -5) return context->SetBlockDim(0);
  if (data->fault == -3) data->tile /= 1 - data->total % 2;  // host crash
  static int64_t calls = 0;
  if (data->fault == -4) data->total += 64 * calls++;
  context->SetBlockDim((data->total + data->perCore - 1) / data->perCore);
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Twice).Tiling(Tile);
}  // namespace optiling
