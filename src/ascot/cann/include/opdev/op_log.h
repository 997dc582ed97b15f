// Errors go to standard error and to aclGetRecentErrMsg. The other levels are dropped.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "ascot/host.h"
#include "opdev/op_errno.h"

namespace ascot::aclnn {

inline void LogError(const char* file, int line, long status, const char* format, ...) {
  char text[1024];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  Host("aclnnLogError", file, line, status, static_cast<const char*>(text));
}

}  // namespace ascot::aclnn

// The tiling's log/log.h has macros of the same names, whose first argument is the operator.
#undef OP_LOGE
#undef OP_LOGW
#undef OP_LOGI
#undef OP_LOGD
#define OP_LOGE(status, ...) ::ascot::aclnn::LogError(__FILE__, __LINE__, status, __VA_ARGS__)
#define OP_LOGW(...) ((void)0)
#define OP_LOGI(...) ((void)0)
#define OP_LOGD(...) ((void)0)
#ifndef OP_LOGE_WITHOUT_REPORT
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#endif

#ifndef unlikely
#define likely(condition) (condition)
#define unlikely(condition) (condition)
#endif

#undef OP_CHECK
#define OP_CHECK(holds, log, leave) \
  do {                              \
    if (!(holds)) {                 \
      log;                          \
      leave;                        \
    }                               \
  } while (false)
#define OP_CHECK_NO_RETURN(holds, log) OP_CHECK(holds, log, )
#define CHECK_COND(holds, status, ...) OP_CHECK(holds, OP_LOGE(status, __VA_ARGS__), return status)
#define CHECK_RET(holds, result)                                                               \
  OP_CHECK(holds, ::ascot::aclnn::LogError(__FILE__, __LINE__, 0, "%s does not hold", #holds), \
           return result)
#define OP_CHECK_NOTNULL(pointer) \
  CHECK_COND((pointer) != nullptr, ACLNN_ERR_PARAM_NULLPTR, "%s is null", #pointer)
#define CHECK_RET_CODE(call, ...)                                         \
  do {                                                                    \
    const int ascot_status = (call);                                      \
    CHECK_COND(ascot_status == ACLNN_SUCCESS, ascot_status, __VA_ARGS__); \
  } while (false)
