#pragma once
#if __has_include_next(<aclnn_sign.h>)
#include_next <aclnn_sign.h>
#else
#include <aclnnop/aclnn_sign.h>
#endif
