#pragma once
#if __has_include_next(<aclnn_select_with_bytes_mask.h>)
#include_next <aclnn_select_with_bytes_mask.h>
#else
#include <aclnnop/aclnn_select_with_bytes_mask.h>
#endif
