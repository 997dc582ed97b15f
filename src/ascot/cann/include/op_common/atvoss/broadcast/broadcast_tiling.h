// ATVOSS's templates are not modelled. Operators also include this for the headers that it brings.
#pragma once

#include "../../log/log.h"
#include "../../op_host/tiling_base_util.h"
#include "../../op_host/util/platform_util.h"
