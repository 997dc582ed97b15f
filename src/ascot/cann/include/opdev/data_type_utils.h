#pragma once

#include "opdev/common_types.h"

namespace op {

inline bool CheckType(DataType dtype, const std::initializer_list<DataType>& allowed) {
  for (DataType each : allowed) {
    if (each == dtype) return true;
  }
  return false;
}

inline ge::AscendString ToString(const std::initializer_list<DataType>& dtypes) {
  std::string text;
  for (DataType dtype : dtypes)
    text.append(text.empty() ? "" : ", ").append(ToString(dtype).GetString());
  return text.c_str();
}

inline bool IsComplexType(DataType dtype) {
  return CheckType(dtype, {ge::DT_COMPLEX32, ge::DT_COMPLEX64, ge::DT_COMPLEX128});
}

inline bool IsFloatingType(DataType dtype) {
  return CheckType(dtype, {ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_DOUBLE}) ||
         (ge::DT_HIFLOAT8 <= dtype && dtype <= ge::DT_FLOAT4_E1M2);
}

inline bool IsIntegralType(DataType dtype, bool include_bool = false) {
  if (dtype == ge::DT_BOOL) return include_bool;
  return CheckType(dtype, {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_UINT8,
                           ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64});
}

// A result may not lose its imaginary part or its fraction, and only a bool becomes a bool.
inline bool CanCast(DataType from, DataType to) {
  if (to == ge::DT_BOOL) return from == to;
  return IsComplexType(from) ? IsComplexType(to) : !(IsFloatingType(from) && IsIntegralType(to));
}

// The result is DT_UNDEFINED where there is no common type.
inline DataType PromoteType(DataType a, DataType b) {
  return static_cast<DataType>(ascot::Host("aclnnPromoteType", a, b));
}

constexpr DataType ToOpDataType(aclDataType dtype) {
  return dtype == ACL_DT_UNDEFINED ? DataType::DT_UNDEFINED : static_cast<DataType>(dtype);
}
constexpr aclDataType ToAclDataType(DataType dtype) {
  return dtype == DataType::DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(dtype);
}

}  // namespace op
