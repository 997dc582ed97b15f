// Kernels for registers.py. Each formula is written twice: on registers, and on tensors in UB.
#include "kernel_operator.h"

using namespace AscendC;

enum class Formula : int32_t { kAdd, kGelu, kHalfScale, kSelect, kSoftmax, kRound, kReverse };

constexpr float kCubic = 0.044715f, kScale = -1.595769f;
constexpr uint32_t kLanes = 64, kRow = 512;

__simd_vf__ void Elementwise(Formula formula, __ubuf__ float* z, __ubuf__ float* x,
                             __ubuf__ float* y, uint32_t count) {
  using namespace Reg;
  RegTensor<float> a, b, c;
  MaskReg mask, greater;
  for (uint16_t i = 0, repeats = count / kLanes; i < repeats; ++i) {
    mask = UpdateMask<float>(count);
    LoadAlign(a, x + i * kLanes);
    if (formula == Formula::kAdd) {
      LoadAlign(b, y + i * kLanes);
      Add(c, a, b, mask);
    } else if (formula == Formula::kSelect) {
      LoadAlign(b, y + i * kLanes);
      Compare<float, CMPMODE::GT>(greater, a, b, mask);
      Select(c, a, b, greater);
    } else {
      Mul(c, a, a, mask);
      Mul(c, c, a, mask);
      Muls(c, c, kCubic, mask);
      Add(c, a, c, mask);
      Muls(c, c, kScale, mask);
      Exp(c, c, mask);
      Adds(c, c, 1.0f, mask);
      Div(c, a, c, mask);
    }
    StoreAlign(z + i * kLanes, c, mask);
  }
}

__simd_vf__ void HalfScale(__ubuf__ half* z, __ubuf__ half* x, uint32_t count) {
  using namespace Reg;
  static constexpr CastTrait kTrait = {RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING,
                                       RoundMode::CAST_RINT};
  RegTensor<half> narrow;
  RegTensor<float> wide;
  for (uint16_t i = 0, repeats = count / kLanes; i < repeats; ++i) {
    MaskReg mask = UpdateMask<float>(count);
    LoadAlign<half, LoadDist::DIST_UNPACK_B16>(narrow, x + i * kLanes);
    Cast<float, half, kTrait>(wide, narrow, mask);
    Muls(wide, wide, kScale, mask);
    Cast<half, float, kTrait>(narrow, wide, mask);
    StoreAlign<half, StoreDist::DIST_PACK_B32>(z + i * kLanes, narrow, mask);
  }
}

__simd_vf__ void Softmax(__ubuf__ float* z, __ubuf__ float* x, uint32_t count) {
  using namespace Reg;
  RegTensor<float> a, top, sum;
  MaskReg all = CreateMask<float>();
  for (uint32_t row = 0; row < count; row += kRow) {
    LoadAlign(top, x + row);
    for (uint16_t i = kLanes; i < kRow; i += kLanes) {
      LoadAlign(a, x + row + i);
      Max(top, top, a, all);
    }
    Reduce<ReduceType::MAX>(top, top, all);
    Duplicate(top, top, all);
    Duplicate(sum, 0.0f);
    for (uint16_t i = 0; i < kRow; i += kLanes) {
      LoadAlign(a, x + row + i);
      ExpSub(a, a, top, all);
      Add(sum, sum, a, all);
      StoreAlign(z + row + i, a, all);
    }
    Reduce<ReduceType::SUM>(sum, sum, all);
    Duplicate(sum, sum, all);
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    for (uint16_t i = 0; i < kRow; i += kLanes) {
      LoadAlign(a, z + row + i);
      Div(a, a, sum, all);
      StoreAlign(z + row + i, a, all);
    }
  }
}

__simd_vf__ void RoundThroughIntegers(__ubuf__ float* z, __ubuf__ float* x, uint32_t count) {
  using namespace Reg;
  static constexpr CastTrait kTrait = {RegLayout::UNKNOWN, SatMode::SAT, MaskMergeMode::ZEROING,
                                       RoundMode::CAST_RINT};
  RegTensor<float> real;
  RegTensor<int32_t> whole;
  for (uint16_t i = 0, repeats = count / kLanes; i < repeats; ++i) {
    MaskReg mask = UpdateMask<float>(count);
    LoadAlign(real, x + i * kLanes);
    Cast<int32_t, float, kTrait>(whole, real, mask);
    Cast<float, int32_t, kTrait>(real, whole, mask);
    StoreAlign(z + i * kLanes, real, mask);
  }
}

__simd_vf__ void Reverse(__ubuf__ float* z, __ubuf__ float* x, uint32_t count) {
  using namespace Reg;
  RegTensor<float> value;
  RegTensor<int32_t> index;
  MaskReg all = CreateMask<float>();
  Arange<int32_t, IndexOrder::DECREASE_ORDER>(index, count - kLanes);
  for (uint32_t i = 0; i < count; i += kLanes) {
    Gather(value, x, (RegTensor<uint32_t>&)index, all);
    StoreAlign(z + i, value, all);
    Adds(index, index, -kLanes, all);
  }
}

