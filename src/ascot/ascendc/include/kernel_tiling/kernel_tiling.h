// In CANN this holds the tiling structs of library calls such as Matmul. None of the calls that
// the simulator models has one.
#pragma once

#include <stdint.h>
