// CANN's host runtime, ACL. Python serves its calls: see cann/acl/.
#pragma once

#include "acl_rt.h"

ASCOT_ACL(aclInit, (const char* config), config)
ASCOT_ACL(aclFinalize, ())

inline const char* aclGetRecentErrMsg() {
  return reinterpret_cast<const char*>(ascot::Host(__func__));
}
