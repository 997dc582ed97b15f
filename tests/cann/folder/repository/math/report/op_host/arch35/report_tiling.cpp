#include "../../op_kernel/arch35/report_key.h"
#include "math/shared/op_host/blocks.h"
#include "register/op_impl_registry.h"

namespace ops {

static const int kOwn = 1;

static ge::graphStatus Tile(gert::TilingContext* context) {
  const ReportData data{{3}, {{1, -2}, {3, -4}}, 0.5};
  context->GetRawTilingData()->Append(data);
  ASCENDC_TPL_SEL_PARAM(context, true, *context->GetAttrs()->GetInt(0),
                        context->GetInputDesc(0)->GetDataType());
  return context->SetBlockDim(SharedBlocks());
}

IMPL_OP_OPTILING(Report).Tiling(Tile);

}  // namespace ops
