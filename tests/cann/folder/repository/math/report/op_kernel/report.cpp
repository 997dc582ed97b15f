#include "simt_api/asc_simt.h"

__global__ __aicore__ void report(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  y[threadIdx.x] = 0;
}
