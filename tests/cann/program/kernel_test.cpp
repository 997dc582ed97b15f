// A kernel unit test in the form that CANN's CPU twin takes.
#include "gtest/gtest.h"
#ifdef __CCE_KT_TEST__
#include "tikicpulib.h"
#endif

// The C library has functions of both names.
template <class T>
__global__ __aicore__ void erf(GM_ADDR y, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(Tiling, data, tiling);
  AscendC::GlobalTensor<T> yGm;
  yGm.SetGlobalBuffer((__gm__ T*)y);
  yGm.SetValue(AscendC::GetBlockIdx() * data.stride, TILING_KEY_IS(3) ? 3 : 1);  // store
}

extern "C" __global__ __aicore__ void select(GM_ADDR y, GM_ADDR tiling) { erf<float>(y, tiling); }

struct Marks : testing::Test {
  uint8_t* y = (uint8_t*)AscendC::GmAlloc(128);
  uint8_t* tiling = (uint8_t*)AscendC::GmAlloc(sizeof(Tiling));
  void SetUp() override {
    const Tiling data{16};
    std::memcpy(tiling, &data, sizeof data);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
  }
  void TearDown() override { AscendC::GmFree(y), AscendC::GmFree(tiling); }
};

TEST_F(Marks, TooManyBlocks) { ICPU_RUN_KF(erf<int>, 3, y, tiling); }

TEST_F(Marks, Template) {
  ICPU_SET_TILING_KEY(3);
  ICPU_RUN_KF(erf<int>, 2, y, tiling);
  EXPECT_EQ(((int*)y)[16], 3);
}

TEST_F(Marks, Plain) {
  ICPU_RUN_KF(select, 2, y, tiling);
  EXPECT_EQ(((float*)y)[16], 3);
}

TEST_F(Marks, Lambda) {
  auto kernel = [](GM_ADDR y, GM_ADDR tiling) { ::erf<int>(y, tiling); };
  ICPU_RUN_KF(kernel, 1, y, tiling);
  EXPECT_EQ(((int*)y)[0], 3);
}
