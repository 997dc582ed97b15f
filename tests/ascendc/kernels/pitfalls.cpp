// Each kernel is faulty, or its own corrected twin. A comment names the finding, on its line.
#include <cassert>

#include "shorthand.h"

#define TWIN(name) KERNEL name(GM_ADDR x, bool faulty)

TWIN(copy_of_half_a_block) {
  DataCopy(Ub(8), Gm(x), faulty ? 4 : 8);  // finds truncated
}

TWIN(compare_of_half_a_repeat) {
  auto a = Filled(64);
  Compare(Ub<uint8_t>(32, 256), a, a, CMPMODE::EQ, faulty ? 32 : 64);  // finds truncated
}

TWIN(operand_off_a_block) {
  Duplicate(Ub(64)[faulty ? 1 : 8], 0.0f, 8);  // finds misaligned
}

TWIN(read_into_the_padding) {
  DataCopy(Ub(32), Gm(x), faulty ? 24 : 16);  // finds padded-access
}

TWIN(read_past_the_padding) {
  DataCopy(Ub(32), Gm(x), faulty ? 32 : 16);  // finds out-of-bounds
}

TWIN(read_before_the_start) {
  DataCopy(Ub(32), Gm(x - (faulty ? 8 * sizeof(float) : 0)), 16);  // finds out-of-bounds
}

TWIN(cast_of_half_the_values) {
  auto floats = Ub(128, 256);
  Cast(floats, Filled<half>(128), RoundMode::CAST_NONE, faulty ? 64 : 128);
  Order<HardEvent::V_MTE3>();
  DataCopy(Gm(x), floats, 128);  // finds uninitialized
}

TWIN(sum_with_stale_padding) {
  auto row = Ub(520), total = Ub(8, 4096);
  DataCopyPad(row, Gm(x), {1, 513 * 4, 0, 0, 0}, {false, 0, 7, 0});
  Order<HardEvent::MTE2_V>();
  ReduceSum(total, row, Ub(16, 8192), faulty ? 520 : 513);
  ASSERT(total(0) == 513);  // finds uninitialized
}

TWIN(scratch_sized_in_elements) {
  TPipe pipe;
  TBuf<> scratch;
  pipe.InitBuffer(scratch, faulty ? 256 : 256 * sizeof(float));
  Duplicate(scratch.Get<float>(), 0.0f, 256);  // finds out-of-bounds
}

TWIN(double_buffering_a_large_tile) {
  TPipe pipe;
  TQue<QuePosition::VECIN, 1> inputs;
  pipe.InitBuffer(inputs, faulty ? 2 : 1, 48000 * sizeof(float));  // finds ub-overflow
}

TWIN(int32_greater_than) {
  auto a = Filled<int32_t>(64);
  Compare(Ub<uint8_t>(32, 256), a, a, faulty ? CMPMODE::GT : CMPMODE::EQ, 64);  // finds unsupported
}

TWIN(too_many_repeats) {
  auto a = Filled(256 * 64);
  Abs(a, a, 64, faulty ? 256 : 255, {1, 1, 8, 8});  // finds invalid-argument
}

TWIN(burst_too_long_for_its_field) {
  const uint32_t bytes = faulty ? 65536 : 64;
  DataCopyPad(Ub(16), Gm(x), DataCopyParams(1, bytes, 0, 0), {});  // finds invalid-argument
}

TWIN(compute_straight_after_a_copy) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  pipe.InitBuffer(inputs, 1, 256);
  auto a = inputs.AllocTensor<float>();
  DataCopy(a, Gm(x), 64);
  if (!faulty) {
    inputs.EnQue(a);
    a = inputs.DeQue<float>();
  }
  Abs(a, a, 64);  // finds race
  inputs.FreeTensor(a);
}

TWIN(copy_out_of_an_input_queue) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  pipe.InitBuffer(inputs, 1, 256);
  pipe.InitBuffer(outputs, 1, 256);
  auto a = inputs.AllocTensor<float>(), b = outputs.AllocTensor<float>();
  DataCopy(a, Gm(x), 64);
  inputs.EnQue(a);
  a = inputs.DeQue<float>();
  Abs(faulty ? a : b, a, 64);
  if (!faulty) {
    outputs.EnQue(b);
    b = outputs.DeQue<float>();
  }
  // The free straight after, and a GM address that is only element-aligned, are both correct.
  DataCopy(Gm(x)[65], faulty ? a : b, 64);  // finds race
  outputs.FreeTensor(b);
  inputs.FreeTensor(a);
}

TWIN(three_tiles_through_two_buffers) {
  auto buffers = Ub(128), results = Ub(192, 512);
  for (int tile = 0; tile < 3; ++tile) {
    if (tile == 2 && !faulty) Order<HardEvent::V_MTE2>();
    DataCopy(buffers[tile % 2 * 64], Gm(x)[tile * 64], 64);  // finds race
    set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
    Abs(results[tile * 64], buffers[tile % 2 * 64], 64);
  }
}

TWIN(scalar_read_after_a_vector_barrier) {
  auto total = Ub(8, 256);
  WholeReduceSum(total, Filled(64), 64, 1, 1, 1, 8);
  pipe_barrier(PIPE_V);
  if (!faulty) Order<HardEvent::V_S>();
  ASSERT(total.GetValue(0) == 64);  // finds race
}

TWIN(three_allocations_of_two_buffers) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  pipe.InitBuffer(inputs, 2, 256);
  for (int i = 0; i < 3; ++i) {
    auto a = inputs.AllocTensor<float>();  // finds deadlock
    if (!faulty) inputs.FreeTensor(a);
  }
}

