// Ascend C's vector API on ascot's simulator. These headers hold no instruction's meaning: each
// call goes, with its file and line, to the Python code in ascot.asc.
#pragma once

#include "ascot/debug.h"
#include "ascot/entry.h"
#include "ascot/group_barrier.h"
#include "ascot/keywords.h"
#include "ascot/library.h"
#include "ascot/shaped_copies.h"
#include "ascot/sync.h"
#include "ascot/system.h"
#include "ascot/tensor_lists.h"
#include "ascot/tensor_traits.h"
#include "ascot/tiling.h"
#include "ascot/tpipe.h"
#include "ascot/traits.h"
#include "ascot/unmodelled.h"
#include "ascot/vector.h"

#if __NPU_ARCH__ == 3510
#include "ascot/registers.h"
#endif
