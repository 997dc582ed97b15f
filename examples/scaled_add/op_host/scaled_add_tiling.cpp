#include "../op_kernel/scaled_add_tiling_data.h"
#include "../op_kernel/scaled_add_tiling_key.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kBuffers = 6;  // three queues of two
constexpr int64_t kLeastShare = 1024;

struct ScaledAddCompileInfo {
  int64_t cores;
  uint64_t ubBytes;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  auto* info = context->GetCompiledInfo<ScaledAddCompileInfo>();
  platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  info->cores = platform.GetCoreNumAiv();
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, info->ubBytes);
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  using namespace Ops::Base;
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(shape != context->GetInputShape(1)->GetStorageShape(),
              OP_LOGE(context, "x2 must have the shape of x1, %s", ToString(shape).c_str()),
              return ge::GRAPH_FAILED);
  const auto* info = context->GetCompileInfo<ScaledAddCompileInfo>();
  const int64_t elementBytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());

  auto* data = context->GetTilingData<ScaledAddTilingData>();
  data->total = shape.GetShapeSize();
  data->share = CeilAlign(CeilDiv(data->total, info->cores), kLeastShare);
  data->tile = FloorAlign<int64_t>(info->ubBytes / kBuffers, kBlockBytes) / elementBytes;
  data->alpha = *context->GetAttrs()->GetFloat(0);

  context->SetBlockDim(CeilDiv(data->total, data->share));
  context->SetTilingKey(GET_TPL_TILING_KEY(data->alpha != 1));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ScaledAdd).Tiling(Tile).TilingParse<ScaledAddCompileInfo>(Parse);

}  // namespace optiling
