// A kernel, and the host function that tiles and launches it.
#include "leaky_relu.h"

#include <algorithm>

#include "kernel_operator.h"
#include "tiling/platform/platform_ascendc.h"

using namespace AscendC;

constexpr uint32_t TILE = 1024;

struct Tiling {
  uint32_t count, tilesPerCore;
  float slope;
};

__global__ __vector__ void leaky_relu(__gm__ float* x, __gm__ float* y, Tiling tiling) {
  GlobalTensor<float> xGm, yGm;
  xGm.SetGlobalBuffer(x);
  yGm.SetGlobalBuffer(y);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  pipe.InitBuffer(inputs, 2, TILE * sizeof(float));
  pipe.InitBuffer(outputs, 2, TILE * sizeof(float));

  uint32_t first = GetBlockIdx() * tiling.tilesPerCore * TILE;
  uint32_t end = min(first + tiling.tilesPerCore * TILE, tiling.count);
  for (uint32_t start = first; start < end; start += TILE) {
    uint32_t length = min(TILE, end - start);
    DataCopyExtParams bytes{1, uint32_t(length * sizeof(float)), 0, 0, 0};
    LocalTensor<float> in = inputs.AllocTensor<float>();
    DataCopyPad(in, xGm[start], bytes, DataCopyPadExtParams<float>{});
    inputs.EnQue(in);

    in = inputs.DeQue<float>();
    LocalTensor<float> out = outputs.AllocTensor<float>();
    AscendC::LeakyRelu(out, in, tiling.slope, length);
    outputs.EnQue(out);
    inputs.FreeTensor(in);

    out = outputs.DeQue<float>();
#ifdef BUG
    DataCopy(yGm[start], out, TILE);  // the last tile is shorter than this
#else
    DataCopyPad(yGm[start], out, bytes);
#endif
    outputs.FreeTensor(out);
  }
}

void LeakyRelu(float* x, float* y, uint32_t count, float slope, aclrtStream stream) {
  uint32_t cores = platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv();
  uint32_t tiles = (count + TILE - 1) / TILE;
  uint32_t tilesPerCore = std::max((tiles + cores - 1) / cores, 1u);
  uint32_t blocks = std::max((tiles + tilesPerCore - 1) / tilesPerCore, 1u);
  leaky_relu<<<blocks, nullptr, stream>>>(x, y, Tiling{count, tilesPerCore, slope});
}
