#pragma once

// An operator repository has a header of this name, with helpers of its own.
#if __has_include_next(<aclnn_util.h>)
#include_next <aclnn_util.h>
#else
#define ACLNN_API __attribute__((visibility("default")))
#endif
