#include "native/kernels.h"

#define ASCOT_QUOTE(text) #text
#define ASCOT_NAME_OF(macro) ASCOT_QUOTE(macro)

namespace ascot::ASCOT_ISA {

extern const KernelTable KERNELS = {
    ASCOT_NAME_OF(ASCOT_ISA), masked_scatter, masked_compact, select, sign, uniform};

}  // namespace ascot::ASCOT_ISA
