#include "../shared/arch35/mark.h"
#include "arch35/report_key.h"
#include "kernel_operator.h"

template <bool kFlag, int kWidth, typename T>
__global__ __aicore__ void report(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(ReportData, data, tiling);
  auto* out = reinterpret_cast<DTYPE_Y*>(y);
  out[0] = kFlag * kWidth;
  out[1] = sizeof(T);
  out[2] = kChipMark + FROM_CMAKE * HIGH_PERFORMANCE;
  out[3] = data.pairs[1].high;
  if (kWidth == 3) {
    // Only auto-sync would order these two.
    AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 8);
    AscendC::Duplicate(tile, 1.0f, 8);
    tile.GetValue(0);  // races
  }
}
