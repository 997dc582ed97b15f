#include "register/op_impl_registry.h"

IMPL_OP_OPTILING(Report).Tiling([](gert::TilingContext* context) {
  return context->SetBlockDim(2);
});
