// Host code's logging and checking macros. Errors are kept, to say why a call was refused.
#pragma once

#include <unistd.h>

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "../../exe_graph/runtime/shape.h"
#include "../../graph/utils/type_utils.h"

namespace ascot {

enum LogLevel { kDebug, kInfo, kWarning, kError };

// Each has its file, line and message, apart by tabs.
inline std::vector<std::string> logged_errors;

// CANN's own variable chooses how much is printed. By default nothing is.
inline bool Prints(LogLevel level) {
  const char* lowest = getenv("ASCEND_GLOBAL_LOG_LEVEL");
  return lowest && level >= atoi(lowest);
}

inline void Log(LogLevel level, const char* file, int line, const char* op, const char* format,
                ...) {
  constexpr const char* kNames[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
  char message[1024], record[2048];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  // Some code passes its message in place of the operator's name.
  if (!*format) snprintf(message, sizeof message, "%s", op);
  if (Prints(level)) fprintf(stderr, "[%s] %s:%d: %s\n", kNames[level], file, line, message);
  snprintf(record, sizeof record, "%s\t%d\t%s", file, line, message);
  if (level == kError) logged_errors.push_back(record);
}

inline std::string LogText(const std::string& text) { return text; }
inline std::string LogText(int64_t number) { return std::to_string(number); }

}  // namespace ascot

namespace Ops::Base {

inline std::string ToString(ge::DataType dtype) {
  return ge::TypeUtils::DataTypeToSerialString(dtype);
}
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

inline std::string ToString(const gert::Shape& shape) {
  std::string text;
  for (size_t i = 0; i < shape.GetDimNum(); ++i) text += (i ? ", " : "") + std::to_string(shape[i]);
  return "[" + text + "]";
}

inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::string text;
  for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
  return "[" + text + "]";
}

}  // namespace Ops::Base

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define ASCOT_LOG(level, op, ...)                                             \
  do {                                                                        \
    if (::ascot::level == ::ascot::kError || ::ascot::Prints(::ascot::level)) \
      ::ascot::Log(::ascot::level, __FILE__, __LINE__, #op, "" __VA_ARGS__);  \
  } while (false)

// aclnn's opdev/op_log.h has these names too.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#define OP_LOGD(...) ASCOT_LOG(kDebug, __VA_ARGS__)
#define OP_LOGI(...) ASCOT_LOG(kInfo, __VA_ARGS__)
#define OP_LOGW(...) ASCOT_LOG(kWarning, __VA_ARGS__)
#define OP_LOGE(...) ASCOT_LOG(kError, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE

#define OP_CHECK_IF(condition, log, leave) \
  do {                                     \
    if (condition) {                       \
      log;                                 \
      leave;                               \
    }                                      \
  } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                          \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), \
              return ::ge::GRAPH_FAILED)

#define ASCOT_INVALID(format, name, got, more)                                     \
  OP_LOGE(, format, ::ascot::LogText(name).c_str(), ::ascot::LogText(got).c_str(), \
          ::ascot::LogText(more).c_str())
#define ASCOT_NEEDS(what, op, ...) \
  ASCOT_INVALID("the " what " of %s is %s, but must be %s", __VA_ARGS__)
#define ASCOT_BECAUSE(what, op, ...) ASCOT_INVALID("invalid " what " of %s (%s): %s", __VA_ARGS__)

#define OP_LOGE_WITH_INVALID_INPUT(op, name) \
  OP_LOGE(op, "%s is missing", ::ascot::LogText(name).c_str())
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) ASCOT_NEEDS("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) ASCOT_NEEDS("size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) ASCOT_NEEDS("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) ASCOT_NEEDS("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) ASCOT_NEEDS("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) ASCOT_NEEDS("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) ASCOT_NEEDS("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) ASCOT_NEEDS("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) ASCOT_NEEDS("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) ASCOT_NEEDS("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) ASCOT_NEEDS("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) ASCOT_NEEDS("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) ASCOT_NEEDS("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) ASCOT_NEEDS("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) ASCOT_NEEDS("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) ASCOT_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) ASCOT_BECAUSE("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) ASCOT_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) ASCOT_BECAUSE("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) ASCOT_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) ASCOT_BECAUSE("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) ASCOT_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) ASCOT_BECAUSE("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) ASCOT_BECAUSE("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) ASCOT_BECAUSE("dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) ASCOT_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) ASCOT_BECAUSE("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) ASCOT_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) ASCOT_BECAUSE("tensor counts", __VA_ARGS__)

// A repository's own macros pass a name that they have looked up, which is never evaluated here.
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE
#define REPORT_INNER_ERR_MSG(...) static_cast<void>(0)
