// C++ that Huawei's compiler takes, and that a header for the host could easily break.
#include "shorthand.h"

// Entry points named like functions of the C library, of the header, or of the kernel.

__aicore__ inline int32_t scale(int32_t value) { return 2 * value; }

KERNEL remove(__gm__ int32_t* out);

KERNEL index(__gm__ int32_t* out) { *out = 1; }
KERNEL remove(__gm__ int32_t* out) { *out = 2; }
__global__ __aicore__ void max(__gm__ int32_t* out) { *out = max(1, 3); }
__global__ __aicore__ void scale(__gm__ int32_t* out) { *out = scale(2); }

template <int kValue = 5>
__global__ __aicore__ void abs(__gm__ int32_t* out) {
  *out = abs(-kValue);
}

// clang-format off
void Host(int32_t* out) { index<<<1, nullptr, nullptr>>>(out), abs<7><<<1, nullptr, nullptr>>>(out); }
// clang-format on

namespace own {
template <class A, class B>
__aicore__ inline A min(A, B) {
  return 99;
}
}  // namespace own

struct Pair {
  int32_t first, second;
};

KERNEL scalars(GM_ADDR result, GM_ADDR tiling) {
  GET_TILING_DATA_PTR_WITH_STRUCT(Pair, pair, tiling);
  auto out = Gm(result);
  auto f = Filled(8);
  auto h = Filled<half>(16, 32);
  auto u = Filled<uint32_t>(8, 64);
  f(0) = -2.5f;
  h(0) = f(0);
  h.SetValue(1, f(0));
  out(0) = h(0) + static_cast<half>(f(0)) + h(1);
  out(1) = abs(f(0)) + max(h(0), 0.5f) + min(f(0), f(1)) + min(half(2), half(1));
  out(2) = u(0)++;
  out(3) = ++u(0);
  out(4) = u(0) <<= 3;
  out(5) = u(0) %= 7;
  out(6) = u(0) ^= 1;
  auto copy = u(0);
  copy--;
  out(7) = 10 * u(0) + copy;
  out(8) = f(1) /= 0;
  out(9) = INT32_MAX + pair->second < 0 && -(INT32_MIN + pair->first) < 0;
  using own::min;
  out(10) = min(1, 2L);
  uint16_t bits = 0x4200;  // a pun may be wider than its variable, as in a branch for another dtype
  out(11) = *(half*)&bits + 0 * *(uint32_t*)&bits;
}

KERNEL operators(GM_ADDR x, GM_ADDR y, GM_ADDR result, GM_ADDR compared) {
  auto a = Ub(64), b = Ub(64, 256), c = Ub(7 * 64, 512);
  auto bits = Ub<uint8_t>(6 * 32, 4096);
  const auto row = [&](int i) {
    auto part = c[64 * i];
    part.SetBufferLen(256);
    return part;
  };
  DataCopy(a, Gm(x), 64);
  DataCopy(b, Gm(y), 64);
  Duplicate(bits.ReinterpretCast<uint16_t>(), 0, 96);
  PipeBarrier<PIPE_ALL>();
  row(0) = a + b;
  row(1) = a - b;
  row(2) = a * b;
  row(3) = a / b;
  row(4).ReinterpretCast<int32_t>() = a.ReinterpretCast<int32_t>() & b.ReinterpretCast<int32_t>();
  row(5).ReinterpretCast<int16_t>() = a.ReinterpretCast<int16_t>() | b.ReinterpretCast<int16_t>();
  Adds<float, float>(row(6), a, 3.0f, 64);
  bits[0] = a < b;
  bits[32] = a > b;
  bits[64] = a == b;
  bits[96] = a <= b;
  bits[128] = a >= b;
  bits[160] = a != b;
  PipeBarrier<PIPE_ALL>();
  DataCopy(Gm(result), c, 7 * 64);
  DataCopy(Gm<uint8_t>(compared), bits, 6 * 32);
}

KERNEL helpers(GM_ADDR result) {
  auto out = Gm(result);
  const auto [whole, part] = Std::make_tuple(Std::max(2, 7), Std::sqrt(6.25f));
  out.SetValue(0, whole + part);
  out.SetValue(1, NumericLimits<half>::Max());
  uint32_t magic, shift;
  GetUintDivMagicAndShift(magic, shift, 7u);
  out.SetValue(2, ((1000ULL * magic >> 32) + 1000) >> shift);
  auto lowest = Ub(8);
  NumericLimits<float>::Lowest(lowest, 8);
  out.SetValue(3, lowest.GetValue(7));
  const uint32_t shape[] = {2, 2};
  DumpTensor(out, 9, 3, ShapeInfo(2, shape));
  DumpAccChkPoint(out, 8, 2, 1);
}

KERNEL groups(GM_ADDR workspace, GM_ADDR values) {
  GroupBarrier<PipeMode::MTE3_MODE> barrier(workspace, 2, 1);
  auto data = Gm(values);
  if (const int64_t core = GetBlockIdx()) {
    DataCopy(data[16 * core], Filled(8), 8);
    barrier.Arrive(core - 1);
  } else {
    barrier.Wait(0);
    data.SetValue(0, data.GetValue(16) + data.GetValue(32) + barrier.GetWorkspaceLen());
  }
}