using Tile = LocalTensor<float>;

__aicore__ void OnRegisters(Formula formula, Tile c, Tile a, Tile b, uint32_t count) {
  auto z = (__ubuf__ float*)c.GetPhyAddr(), x = (__ubuf__ float*)a.GetPhyAddr();
  if (formula == Formula::kHalfScale) {
    asc_vf_call<HalfScale>((__ubuf__ half*)z, (__ubuf__ half*)x, 2 * count);
  } else if (formula == Formula::kSoftmax) {
    asc_vf_call<Softmax>(z, x, count);
  } else if (formula == Formula::kRound) {
    asc_vf_call<RoundThroughIntegers>(z, x, count);
  } else if (formula == Formula::kReverse) {
    asc_vf_call<Reverse>(z, x, count);
  } else {
    asc_vf_call<Elementwise>(formula, z, x, (__ubuf__ float*)b.GetPhyAddr(), count);
  }
}

__aicore__ void OnTensors(Formula formula, Tile c, Tile a, Tile b, Tile scratch, uint32_t count) {
  if (formula == Formula::kAdd) {
    Add(c, a, b, count);
  } else if (formula == Formula::kSelect) {
    auto greater = scratch.ReinterpretCast<uint8_t>();
    Compare(greater, a, b, CMPMODE::GT, count);
    Select(c, greater, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
  } else if (formula == Formula::kGelu) {
    Mul(c, a, a, count);
    Mul(c, c, a, count);
    Muls(c, c, kCubic, count);
    Add(c, a, c, count);
    Muls(c, c, kScale, count);
    Exp(c, c, count);
    Adds(c, c, 1.0f, count);
    Div(c, a, c, count);
  } else if (formula == Formula::kHalfScale) {
    Cast(scratch, a.ReinterpretCast<half>(), RoundMode::CAST_NONE, 2 * count);
    Muls(scratch, scratch, kScale, 2 * count);
    Cast(c.ReinterpretCast<half>(), scratch, RoundMode::CAST_RINT, 2 * count);
  } else if (formula == Formula::kRound) {
    Cast(scratch.ReinterpretCast<int32_t>(), a, RoundMode::CAST_RINT, count);
    Cast(c, scratch.ReinterpretCast<int32_t>(), RoundMode::CAST_RINT, count);
  } else if (formula == Formula::kReverse) {
    auto offsets = scratch.ReinterpretCast<int32_t>();
    CreateVecIndex(offsets, 1 - int32_t(count), count);
    Muls(offsets, offsets, -4, count);
    Gather(c, a, offsets.ReinterpretCast<uint32_t>(), 0, count);
  } else {
    for (uint32_t row = 0; row < count; row += kRow) {
      ReduceMax(scratch, a[row], scratch[kRow], kRow);
      Adds(c[row], a[row], -scratch.GetValue(0), kRow);
      Exp(c[row], c[row], kRow);
      ReduceSum(scratch, c[row], scratch[kRow], kRow);
      Muls(c[row], c[row], 1 / scratch.GetValue(0), kRow);
    }
  }
}

__global__ __aicore__ void run(GM_ADDR x, GM_ADDR y, GM_ADDR z, int64_t n, uint32_t tile,
                               Formula formula, bool on_registers) {
  GlobalTensor<float> xGm, yGm, zGm;
  xGm.SetGlobalBuffer((__gm__ float*)x);
  yGm.SetGlobalBuffer((__gm__ float*)y);
  zGm.SetGlobalBuffer((__gm__ float*)z);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> xs, ys;
  TQue<TPosition::VECOUT, 1> zs;
  TBuf<> scratch;
  pipe.InitBuffer(xs, 2, tile * 4);
  pipe.InitBuffer(ys, 2, tile * 4);
  pipe.InitBuffer(zs, 2, tile * 4);
  pipe.InitBuffer(scratch, tile * 8);
  const bool has_two_inputs = formula == Formula::kAdd || formula == Formula::kSelect;
  const auto fetch = [&](auto& queue, GlobalTensor<float> from) {
    Tile local = queue.template AllocTensor<float>();
    DataCopy(local, from, tile);
    queue.EnQue(local);
    return queue.template DeQue<float>();
  };
  const int64_t share = n / GetBlockNum(), first = share * GetBlockIdx();
  for (int64_t start = first; start < first + share; start += tile) {
    Tile a = fetch(xs, xGm[start]), b = has_two_inputs ? fetch(ys, yGm[start]) : a;
    Tile c = zs.AllocTensor<float>();
    if (on_registers) {
      OnRegisters(formula, c, a, b, tile);
    } else {
      OnTensors(formula, c, a, b, scratch.Get<float>(), tile);
    }
    zs.EnQue(c);
    xs.FreeTensor(a);
    if (has_two_inputs) ys.FreeTensor(b);
    c = zs.DeQue<float>();
    DataCopy(zGm[start], c, tile);
    zs.FreeTensor(c);
  }
}
