// Kernels name this part of CANN beside kernel_operator.h, which has all that is modelled.
#include "kernel_operator.h"
