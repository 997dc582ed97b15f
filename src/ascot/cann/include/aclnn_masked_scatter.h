#pragma once
#if __has_include_next(<aclnn_masked_scatter.h>)
#include_next <aclnn_masked_scatter.h>
#else
#include <aclnnop/aclnn_masked_scatter.h>
#endif
