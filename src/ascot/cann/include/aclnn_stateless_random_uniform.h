#pragma once
#if __has_include_next(<aclnn_stateless_random_uniform.h>)
#include_next <aclnn_stateless_random_uniform.h>
#else
#include <aclnnop/aclnn_stateless_random_uniform.h>
#endif
