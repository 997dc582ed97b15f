// Collects the first element of each row, plus the bias. `seen` reports what else the kernel got.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void probe(GM_ADDR rows, GM_ADDR bias, GM_ADDR limit,
                                            GM_ADDR calls, GM_ADDR firsts, GM_ADDR seen,
                                            GM_ADDR calls_out, GM_ADDR shapes, GM_ADDR workspace,
                                            GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const auto* list = reinterpret_cast<uint64_t*>(rows);
  const uint64_t* addresses = list + list[0] / 8;
  DTYPE_ROWS offset = -1;
  if (TILING_KEY_IS(1)) offset = 0;
  if (TILING_KEY_IS(2)) offset = *reinterpret_cast<DTYPE_BIAS*>(bias);
  for (int i = 0; i < data.lists; ++i) {
    reinterpret_cast<DTYPE_FIRSTS*>(firsts)[i] =
        *reinterpret_cast<DTYPE_ROWS*>(addresses[i]) + offset;
  }
  reinterpret_cast<uint64_t*>(shapes)[0] = 1;
  reinterpret_cast<uint64_t*>(shapes)[1] = data.lists;
  reinterpret_cast<float*>(seen)[0] = data.inner.flag * data.inner.weights[1] + data.corner;
  reinterpret_cast<float*>(seen)[1] = AscendC::GetUserWorkspace(workspace)[63];
  ++*reinterpret_cast<DTYPE_CALLS_REF*>(calls_out);
}
