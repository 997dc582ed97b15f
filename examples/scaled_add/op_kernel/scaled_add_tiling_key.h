// The key has one bit, which says whether x2 is multiplied at all.
#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

ASCENDC_TPL_ARGS_DECL(ScaledAdd, ASCENDC_TPL_BOOL_DECL(kScales, 0, 1));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(kScales, 0, 1)));
