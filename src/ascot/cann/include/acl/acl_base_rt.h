#pragma once

#include "acl_base.h"
