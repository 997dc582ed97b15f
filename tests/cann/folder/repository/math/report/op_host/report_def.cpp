// Report writes out the template arguments that its kernel was built with.
#include "register/op_def_registry.h"

namespace ops {

// The tiling has this name too, so the two files cannot be compiled as one.
static const int kOwn = 0;

class Report : public OpDef {
 public:
  explicit Report(const char* name) : OpDef(name) {
    Input("x")
        .DataType({ge::DT_FLOAT16, ge::DT_FLOAT16})
        .Format({ge::FORMAT_NCHW, ge::FORMAT_NCHW});
    Output("y").DataType({ge::DT_INT16, ge::DT_INT32});
    Attr("width").AttrType(REQUIRED).Int(16);
    OpAICoreConfig newer;
    newer.Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT});
    newer.ExtendCfgInfo("opFile.value", "report_apt");
    AICore().AddConfig("ascend950", newer).AddConfig("ascend910b");
  }
};

OP_ADD(Report);

IMPL_OP_INFERSHAPE(Report)
    .InferShape([](gert::InferShapeContext* context) {
      *context->GetOutputShape(0) = {4};
      return ge::GRAPH_SUCCESS;
    })
    .InferDataType([](gert::InferDataTypeContext* context) {
      return context->SetOutputDataType(0, ge::DT_INT32);
    });

}  // namespace ops
