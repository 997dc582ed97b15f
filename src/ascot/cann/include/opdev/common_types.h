// The insides of aclTensor, aclScalar and the arrays, as a hand-written aclnn sees them.
// cann/aclnn/objects.py makes these objects, and has the same layouts.
#pragma once

// Operators rely on CANN's header to bring these in.
#include <algorithm>
#include <array>
#include <cfloat>
#include <climits>
#include <cmath>
#include <complex>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "aclnn/aclnn_base.h"
#include "exe_graph/runtime/shape.h"
#include "graph/utils/type_utils.h"
#include "opdev/fast_vector.h"
#include "opdev/fp16_t.h"
#include "securec.h"

namespace op {

constexpr uint64_t MAX_DIM_NUM = 25;
using Strides = FVector<int64_t, MAX_DIM_NUM>;
using ShapeVector = Strides;
using Shape = gert::Shape;
using Format = ge::Format;
using DataType = ge::DataType;

inline ge::AscendString ToString(DataType dtype) {
  return ge::TypeUtils::DataTypeToAscendString(dtype);
}
inline size_t TypeSize(DataType dtype) { return ge::GetSizeByDataType(dtype); }

inline void ToShape(const int64_t* sizes, uint64_t count, Shape& shape) {
  shape.SetScalar();
  for (uint64_t axis = 0; axis < count; ++axis) shape.AppendDim(sizes[axis]);
}
inline void ToShape(const ShapeVector& sizes, Shape& shape) {
  ToShape(sizes.data(), sizes.size(), shape);
}
inline ShapeVector ToShapeVector(const Shape& shape) {
  return ShapeVector(&shape[0], &shape[0] + shape.GetDimNum());
}

inline void ToContiguousStrides(const Shape& shape, Strides& strides) {
  Shape steps = shape;
  for (int64_t axis = shape.GetDimNum(), step = 1; axis-- > 0; step *= shape[axis])
    steps[axis] = step;
  strides = ToShapeVector(steps);
}

}  // namespace op

namespace ascot::aclnn {

// The memory that a tensor and its views share.
struct Storage {
  enum Place : int64_t { kDevice, kHost, kWorkspace } place;
  void* address;
  int64_t offset;  // In elements.
};

inline ge::AscendString Describe(const void* object) { return Make<char>("aclnnDescribe", object); }

template <class T>
constexpr op::DataType DataTypeOf() {
  using op::DataType;
  constexpr DataType kSigned[] = {DataType::DT_INT8, DataType::DT_INT16, DataType::DT_INT32,
                                  DataType::DT_INT64};
  constexpr DataType kUnsigned[] = {DataType::DT_UINT8, DataType::DT_UINT16, DataType::DT_UINT32,
                                    DataType::DT_UINT64};
  if (std::is_same_v<T, bool>) return DataType::DT_BOOL;
  if (std::is_integral_v<T>)
    return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
  if (std::is_same_v<T, op::fp16_t>) return DataType::DT_FLOAT16;
  if (std::is_same_v<T, op::bfloat16>) return DataType::DT_BF16;
  if (std::is_same_v<T, std::complex<float>>) return DataType::DT_COMPLEX64;
  if (std::is_same_v<T, std::complex<double>>) return DataType::DT_COMPLEX128;
  return std::is_same_v<T, float> ? DataType::DT_FLOAT : DataType::DT_DOUBLE;
}

template <class T>
struct Array {
  T& operator[](uint64_t index) { return values_[index]; }
  const T& operator[](uint64_t index) const { return values_[index]; }
  uint64_t Size() const { return size_; }
  const T* GetData() const { return values_; }
  ge::AscendString ToString() const { return Describe(this); }

 private:
  T* values_;
  uint64_t size_;
};

}  // namespace ascot::aclnn

struct aclIntArray : ascot::aclnn::Array<int64_t> {};
struct aclFloatArray : ascot::aclnn::Array<float> {};
struct aclBoolArray : ascot::aclnn::Array<bool> {};
struct aclTensorList : ascot::aclnn::Array<aclTensor*> {};
struct aclScalarList : ascot::aclnn::Array<aclScalar*> {};

struct aclTensor {
  aclTensor(const aclTensor&) = delete;

