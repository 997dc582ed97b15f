// The names and sizes of element types and formats.
#pragma once

#include <string>

#include "../ascend_string.h"
#include "../types.h"

namespace ge {

struct TypeUtils {
  static bool GetDataTypeLength(DataType dtype, uint32_t& bytes) {
    if (GetSizeByDataType(dtype) < 0) return false;
    bytes = GetSizeByDataType(dtype);
    return true;
  }

  static std::string DataTypeToSerialString(DataType dtype) {
    if (dtype == 27) return "DT_BFLOAT16";
#define ASCOT_X(name, number, size) dtype == number ? "DT_" #name:
    return ASCOT_GE_DTYPES(ASCOT_X) "UNDEFINED";
#undef ASCOT_X
  }

  static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
  static AscendString DataTypeToAscendString(DataType dtype) {
    return DataTypeToSerialString(dtype).c_str();
  }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
};

}  // namespace ge
