#pragma once

#include "../../platform/soc_spec.h"
#include "../../register/op_impl_registry.h"
#include "../../tiling/platform/platform_ascendc.h"

namespace Ops::Base {

// Says whether the chip has vector registers.
template <class Context>
bool IsRegbaseSocVersion(const Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCurNpuArch() ==
         NpuArch::DAV_3510;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one_element{1};
  return shape.IsScalar() ? one_element : shape;
}

}  // namespace Ops::Base
