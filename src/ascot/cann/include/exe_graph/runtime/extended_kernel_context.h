// One call of an operator, which every context describes.
//
// Tensors are counted in two ways. An "IR index" is a place in the definition. A plain index counts
// the tensors that the call has: a dynamic input adds several, and an absent optional one adds
// none.
#pragma once

#include <vector>

#include "runtime_attrs.h"
#include "tensor.h"

namespace gert {

struct AnchorInstanceInfo {
  size_t GetInstanceStart() const { return start; }
  size_t GetInstanceNum() const { return count; }

  size_t start, count;
};

}  // namespace gert

namespace ascot {

// The inputs of a call, or its outputs.
struct CallTensors {
  gert::Tensor* At(size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }
  const gert::AnchorInstanceInfo* Declared(size_t ir_index) {
    return ir_index < declared.size() ? &declared[ir_index] : nullptr;
  }
  gert::Tensor* At(size_t ir_index, size_t item) {
    const auto* place = Declared(ir_index);
    return place && item < place->count ? At(place->start + item) : nullptr;
  }

  std::vector<gert::Tensor> tensors;
  std::vector<gert::AnchorInstanceInfo> declared;
};

}  // namespace ascot

// Defines the four ways to ask for something about an input, from a function of its tensor.
#define ASCOT_INPUT_GETTERS(What, of)                                                            \
  auto GetInput##What(size_t index) const { return of(node.inputs.At(index)); }                  \
  auto GetRequiredInput##What(size_t ir_index) const { return of(node.inputs.At(ir_index, 0)); } \
  auto GetOptionalInput##What(size_t ir_index) const { return of(node.inputs.At(ir_index, 0)); } \
  auto GetDynamicInput##What(size_t ir_index, size_t item) const {                               \
    return of(node.inputs.At(ir_index, item));                                                   \
  }

namespace gert {

struct ComputeNodeInfo {
  const char* GetNodeType() const { return type; }
  const char* GetNodeName() const { return type; }
  size_t GetInputsNum() const { return inputs.tensors.size(); }
  size_t GetOutputsNum() const { return outputs.tensors.size(); }
  size_t GetIrInputsNum() const { return inputs.declared.size(); }
  size_t GetIrOutputsNum() const { return outputs.declared.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const {
    return inputs.Declared(ir_index);
  }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const {
    return outputs.Declared(ir_index);
  }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.At(index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.At(index); }
  const RuntimeAttrs* GetAttrs() const { return &attributes; }

  const char* type = "";
  mutable ascot::CallTensors inputs, outputs;
  RuntimeAttrs attributes;
};

class ExtendedKernelContext {
  static const CompileTimeTensorDesc* DescOf(const Tensor* tensor) { return tensor; }
  static const Tensor* Itself(const Tensor* tensor) { return tensor; }

 protected:
  const ComputeNodeInfo& node;

 public:
  explicit ExtendedKernelContext(const ComputeNodeInfo& call) : node(call) {}

  const ComputeNodeInfo* GetComputeNodeInfo() const { return &node; }
  const char* GetNodeType() const { return node.type; }
  const char* GetNodeName() const { return node.type; }
  const RuntimeAttrs* GetAttrs() const { return node.GetAttrs(); }
  size_t GetComputeNodeInputNum() const { return node.GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return node.GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const {
    return node.inputs.Declared(ir_index);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const {
    return node.outputs.Declared(ir_index);
  }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node.outputs.At(index); }
  ASCOT_INPUT_GETTERS(Desc, DescOf)
  ASCOT_INPUT_GETTERS(Tensor, Itself)
};

}  // namespace gert
