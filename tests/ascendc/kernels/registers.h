// Runs one vector function on three buffers of UB. The tests generate the functions.
#include "kernel_operator.h"

using namespace AscendC;
using namespace AscendC::Reg;

constexpr uint32_t kBytes = 2048;
constexpr auto UPDATE = PostLiteral::POST_MODE_UPDATE;
constexpr auto BLOCKS = DataCopyMode::DATA_BLOCK_COPY;
constexpr auto MERGING = MaskMergeMode::MERGING;
constexpr auto HIGHEST = HighLowPart::HIGHEST;

// The registers that a case starts with. `some` and `others` are masks of random bits.
#define GIVEN(Type, trait)                                                    \
  using T = Type;                                                             \
  T *x = (T*)xs, *y = (T*)ys, *z = (T*)zs;                                    \
  RegTensor<T, trait> a, b, r, s;                                             \
  MaskReg all = CreateMask<T, MaskPattern::ALL, trait>(), some, others, m, n; \
  UnalignReg u;                                                               \
  LoadAlign(a, x);                                                            \
  LoadAlign(b, y);                                                            \
  LoadAlign(r, (T*)(xs + 512));                                               \
  LoadAlign(some, ys + 1024);                                                 \
  LoadAlign(others, ys + 1056)

template <class T, class Register>
RegTensor<T>& As(Register& source) {
  return (RegTensor<T>&)source;
}

using Function = void(uint8_t*, uint8_t*, uint8_t*);
extern Function* const kFunctions[];

__global__ __aicore__ void run(GM_ADDR x, GM_ADDR y, GM_ADDR z, int number) {
  TPipe pipe;
  TBuf<> buffers[3];
  GlobalTensor<uint8_t> arrays[3];
  LocalTensor<uint8_t> locals[3];
  GM_ADDR addresses[] = {x, y, z};
  for (int i = 0; i < 3; ++i) {
    pipe.InitBuffer(buffers[i], kBytes);
    locals[i] = buffers[i].Get<uint8_t>();
    arrays[i].SetGlobalBuffer(addresses[i]);
    DataCopy(locals[i], arrays[i], kBytes);
  }
  PipeBarrier<PIPE_ALL>();
  kFunctions[number]((uint8_t*)locals[0].GetPhyAddr(), (uint8_t*)locals[1].GetPhyAddr(),
                     (uint8_t*)locals[2].GetPhyAddr());
  PipeBarrier<PIPE_ALL>();
  DataCopy(arrays[2], locals[2], kBytes);
}