TWIN(wait_before_its_set) {
  if (!faulty) SetFlag<HardEvent::V_MTE2>(EVENT_ID1);
  WaitFlag<HardEvent::V_MTE2>(EVENT_ID1);  // finds deadlock
}

TWIN(idle_core_skips_the_barrier) {
  TPipe pipe;
  if (GetBlockIdx() != 2 || !faulty) SyncAll();  // finds deadlock
}

TWIN(fault_while_other_cores_wait) {
  TPipe pipe;
  SyncAll();
  if (GetBlockIdx() == 1) Duplicate(Ub(64)[faulty ? 1 : 8], 0.0f, 8);  // finds misaligned
  SyncAll();
}

TWIN(scalars_4_bytes_apart) {
  Gm<int32_t>(x).SetValue(GetBlockIdx() * (faulty ? 1 : 16), 7);  // finds gm-race
}

TWIN(scalars_32_bytes_apart) {
  Gm<int32_t>(x)(GetBlockIdx() * (faulty ? 8 : 16)) = 7;  // finds gm-race
}

TWIN(tensor_never_freed) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  pipe.InitBuffer(inputs, 1, 32);
  auto a = inputs.AllocTensor<float>();  // finds leak
  if (!faulty) inputs.FreeTensor(a);
}

struct Freer {
  ~Freer() {
    queue.FreeTensor(tensor);  // finds queue
  }
  TQue<TPosition::VECIN, 1>& queue;
  LocalTensor<float> tensor;
};

TWIN(second_free_in_a_destructor) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  pipe.InitBuffer(inputs, 1, 32);
  Freer freer{inputs, inputs.AllocTensor<float>()};
  if (faulty) inputs.FreeTensor(freer.tensor);
}

TWIN(tensor_never_assigned) {
  LocalTensor<float> a;
  if (!faulty) a = Ub(8);
  Duplicate(a, 0.0f, 8);  // finds invalid-argument
}

TWIN(no_pipe_to_ask) {
  TPipe pipe;
  if (faulty) pipe.Destroy();
  GetTPipePtr()->FetchEventID(HardEvent::V_S);  // finds invalid-argument
}

TWIN(null_tensor) {
  DataCopy(Ub(8), Gm(faulty ? nullptr : x)[8], 8);  // finds invalid-argument
}

TWIN(null_dereference) {
  __gm__ float* value = faulty ? nullptr : (__gm__ float*)x;
  *value = 2;  // finds invalid-argument
}

TWIN(division_by_zero) {
  Gm(x).SetValue(64 / (GetBlockNum() - faulty), 0);  // finds invalid-argument
}

TWIN(division_by_zero_in_a_helper) {
  AlignUp(5, !faulty);  // finds invalid-argument
}

TWIN(element_divided_by_zero) {
  Gm<int32_t>(x)(0) %= !faulty;  // finds invalid-argument
}

TWIN(division_that_overflows) {
  Gm(x).SetValue(0, (INT64_MIN + !faulty) / -GetBlockNum());  // finds invalid-argument
}

TWIN(operator_on_a_short_source) {
  auto a = Filled(64), b = Filled(faulty ? 32 : 64, 256);
  a = a + b;  // finds out-of-bounds
}

TWIN(index_past_a_c_array) {
  int32_t offsets[4] = {};
  Gm(x).SetValue(offsets[3 + faulty], 0);  // finds out-of-bounds
}

TWIN(failed_assertion) {
  assert(!faulty);  // finds invalid-argument
}

TWIN(call_that_is_not_modelled) {
  if (faulty) Fixpipe<float, float>(Ub(8), Filled(8, 32), 8);  // finds unsupported
}

TWIN(call_with_no_arguments_that_is_not_modelled) {
  if (faulty) GetSsbufBaseAddr();  // finds unsupported
}

TWIN(atomic_mode_left_on) {
  SetAtomicAdd<float>();  // finds leak
  if (!faulty) SetAtomicNone();
}

TWIN(too_little_scratch) {
  auto a = Filled(32);
  auto mask = Filled<uint16_t>(32, 128);
  auto scratch = Ub<uint8_t>(faulty ? 32 : 4096, 256);
  SelectWithBytesMask(a, a, 1.0f, mask, scratch, {1, 32, 32});  // finds invalid-argument
}

TWIN(cube_position) {
  TPipe pipe;
  TQue<TPosition::A1, 1> left;
  if (faulty) pipe.InitBuffer(left, 1, 512);  // finds unsupported
}

TWIN(call_over_several_lines) {
  Duplicate(  // finds misaligned
      Ub(64)[faulty ? 1 : 8], 0.0f,
      // A comment keeps this call on several lines.
      8);
}

// Whether these are faulty depends on the chip.

TWIN(bfloat16_add) {
  auto a = Filled<bfloat16_t>(16);
  Add(a, a, a, 16);  // finds unsupported
}

TWIN(philox) {
  PhiloxRandom(Ub(8), {0, 0}, {0, 0, 0, 0}, 8);  // finds unsupported
}

TWIN(padded_copy) {
  DataCopyPad(Ub(8), Gm(x), {1, 4, 0, 0}, {false, 0, 0, 0});  // finds unsupported
}

TWIN(buffers_of_200_kib) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  pipe.InitBuffer(inputs, 2, 100 * 1024);  // finds ub-overflow
}
