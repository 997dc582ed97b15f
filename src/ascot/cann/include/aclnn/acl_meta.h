// The tensors, scalars and arrays that a program hands to an aclnn call. cann/aclnn/meta.py makes
// and keeps them.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "ascot/host.h"

struct aclOpExecutor;
struct aclTensor;
struct aclScalar;
struct aclIntArray;
struct aclFloatArray;
struct aclBoolArray;
struct aclTensorList;
struct aclScalarList;
using aclnnStatus = int32_t;
constexpr aclnnStatus OK = 0;

namespace ascot::aclnn {

template <class T, class... Arguments>
T* Make(const char* function, Arguments... arguments) {
  return reinterpret_cast<T*>(Host(function, arguments...));
}

// Copies one of a tensor's lists of sizes, for the caller to free with delete[].
inline aclnnStatus GetSizes(const aclTensor* tensor, const char* field, int64_t** sizes,
                            uint64_t* count) {
  if (!tensor || !sizes || !count) return 161001;
  *sizes = new int64_t[25];
  *count = Host("aclnnGetSizes", tensor, field, *sizes);
  return OK;
}

}  // namespace ascot::aclnn

inline aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum,
                                  aclDataType dataType, const int64_t* stride, int64_t offset,
                                  aclFormat format, const int64_t* storageDims,
                                  uint64_t storageDimsNum, void* tensorData) {
  return ascot::aclnn::Make<aclTensor>(__func__, viewDims, viewDimsNum, dataType, stride, offset,
                                       format, storageDims, storageDimsNum, tensorData);
}
inline aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                                 aclDataType dataType, const int64_t* stride, int64_t offset,
                                 aclFormat format, const int64_t* storageDims,
                                 uint64_t storageDimsNum, void* tensorData) {
  aclTensor* fresh = aclCreateTensor(viewDims, viewDimsNum, dataType, stride, offset, format,
                                     storageDims, storageDimsNum, tensorData);
  return ascot::Host("aclnnMoveTensor", tensor, fresh);
}
inline aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return ascot::aclnn::Make<aclScalar>(__func__, value, dataType);
}
inline aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return ascot::aclnn::Make<aclIntArray>(__func__, value, size);
}
inline aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return ascot::aclnn::Make<aclFloatArray>(__func__, value, size);
}
inline aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return ascot::aclnn::Make<aclBoolArray>(__func__, value, size);
}
inline aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return ascot::aclnn::Make<aclTensorList>(__func__, value, size);
}
inline aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return ascot::aclnn::Make<aclScalarList>(__func__, value, size);
}

inline aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return ascot::Host(__func__, tensor, offset);
}
inline aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return ascot::Host(__func__, tensor, format);
}
inline aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return ascot::Host(__func__, tensor, dataType);
}
inline aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** address) {
  return ascot::Host(__func__, tensor, address);
}
inline aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* address) {
  return ascot::Host(__func__, tensor, address);
}

// Phase two uses up an executor, unless it was made repeatable.
inline aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return ascot::Host(__func__, executor);
}
inline aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return ascot::Host(__func__, executor);
}

// As in CANN, destroying a list destroys its items.
#define ASCOT_DESTROY(Kind)                                      \
  inline aclnnStatus aclDestroy##Kind(const acl##Kind* object) { \
    return ascot::Host("aclnnDestroy", object);                  \
  }
#define ASCOT_ARRAY(Kind)                                                         \
  ASCOT_DESTROY(Kind)                                                             \
  inline aclnnStatus aclGet##Kind##Size(const acl##Kind* array, uint64_t* size) { \
    return ascot::Host("aclnnGetLength", array, size);                            \
  }
ASCOT_DESTROY(Tensor)
ASCOT_DESTROY(Scalar)
ASCOT_ARRAY(IntArray)
ASCOT_ARRAY(FloatArray)
ASCOT_ARRAY(BoolArray)
ASCOT_ARRAY(TensorList)
ASCOT_ARRAY(ScalarList)
#undef ASCOT_ARRAY
#undef ASCOT_DESTROY

inline aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** sizes, uint64_t* count) {
  return ascot::aclnn::GetSizes(tensor, "view_shape", sizes, count);
}
inline aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** sizes, uint64_t* count) {
  return ascot::aclnn::GetSizes(tensor, "storage_shape", sizes, count);
}
inline aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** sizes, uint64_t* count) {
  return ascot::aclnn::GetSizes(tensor, "strides", sizes, count);
}

// An executor reads a tensor's address when it runs, so it needs no index.
inline aclnnStatus aclSetTensorAddr(aclOpExecutor*, size_t, aclTensor* tensor, void* address) {
  return aclSetRawTensorAddr(tensor, address);
}
inline constexpr auto& aclSetInputTensorAddr = aclSetTensorAddr;
inline constexpr auto& aclSetOutputTensorAddr = aclSetTensorAddr;
inline aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor*, size_t, size_t item,
                                           aclTensorList* tensors, void* address) {
  return ascot::Host("aclnnSetItemAddress", tensors, item, address);
}
inline constexpr auto& aclSetDynamicInputTensorAddr = aclSetDynamicTensorAddr;
inline constexpr auto& aclSetDynamicOutputTensorAddr = aclSetDynamicTensorAddr;
