// The graph engine's status codes, element types and formats.
#pragma once

#include <cstddef>
#include <cstdint>

#include "c_types.h"

// A file that holds a kernel too has these names as macros, for the kernel's #if lines.
#ifdef DT_FLOAT
#undef DT_FLOAT
#undef DT_FLOAT16
#undef DT_INT8
#undef DT_INT32
#undef DT_UINT8
#undef DT_INT16
#undef DT_UINT16
#undef DT_UINT32
#undef DT_INT64
#undef DT_UINT64
#undef DT_DOUBLE
#undef DT_BOOL
#undef DT_BF16
#undef DT_INT4
#undef DT_HIFLOAT8
#undef DT_FLOAT8_E5M2
#undef DT_FLOAT8_E4M3FN
#undef DT_FLOAT8_E8M0
#undef DT_FLOAT4_E2M1
#undef DT_FLOAT4_E1M2
#endif

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644, GRAPH_MEM_OPERATE_FAILED = 50331539,
                      GRAPH_NULL_PTR = 50331538, GRAPH_MEMCPY_FAILED = 50331537,
                      GRAPH_MEMSET_FAILED = 50331536, GRAPH_MATH_CAL_FAILED = 50331429,
                      GRAPH_ADD_OVERFLOW = 50331428, GRAPH_MUL_OVERFLOW = 50331427;
constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF;

constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;
constexpr uint32_t kBitNumOfOneByte = 8;

#define ASCOT_X(name, number, size) DT_##name = number,
enum DataType { ASCOT_GE_DTYPES(ASCOT_X) };
#undef ASCOT_X
#define ASCOT_X(name, number) FORMAT_##name = number,
enum Format { ASCOT_GE_FORMATS(ASCOT_X) };
#undef ASCOT_X

inline int GetSizeByDataType(DataType dtype) {
#define ASCOT_X(name, number, size) dtype == number ? size:
  return ASCOT_GE_DTYPES(ASCOT_X) - 1;
#undef ASCOT_X
}

inline int64_t GetSizeInBytes(int64_t count, DataType dtype) {
  const int size = GetSizeByDataType(dtype);
  if (count < 0 || size < 0) return -1;
  if (size < kDataTypeSizeBitOffset) return count * size;
  return (count * (size - kDataTypeSizeBitOffset) + 7) / 8;
}

inline const char* GetFormatName(Format format) {
#define ASCOT_X(name, number) format == number ? #name:
  return ASCOT_GE_FORMATS(ASCOT_X) "UNKNOWN";
#undef ASCOT_X
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }

}  // namespace ge
