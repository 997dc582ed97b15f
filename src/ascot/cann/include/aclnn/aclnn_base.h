#pragma once

#include "aclnn/acl_meta.h"

inline aclnnStatus aclnnInit(const char* /*configPath*/) { return OK; }
inline aclnnStatus aclnnFinalize() { return OK; }
