// ACL's types and status codes.
#pragma once

#include "ascot/host.h"

#define ACL_FUNC_VISIBILITY

// Defines a call that the Python function of the same name serves.
#define ASCOT_ACL(name, parameters, ...) \
  inline aclError name parameters { return ::ascot::Host(#name, ##__VA_ARGS__); }

using aclError = int;
using aclrtContext = void*;
using aclrtStream = void*;
using aclrtEvent = void*;
using aclFloat16 = uint16_t;

// clang-format off
constexpr aclError
    ACL_SUCCESS = 0, ACL_ERROR_NONE = 0,
    ACL_ERROR_INVALID_PARAM = 100000, ACL_ERROR_UNINITIALIZE = 100001,
    ACL_ERROR_REPEAT_INITIALIZE = 100002, ACL_ERROR_INVALID_FILE = 100003,
    ACL_ERROR_UNSUPPORTED_DATA_TYPE = 100026, ACL_ERROR_REPEAT_FINALIZE = 100037,
    ACL_ERROR_RT_PARAM_INVALID = 107000, ACL_ERROR_RT_INVALID_DEVICEID = 107001,
    ACL_ERROR_RT_CONTEXT_NULL = 107002, ACL_ERROR_RT_STREAM_CONTEXT = 107003,
    ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID = 107006,
    ACL_ERROR_BAD_ALLOC = 200000, ACL_ERROR_API_NOT_SUPPORT = 200001,
    ACL_ERROR_INVALID_DEVICE = 200002, ACL_ERROR_FEATURE_UNSUPPORTED = 200006,
    ACL_ERROR_RT_FEATURE_NOT_SUPPORT = 207000, ACL_ERROR_RT_MEMORY_ALLOCATION = 207001,
    ACL_ERROR_INTERNAL_ERROR = 500000, ACL_ERROR_FAILURE = 500001, ACL_ERROR_RT_FAILURE = 500003,
    ACL_ERROR_RT_STREAM_SYNC_TIMEOUT = 507046;

enum aclDataType {
  ACL_DT_UNDEFINED = -1, ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_INT32, ACL_UINT8,
  ACL_INT16 = 6, ACL_UINT16, ACL_UINT32, ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_BOOL, ACL_STRING,
  ACL_COMPLEX64 = 16, ACL_COMPLEX128, ACL_BF16 = 27, ACL_INT4 = 29, ACL_UINT1,
  ACL_COMPLEX32 = 33, ACL_HIFLOAT8, ACL_FLOAT8_E5M2, ACL_FLOAT8_E4M3FN, ACL_FLOAT8_E8M0,
  ACL_FLOAT6_E3M2, ACL_FLOAT6_E2M3, ACL_FLOAT4_E2M1, ACL_FLOAT4_E1M2
};

enum aclFormat {
  ACL_FORMAT_UNDEFINED = -1, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND, ACL_FORMAT_NC1HWC0,
  ACL_FORMAT_FRACTAL_Z, ACL_FORMAT_NC1HWC0_C04 = 12, ACL_FORMAT_HWCN = 16, ACL_FORMAT_NDHWC = 27,
  ACL_FORMAT_FRACTAL_NZ = 29, ACL_FORMAT_NCDHW, ACL_FORMAT_NDC1HWC0 = 32, ACL_FRACTAL_Z_3D,
  ACL_FORMAT_NC = 35, ACL_FORMAT_NCL = 47
};

enum aclLogLevel { ACL_DEBUG, ACL_INFO, ACL_WARNING, ACL_ERROR };

enum aclDeviceInfo {
  ACL_DEVICE_INFO_UNDEFINED = -1, ACL_DEVICE_INFO_AI_CORE_NUM, ACL_DEVICE_INFO_VECTOR_CORE_NUM,
  ACL_DEVICE_INFO_L2_SIZE
};
// clang-format on

ASCOT_ACL(aclGetDeviceCapability, (uint32_t device, aclDeviceInfo what, int64_t* value), device,
          what, value)

inline const char* aclrtGetSocName() {
  return reinterpret_cast<const char*>(ascot::Host(__func__));
}

inline size_t aclDataTypeSize(aclDataType type) {
  constexpr uint8_t kBytes[] = {4, 2, 1, 4, 1, 0, 2, 2, 4, 8, 8, 8, 1, 0, 0, 0, 8, 16};
  if (type == ACL_BF16) return 2;
  if (type >= ACL_COMPLEX32) return type == ACL_COMPLEX32 ? 4 : type <= ACL_FLOAT8_E8M0;
  return size_t(type) < sizeof kBytes ? kBytes[type] : 0;
}

// Programs convert whole arrays with these two, so they stay in C++.
inline float aclFloat16ToFloat(aclFloat16 bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = fraction ? __builtin_nanf("") : __builtin_inff();
  if (exponent < 31)
    size = __builtin_ldexpf(exponent ? fraction + 1024 : 2 * fraction, exponent - 25);
  return bits >> 15 ? -size : size;
}

inline aclFloat16 aclFloatToFloat16(float value) {
  const int sign = __builtin_signbit(value) ? 0x8000 : 0;
  const float size = __builtin_fabsf(value);
  if (!(size < 65520)) return sign | (size == size ? 0x7C00 : 0x7E00);
  const int power = size < 0x1p-14f ? -14 : __builtin_ilogbf(size);
  // Rounding up to the next power of two carries into the exponent.
  return sign | (((power + 14) << 10) + int(__builtin_rintf(__builtin_ldexpf(size, 10 - power))));
}
