// Every instruction, in its count form and its repeat form. Each kernel works on three tensors of
// 1024 bytes, which are copied in before and out after.
#include "shorthand.h"

template <class T, class Body>
__aicore__ inline void InUb(GM_ADDR data, Body body) {
  constexpr uint32_t kSize = 1024 / sizeof(T);
  auto all = Ub<T>(3 * kSize);
  DataCopy(all, Gm<T>(data), 3 * kSize);
  PipeBarrier<PIPE_ALL>();
  body(all, all[kSize], all[2 * kSize]);
  PipeBarrier<PIPE_ALL>();
  DataCopy(Gm<T>(data), all, 3 * kSize);
}

#define CASE(name, T, ...)                                                                     \
  KERNEL name(GM_ADDR data) {                                                                  \
    InUb<T>(data, [&](LocalTensor<T> d, LocalTensor<T> a, LocalTensor<T> b) { __VA_ARGS__; }); \
  }

// The repeat form takes lanes 0, 2 and 5 of two repeats.
#define BOTH(Name, T, ...)                         \
  CASE(Name##_count, T, Name(d, __VA_ARGS__, 100)) \
  CASE(Name##_repeats, T, uint64_t mask[2] = {37, 0}; Name<T, true>(d, __VA_ARGS__, mask, 2, {}))

BOTH(Add, float, a, b)
BOTH(Sub, float, a, b)
BOTH(Mul, float, a, b)
BOTH(Div, float, a, b)
BOTH(Max, float, a, b)
BOTH(Min, float, a, b)
BOTH(And, uint16_t, a, b)
BOTH(Or, uint16_t, a, b)
BOTH(Adds, half, a, half(1.5))
BOTH(Muls, float, a, -2.0f)
BOTH(Maxs, int16_t, a, int16_t(-3))
BOTH(Mins, int32_t, a, -3)
BOTH(LeakyRelu, float, a, 0.25f)
BOTH(ShiftLeft, uint16_t, a, uint16_t(3))
BOTH(ShiftRight, int32_t, a, 2)
BOTH(Abs, float, a)
BOTH(Exp, float, a)
BOTH(Ln, float, b)
BOTH(Sqrt, float, b)
BOTH(Rsqrt, float, b)
BOTH(Reciprocal, float, b)
BOTH(Relu, float, a)
BOTH(Not, uint16_t, a)

CASE(strides, float, BinaryRepeatParams params; params.src0RepStride = 0; params.src1BlkStride = 2;
     params.dstRepStride = 16; Add(d, a, b, 16, 2, params))
CASE(axpy, float, Axpy(d, a, 2.0f, 256))
CASE(cast, float, Cast(d, a, RoundMode::CAST_FLOOR, 64);
     Cast(d[64], a, RoundMode::CAST_CEIL, 64, 1, {1, 1, 8, 8}))
CASE(compare_and_select, float, auto bits = Ub<uint8_t>(32, 4096);
     Compare(bits, a, b, CMPMODE::LT, 256);
     Select(d, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 256))
CASE(compare_and_select_scalars, float, auto bits = Ub<uint8_t>(32, 4096);
     CompareScalar(bits, a, 1.0f, CMPMODE::GE, 64, 4, {1, 1, 8, 8});
     Select(d, bits, a, -1.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64, 2, {1, 1, 0, 8, 8, 0});
     Compares(bits, a, 1.0f, CMPMODE::LE, 128);
     Select(d[128], bits, a, 9.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128))
CASE(fills, float, Duplicate(d, 7.0f, 10); Duplicate(d[64], 8.0f, 3, 2, 1, 8);
     CreateVecIndex(d[192], 5.0f, 64))
CASE(brcb, float, Brcb(d, a, 4, {1, 8}))
CASE(transpose, half, Transpose(d, a))
CASE(copies, float, DataCopy(d, a, 64); DataCopy(d[64], a, {2, 1, 1, 0});
     Copy(d[128], b, 64, 2, {1, 1, 8, 0}))
CASE(padded_copies, float, DataCopyPadExtParams<float> pad{true, 1, 4, 0.5f};
     DataCopyPad(d, Gm(data)[256], DataCopyExtParams{2, 12, 4, 0, 0}, pad))
CASE(gather, float, auto offsets = Ub<int32_t>(64, 4096); CreateVecIndex(offsets, 0, 64);
     Muls(offsets, offsets, 8, 64); Gather(d, a, offsets.ReinterpretCast<uint32_t>(), 4, 64);
     Gather(d[64], b, offsets.ReinterpretCast<uint32_t>(), 0, 8, 1, 8))
CASE(gather_mask, float, uint64_t kept = 0; GatherMask(d, a, 2, false, 0, {1, 2, 8, 0}, kept);
     d(255) = kept; auto pattern = Filled<uint32_t>(8, 4096);
     GatherMask(d[64], a, pattern, true, 64, {1, 1, 8, 0}, kept); d(254) = kept)
CASE(whole_reductions, float, WholeReduceSum(d, a, 64, 4, 1, 1, 8);
     WholeReduceMax(d[8], a, 64, 1, 1, 1, 8);
     WholeReduceMin(d[16], a, 64, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
     BlockReduceSum(d[24], a, 1, 64, 1, 1, 8);
     ReduceRepeat<ReduceType::SUM>(d[32], b, 64, 4, 1, 1, 8))
CASE(reductions, float, auto scratch = Ub(256, 4096); ReduceSum(d, a, scratch, 200);
     ReduceSum(d[8], a, scratch, 64, 2, 8); ReduceMax(d[16], a, scratch, 200, true);
     ReduceMin(d[24], a, scratch, 64, 2, 8))
CASE(sign, float, auto scratch = Ub<uint8_t>(1024, 4096); Sign(d, a, scratch, 64);
     Sign(d[64], a, 64); b.SetSize(64); Sign(d[128], b); Sign(d[192], b, scratch))
CASE(select_with_bytes_mask, float, auto scratch = Ub<uint8_t>(2048, 4096);
     auto mask = Ub<bool>(64, 8192); for (int i = 0; i < 64; ++i) mask.SetValue(i, i % 3 == 0);
     SelectWithBytesMaskShapeInfo info; info.firstAxis = 2; info.srcLastAxis = 16;
     info.maskLastAxis = 32; a.SetSize(32); auto second = d[32]; d.SetSize(32); second.SetSize(32);
     SelectWithBytesMask<float, bool, false>(d, a, 5.0f, mask, scratch, info);
     SelectWithBytesMask(second, 5.0f, a, mask, scratch, info))
CASE(philox, uint32_t, PhiloxRandom<10>(d, {0, 0}, {0, 0, 0, 0}, 4))
CASE(elements, float, auto old = d(0); d(0) = a(1); d(1) = old; d(2) += 4; d.SetValue(3, 2);
     d[8].SetValue(1, a[8].GetValue(2) * b(0)); d(4) = d.GetSize() + a[6].GetLength())
CASE(half_elements, half, half sum = a.GetValue(0) + a.GetValue(1); sum *= 2; d(0) = sum;
     d(1) = (float)a(2) / 4; d(2) = a(3); float wide = a(4); d.SetValue(3, -wide))
CASE(printing, float, d(0) = 1.5f; d(1) = -2;
     printf("%s %d %u %lu %.2f %f\n", "core", -1, 7u, ~0ul, d(0), half(0.5));
     AscendC::PRINTF("plain\n"); DumpTensor(d, 42, 2); const uint32_t shape[] = {2};
     DumpTensor(d, 42, 2, ShapeInfo(1, shape)))

KERNEL round_to_16_bits(__gm__ double* x, __gm__ half* y, __gm__ bfloat16_t* z, uint32_t n) {
  for (uint32_t i = 0; i < n; ++i) y[i] = x[i], z[i] = x[i];
}

KERNEL widen(__gm__ half* x, __gm__ bfloat16_t* y, __gm__ float* z, uint32_t n) {
  for (uint32_t i = 0; i < n; ++i) z[i] = x[i], z[n + i] = ToFloat(y[i]);
}

KERNEL move_by_scalars(GM_ADDR x, GM_ADDR y, uint32_t n) {
  for (uint32_t i = 0; i < n; ++i) {
    Gm<half>(y).SetValue(i, Gm<half>(x).GetValue(i));
    Gm<bfloat16_t>(y).SetValue(n + i, Gm<bfloat16_t>(x).GetValue(i));
  }
}

KERNEL queue_calls(__gm__ int32_t* out) {
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(queue, 1, 64);
  pipe.InitBuffer(buffer, 256);
  auto tensor = queue.AllocTensor<int32_t>();
  *out++ = queue.HasIdleBuffer();
  queue.EnQue<TPosition::GM, TPosition::VECIN, int32_t>(tensor);
  *out++ = queue.HasTensorInQue();
  *out++ = queue.VacantInQue();
  *out++ = queue.GetTensorCountInQue();
  tensor = queue.DeQue<TPosition::GM, TPosition::VECIN, int32_t>();
  queue.FreeTensor(tensor);
  queue.FreeAllEvent();
  *out++ = buffer.Get<half>(5).GetSize();
  *out++ = buffer.GetWithOffset<float>(8, 32).GetPhyAddr();
  *out++ = pipe.AllocEventID<HardEvent::V_S>();
  *out++ = GetTPipePtr()->FetchEventID<HardEvent::V_S>();
  pipe.ReleaseEventID<HardEvent::V_S>(0);
  *out++ = pipe.FetchEventID(HardEvent::V_S);
  pipe.Reset();
  pipe.InitBuffer(buffer, 32);
  *out++ = buffer.Get<float>().GetPhyAddr();
}
