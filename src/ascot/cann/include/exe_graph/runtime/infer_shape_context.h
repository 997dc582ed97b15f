// What the functions that infer shapes and dtypes are given.
#pragma once

#include "extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
  static Shape* Mutable(Tensor* tensor) { return tensor ? &tensor->MutableOriginShape() : nullptr; }
  static const Shape* ShapeOf(Tensor* tensor) { return Mutable(tensor); }

 public:
  using ExtendedKernelContext::ExtendedKernelContext;
  ASCOT_INPUT_GETTERS(Shape, ShapeOf)
  Shape* GetOutputShape(size_t index) { return Mutable(node.outputs.At(index)); }
};

class InferDataTypeContext : public ExtendedKernelContext {
  static ge::DataType DtypeOf(const Tensor* tensor) {
    return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED;
  }

 public:
  using ExtendedKernelContext::ExtendedKernelContext;
  ASCOT_INPUT_GETTERS(DataType, DtypeOf)
  ge::DataType GetOutputDataType(size_t index) const { return DtypeOf(node.outputs.At(index)); }

  ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype) {
    Tensor* output = node.outputs.At(index);
    if (output) output->SetDataType(dtype);
    return output ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
  }
};

template <class T>
class Range {
 public:
  Range(T* min = nullptr, T* max = nullptr) : min_(min), max_(max) {}
  T* GetMin() const { return min_; }
  T* GetMax() const { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }

 private:
  T *min_, *max_;
};

using TensorRange = Range<Tensor>;

// Ranges are for graphs with unknown sizes. Code that infers them compiles, and is never called.
class InferShapeRangeContext : public ExtendedKernelContext {
  static const Range<Shape>* NoShapes(Tensor*) { return nullptr; }
  static const TensorRange* NoTensors(Tensor*) { return nullptr; }

 public:
  ASCOT_INPUT_GETTERS(ShapeRange, NoShapes)
  ASCOT_INPUT_GETTERS(TensorRange, NoTensors)
  Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

}  // namespace gert
