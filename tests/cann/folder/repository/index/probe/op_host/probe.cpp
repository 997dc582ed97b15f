// One file in the form that msopgen writes, with every kind of input, output and attribute.
#include <stdexcept>

#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF_ARR(float, 2, weights);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)

BEGIN_TILING_DATA_DEF(ProbeData)
TILING_DATA_FIELD_DEF(int16_t, lists);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(int32_t, limit);
TILING_DATA_FIELD_DEF(int64_t, corner);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Probe, ProbeData)

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::RuntimeAttrs* attrs = context->GetAttrs();
  const std::string mode = attrs->GetStr(0);
  const int zero = context->GetBlockDim();
  if (mode == "divide") return 1 / zero;                                // divides
  if (mode == "null") return context->GetOutputDesc(9)->GetDataType();  // follows null
  if (mode == "throw") throw std::runtime_error("no \"way\"");
  if (mode == "silent") return ge::GRAPH_FAILED;
  if (mode == "idle") return ge::GRAPH_SUCCESS;

  ProbeData data;
  data.set_lists(context->GetIrInputInstanceInfo(0)->GetInstanceNum());
  ProbeData other;
  other.inner = data.inner;  // a copy writes to the same values
  other.inner.set_flag(*attrs->GetBool(1));
  data.inner.set_weights(attrs->GetListFloat(2)->GetData());
  data.set_limit(*context->GetRequiredInputTensor(2)->GetData<int32_t>());
  data.set_corner(static_cast<const int64_t*>(attrs->GetListListInt(3)->Get(1)->GetData())[0]);
  data.SaveToBuffer(context->GetRawTilingData()->GetData(),
                    context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());

  platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + 64;
  if (context->InputIsView(0) || context->GetDynamicInputStride(0, 0)) return ge::GRAPH_FAILED;
  context->SetTilingKey(context->GetOptionalInputShape(1) ? 2 : 1);
  return context->SetBlockDim(1);
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = {*context->GetRequiredInputTensor(2)->GetData<int32_t>()};
  *context->GetOutputShape(1) = {3};
  return ge::GRAPH_SUCCESS;
}

class Probe : public OpDef {
 public:
  explicit Probe(const char* name) : OpDef(name) {
    Input("rows").ParamType(DYNAMIC).DataType({ge::DT_INT32, ge::DT_INT4, ge::DT_INT64});
    Input("bias").ParamType(OPTIONAL).Follow("rows");
    Input("limit").ParamType(REQUIRED).DataTypeList({ge::DT_INT32}).ValueDepend(REQUIRED);
    Input("calls").ParamType(REQUIRED).DataTypeList({ge::DT_INT32});
    Output("firsts")
        .ParamType(REQUIRED)
        .Follow("rows", FollowType::DTYPE)
        .OutputShapeDependOnCompute();
    Output("seen").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT}).InitValue(7);
    Output("calls").ParamType(REQUIRED).DataTypeList({ge::DT_INT32});
    Attr("mode").AttrType(OPTIONAL).String("plain");
    Attr("flag").AttrType(OPTIONAL).Bool(true);
    Attr("weights").AttrType(OPTIONAL).ListFloat({0.1, 2});
    Attr("table").AttrType(REQUIRED).ListListInt();
    SetInferShape(InferShape);
    AICore().SetTiling(optiling::Tile).AddConfig("ascend310b").AddConfig("ascend910b");
  }
};

OP_ADD(Probe);

}  // namespace ops