  const op::Shape& GetViewShape() const { return view_shape_; }
  const op::Shape& GetStorageShape() const { return storage_shape_; }
  const op::Shape& GetOriginalShape() const { return original_shape_; }
  op::Strides GetViewStrides() const { return op::ToShapeVector(strides_); }
  int64_t GetViewOffset() const { return offset_; }
  op::Format GetViewFormat() const { return view_format_; }
  op::Format GetStorageFormat() const { return storage_format_; }
  op::Format GetOriginalFormat() const { return original_format_; }
  op::DataType GetDataType() const { return dtype_; }
  ascot::aclnn::Storage* GetStorage() const { return storage_; }
  void* GetStorageAddr() const { return storage_->address; }
  int64_t GetStorageOffset() const { return storage_->offset; }
  bool IsFromWorkspace() const { return storage_->place == storage_->kWorkspace; }
  void* GetData() const {
    return static_cast<char*>(storage_->address) +
           (storage_->offset + offset_) * op::TypeSize(dtype_);
  }
  int64_t Size() const { return storage_shape_.GetShapeSize(); }
  int64_t Numel() const { return view_shape_.GetShapeSize(); }
  bool IsEmpty() const { return Numel() == 0; }
  ge::AscendString ToString() const { return ascot::aclnn::Describe(this); }

  // This also makes the strides contiguous.
  void SetViewShape(const op::Shape& shape) {
    op::Strides strides;
    op::ToContiguousStrides(view_shape_ = shape, strides);
    SetViewStrides(strides);
  }
  void SetStorageShape(const op::Shape& shape) const { storage_shape_ = shape; }
  void SetOriginalShape(const op::Shape& shape) const { original_shape_ = shape; }
  void SetViewStrides(const op::Strides& strides) { op::ToShape(strides, strides_); }
  void SetViewOffset(int64_t offset) const { offset_ = offset; }
  void SetViewFormat(op::Format format) { view_format_ = format; }
  void SetStorageFormat(op::Format format) { storage_format_ = format; }
  void SetOriginalFormat(op::Format format) { original_format_ = format; }
  void SetDataType(op::DataType dtype) { dtype_ = dtype; }
  template <class T>
  void SetData(int64_t index, T value, op::DataType dtype) {
    ascot::Host("aclnnConvert", &value, ascot::aclnn::DataTypeOf<T>(),
                static_cast<char*>(GetData()) + index * op::TypeSize(dtype), dtype);
  }
  void SetStorageAddr(void* address) const { storage_->address = address; }
  void SetStorageOffset(int64_t offset) const { storage_->offset = offset; }
  void SetFromWorkspace(bool is) const {
    storage_->place = is ? storage_->kWorkspace : storage_->kDevice;
  }

 private:
  ascot::aclnn::Storage* storage_;
  mutable op::Shape view_shape_, strides_, storage_shape_, original_shape_;
  mutable int64_t offset_ = 0;
  op::DataType dtype_;
  op::Format view_format_, storage_format_, original_format_;
};

struct aclScalar {
  aclScalar(const aclScalar&) = delete;

  const void* GetData() const { return bytes_; }
  uint64_t Size() const { return op::TypeSize(dtype_); }
  op::DataType GetDataType() const { return dtype_; }
  ge::AscendString ToString() const { return ascot::aclnn::Describe(this); }

  bool ToBool() const { return To<bool>(); }
  int8_t ToInt8() const { return To<int8_t>(); }
  int16_t ToInt16() const { return To<int16_t>(); }
  int32_t ToInt32() const { return To<int32_t>(); }
  int64_t ToInt64() const { return To<int64_t>(); }
  uint8_t ToUint8() const { return To<uint8_t>(); }
  uint16_t ToUint16() const { return To<uint16_t>(); }
  uint32_t ToUint32() const { return To<uint32_t>(); }
  uint64_t ToUint64() const { return To<uint64_t>(); }
  op::fp16_t ToFp16() const { return To<op::fp16_t>(); }
  op::bfloat16 ToBf16() const { return To<op::bfloat16>(); }
  float ToFloat() const { return To<float>(); }
  double ToDouble() const { return To<double>(); }
  std::complex<float> ToComplex64() const { return To<std::complex<float>>(); }
  std::complex<double> ToComplex128() const { return To<std::complex<double>>(); }

  template <class T>
  bool CheckOverflows() const {
    return ascot::Host("aclnnScalarOverflows", this, ascot::aclnn::DataTypeOf<T>());
  }

 private:
  template <class T>
  T To() const {
    T value;
    ascot::Host("aclnnConvert", bytes_, dtype_, &value, ascot::aclnn::DataTypeOf<T>());
    return value;
  }

  alignas(8) char bytes_[16];
  op::DataType dtype_;
};

template <class T>
auto ToString(const T* object) -> decltype(object->ToString()) {
  return object ? object->ToString() : "nullptr";
}
inline ge::AscendString ToString(aclDataType dtype) {
  return op::ToString(static_cast<op::DataType>(dtype));
}
