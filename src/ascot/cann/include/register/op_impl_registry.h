// Registering an operator's shape inference and tiling. cann/folder/driver.cc calls them.
#pragma once

// Operators rely on getting these through CANN's headers.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "../exe_graph/runtime/infer_shape_context.h"
#include "../exe_graph/runtime/tiling_context.h"
#include "../graph/ascend_string.h"
#include "../securec.h"

using UINT32 = uint32_t;

namespace ascot {

// All that is registered for one type of operator.
struct Implementation {
  static Implementation& Of(const char* type);

  ge::graphStatus (*infer_shape)(gert::InferShapeContext*);
  ge::graphStatus (*infer_dtype)(gert::InferDataTypeContext*);
  ge::graphStatus (*tiling)(gert::TilingContext*);
  ge::graphStatus (*parse)(gert::TilingParseContext*);
  void* (*make_compile_info)();
  void (*drop_compile_info)(void*);
  // Bit i stands for the definition's input or output i.
  uint64_t value_dependent, shape_from_data;
};

}  // namespace ascot

// Defines a method that accepts a setting which has no effect on a simulated launch.
#define ASCOT_IGNORED(Name)    \
  template <class... Args>     \
  auto& Name(const Args&...) { \
    return *this;              \
  }

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
  using Indices = std::initializer_list<int32_t>;
  using Self = OpImplRegisterV2&;

 public:
  using InferShapeKernelFunc = UINT32 (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = UINT32 (*)(InferShapeRangeContext*);
  using InferDataTypeKernelFunc = UINT32 (*)(InferDataTypeContext*);
  using TilingKernelFunc = UINT32 (*)(TilingContext*);
  using TilingParseFunc = UINT32 (*)(TilingParseContext*);

  explicit OpImplRegisterV2(const char* type) : to_(ascot::Implementation::Of(type)) {}

  Self InferShape(InferShapeKernelFunc function) { return Set(to_.infer_shape, function); }
  Self InferDataType(InferDataTypeKernelFunc function) { return Set(to_.infer_dtype, function); }
  Self Tiling(TilingKernelFunc function, size_t = 0) { return Set(to_.tiling, function); }

  Self InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
      return context->SetOutputDataType(0, context->GetInputDataType(0));
    });
  }

  template <class CompileInfo>
  Self TilingParse(TilingParseFunc function) {
    to_.make_compile_info = []() -> void* { return new CompileInfo(); };
    to_.drop_compile_info = [](void* info) { delete static_cast<CompileInfo*>(info); };
    return Set(to_.parse, function);
  }

  Self InputsDataDependency(Indices inputs) { return Mark(to_.value_dependent, inputs); }
  Self TilingInputsDataDependency(Indices inputs, std::initializer_list<TilingPlacement> = {}) {
    return InputsDataDependency(inputs);
  }
  Self OutputShapeDependOnCompute(Indices outputs) { return Mark(to_.shape_from_data, outputs); }
  Self HostInputs(Indices) { return *this; }
  Self NullableOutputs(Indices) { return *this; }
  ASCOT_IGNORED(InferShapeRange)
  ASCOT_IGNORED(InferFormat)
  ASCOT_IGNORED(GenSimplifiedKey)
  ASCOT_IGNORED(PrivateAttr)

 private:
  template <class Function>
  Self Set(Function& slot, Function function) {
    slot = function;
    return *this;
  }

  Self Mark(uint64_t& bits, Indices indices) {
    for (int32_t index : indices) bits |= uint64_t{1} << index;
    return *this;
  }

  ascot::Implementation& to_;
};

}  // namespace gert

#define ASCOT_JOIN_AGAIN(a, b) a##b
#define ASCOT_NUMBERED(name, number) ASCOT_JOIN_AGAIN(name, number)
#define IMPL_OP(type) \
  static const auto ASCOT_NUMBERED(ascot_registered_, __COUNTER__) = ::gert::OpImplRegisterV2(#type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
