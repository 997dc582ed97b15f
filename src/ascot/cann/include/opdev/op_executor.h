// An executor is the list of steps that phase one makes and phase two runs. It also owns the
// tensors, scalars and arrays that phase one allocates.
#pragma once

#include "aclnn/two_phase.h"
#include "opdev/data_type_utils.h"
#include "opdev/op_def.h"
#include "opdev/op_dfx.h"

// cann/aclnn/executor.py holds its state.
struct aclOpExecutor {
  aclOpExecutor(const aclOpExecutor&) = delete;

  aclTensor* AllocTensor(const op::Shape& shape, op::DataType dtype,
                         op::Format format = ge::FORMAT_ND) {
    return ascot::aclnn::Make<aclTensor>("aclnnAllocTensor", this, &shape, dtype, format);
  }
  aclTensor* AllocTensor(const op::Shape& storage_shape, const op::Shape& original_shape,
                         op::DataType dtype, op::Format storage_format,
                         op::Format original_format) {
    aclTensor* tensor = AllocTensor(original_shape, dtype, original_format);
    tensor->SetStorageShape(storage_shape);
    tensor->SetStorageFormat(storage_format);
    return tensor;
  }
  // INFER_SHAPE gives this one its shape.
  aclTensor* AllocTensor(op::DataType dtype, op::Format storage_format,
                         op::Format original_format) {
    return AllocTensor({}, {}, dtype, storage_format, original_format);
  }
  aclTensor* AllocHostTensor(const op::Shape& shape, op::DataType dtype) {
    return ascot::aclnn::Make<aclTensor>("aclnnAllocHostTensor", this, &shape, dtype);
  }
  template <class T>
  aclTensor* AllocHostTensor(const T* values, uint64_t size, op::DataType dtype) {
    return ascot::aclnn::Make<aclTensor>("aclnnValuesToTensor", this, values, size,
                                         ascot::aclnn::DataTypeOf<T>(), dtype);
  }

  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset) {
    return ascot::aclnn::Make<aclTensor>("aclnnCreateView", this, tensor, &shape, offset);
  }
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape,
                        const op::Shape& storage_shape, const op::Strides& strides,
                        int64_t offset) {
    aclTensor* view = CreateView(tensor, shape, offset);
    view->SetStorageShape(storage_shape);
    view->SetViewStrides(strides);
    return view;
  }

  aclIntArray* AllocIntArray(const int64_t* values, uint64_t size) {
    return Own(aclCreateIntArray(values, size));
  }
  aclFloatArray* AllocFloatArray(const float* values, uint64_t size) {
    return Own(aclCreateFloatArray(values, size));
  }
  aclBoolArray* AllocBoolArray(const bool* values, uint64_t size) {
    return Own(aclCreateBoolArray(values, size));
  }
  aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t size) {
    return Own(aclCreateTensorList(tensors, size));
  }
  aclScalarList* AllocScalarList(const aclScalar* const* scalars, uint64_t size) {
    return Own(aclCreateScalarList(scalars, size));
  }
  aclScalar* AllocScalar(const void* data, op::DataType dtype) {
    return Own(aclCreateScalar(const_cast<void*>(data), op::ToAclDataType(dtype)));
  }
  template <class T>
  aclScalar* AllocScalar(T value) {
    return AllocScalar(&value, ascot::aclnn::DataTypeOf<T>());
  }

  const aclTensor* ConvertToTensor(const aclScalar* value, op::DataType dtype) {
    return ascot::aclnn::Make<aclTensor>("aclnnScalarToTensor", this, value, dtype);
  }
  template <class T>
  const aclTensor* ConvertToTensor(const T* values, uint64_t size, op::DataType dtype) {
    return AllocHostTensor(values, size, dtype);
  }
  template <class T>
  const aclTensor* ConvertToTensor(const ascot::aclnn::Array<T>* values, op::DataType dtype) {
    return values ? AllocHostTensor(values->GetData(), values->Size(), dtype) : nullptr;
  }

  uint64_t GetWorkspaceSize() const { return ascot::Host("aclnnWorkspaceSize", this); }
  // Nothing is cached between calls here.
  void AbandonCache(bool = false) {}
  void AddTensorRelation(const aclTensor*, const aclTensor*) {}

 private:
  template <class T>
  T* Own(T* object) {
    return ascot::aclnn::Make<T>("aclnnOwn", this, object);
  }
};

class UniqueExecutor {
 public:
  explicit UniqueExecutor(const char* /*function*/)
      : executor_(ascot::aclnn::Make<aclOpExecutor>("aclnnCreateExecutor")) {}
  UniqueExecutor(const UniqueExecutor&) = delete;
  ~UniqueExecutor() {
    if (owns_) aclDestroyAclOpExecutor(executor_);
  }
  aclOpExecutor* get() const { return executor_; }
  aclOpExecutor* operator->() const { return executor_; }
  void ReleaseTo(aclOpExecutor** executor) {
    *executor = executor_;
    owns_ = false;
  }

 private:
  aclOpExecutor* executor_;
  bool owns_ = true;
};

inline aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t size, aclOpExecutor* executor,
                                       aclrtStream stream,
                                       const char* function = __builtin_FUNCTION()) {
  return ascot::aclnn::PhaseTwo(function, workspace, size, executor, stream);
}
