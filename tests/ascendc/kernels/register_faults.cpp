// Register kernels that each have one fault, which `fixed` mends. A comment marks the faulty line.
#include "kernel_operator.h"

using namespace AscendC;
using namespace AscendC::MicroAPI;

// x has 128 floats. z, which follows it in UB and is followed by `spare`, is copied out at the end.
struct Buffers {
  explicit Buffers(GM_ADDR array, bool waits = true) {
    global.SetGlobalBuffer((float*)array);
    for (auto& buffer : buffers) pipe.InitBuffer(buffer, 512);
    x = (float*)buffers[0].Get<float>().GetPhyAddr();
    z = (float*)buffers[1].Get<float>().GetPhyAddr();
    spare = (float*)buffers[2].Get<float>().GetPhyAddr();
    DataCopy(buffers[0].Get<float>(), global, 128);
    if (waits) PipeBarrier<PIPE_ALL>();
  }

  void CopyOut(uint32_t count = 64) {
    PipeBarrier<PIPE_ALL>();
    DataCopy(global, buffers[1].Get<float>(), count);  // copies out
  }

  TPipe pipe;
  TBuf<> buffers[3];
  GlobalTensor<float> global;
  float *x, *z, *spare;
};

#define KERNEL(name) __global__ __aicore__ void name(GM_ADDR array, bool fixed)
#define REGISTERS        \
  RegTensor<float> a, b; \
  MaskReg all = CreateMask<float>()

KERNEL(load_after_store) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    LoadAlign(a, ub.x);
    StoreAlign(ub.spare, a, all);  // the earlier store
    LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
    if (fixed) LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    LoadAlign(b, ub.spare);  // load_after_store
    StoreAlign(ub.z, b, all);
  }
  ub.CopyOut();
}

KERNEL(load_into_another_register) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    LoadAlign(a, ub.x);
    DataCopy(ub.z, a, all);
    DataCopy(fixed ? a : b, ub.z);  // load_into_another_register
  }
  ub.CopyOut();
}

KERNEL(store_after_load) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    LoadAlign(a, ub.x);
    StoreAlign(ub.z, a, all);
    Duplicate(b, 2.0f);
    if (fixed) Add(b, b, a, all);
    StoreAlign(ub.x, b, all);  // store_after_load
  }
  ub.CopyOut();
}

KERNEL(store_after_store) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    Duplicate(b, 0.5f);
    StoreAlign(ub.z, b, all);
    LoadAlign(a, ub.x);
    if (fixed) LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
    StoreAlign(ub.z, a, all);  // store_after_store
  }
  ub.CopyOut();
}

KERNEL(scalar_load_after_store) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    LoadAlign(a, ub.x);
    StoreAlign(ub.spare, a, all);
    LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
    if (fixed) LocalMemBar<MemType::VEC_STORE, MemType::SCALAR_LOAD>();
    for (int i = 0; i < 64; ++i) ub.z[i] = ub.spare[i];  // scalar_load_after_store
  }
  ub.CopyOut();
}

KERNEL(load_after_scalar_store) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    for (int i = 0; i < 64; ++i) ub.spare[i] = ub.x[i];
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    if (fixed) LocalMemBar<MemType::SCALAR_ALL, MemType::VEC_ALL>();
    LoadAlign(a, ub.spare);  // load_after_scalar_store
    StoreAlign(ub.z, a, all);
  }
  ub.CopyOut();
}

KERNEL(no_such_barrier) {
  __VEC_SCOPE__ {
    if (!fixed) LocalMemBar<MemType::VEC_STORE, MemType::VEC_ALL>();  // no_such_barrier
  }
}

__simd_vf__ void CopyRegisters(__ubuf__ float* to, __ubuf__ float* from, uint16_t count) {
  REGISTERS;
  for (uint16_t i = 0; i < count; ++i) {
    LoadAlign(a, from + 64 * i);      // unordered_copy misaligned_load not_in_ub
    StoreAlign(to + 64 * i, a, all);  // one_register_too_many across_the_end
  }
}

KERNEL(unordered_copy) {
  Buffers ub(array, fixed);
  asc_vf_call<CopyRegisters>(ub.z, ub.x, 1);
  ub.CopyOut();
}

KERNEL(misaligned_load) {
  Buffers ub(array);
  asc_vf_call<CopyRegisters>(ub.z, ub.x + (fixed ? 0 : 4), 1);
  ub.CopyOut();
}

KERNEL(not_in_ub) {
  Buffers ub(array);
  alignas(32) float stack[64];
  CopyRegisters(ub.z, fixed ? ub.x : stack, 1);
  ub.CopyOut();
}

KERNEL(one_register_too_many) {
  Buffers ub(array);
  asc_vf_call<CopyRegisters>(ub.z, ub.x, fixed ? 2 : 3);
  ub.CopyOut();
}

KERNEL(across_the_end) {
  Buffers ub(array);
  CopyRegisters(ub.z + (fixed ? 0 : 72), ub.x, 1);
  ub.CopyOut();
}

// Functions are ordered one after another, and their registers do not outlive them.
KERNEL(two_functions) {
  Buffers ub(array);
  CopyRegisters(ub.spare, ub.x, 1);
  __VEC_SCOPE__ {
    REGISTERS;
    if (fixed) LoadAlign(b, ub.spare);
    StoreAlign(ub.z, b, all);
  }
  ub.CopyOut();
}

KERNEL(outside_a_function) {
  Buffers ub(array);
  if (!fixed) CreateMask<float>();  // outside_a_function
  CopyRegisters(ub.z, ub.x, 1);
  ub.CopyOut();
}

KERNEL(unordered_store) {
  Buffers ub(array);
  CopyRegisters(ub.z, ub.x, 1);
  if (fixed) PipeBarrier<PIPE_ALL>();
  DataCopy(ub.global, ub.buffers[1].Get<float>(), 64);  // unordered_store
}

KERNEL(scalar_past_the_end) {
  Buffers ub(array);
  for (int i = 0; i < 64; ++i) ub.z[i] = ub.x[i];
  ub.spare[fixed ? 127 : 128] = 1;  // scalar_past_the_end
  ub.CopyOut();
}

KERNEL(stale_scalar) {
  Buffers ub(array);
  CopyRegisters(ub.z, ub.x, 1);
  ub.z[1] = ub.z[fixed ? 1 : 64];  // stale_scalar
  ub.CopyOut();
}

__simd_vf__ void CopyScalars(__ubuf__ float* to, __ubuf__ float* from) {
  for (int i = 0; i < 64; ++i) to[i] = from[i];  // unordered_scalars
}

KERNEL(unordered_scalars) {
  Buffers ub(array, fixed);
  asc_vf_call<CopyScalars>(ub.z, ub.x);
  ub.CopyOut();
}

__simt_vf__ __aicore__ LAUNCH_BOUND(64) void Threads(__ubuf__ float* z) {
#pragma unroll
  for (int i = 0; i < 2; ++i) z[threadIdx.x + i] = 0;
}

KERNEL(threads) {
  Buffers ub(array);
  if (!fixed) asc_vf_call<Threads>(dim3(64), ub.z);  // threads
}

KERNEL(lanes_past_the_buffer) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    LoadAlign(a, ub.x + 120);
    uint32_t count = fixed ? 8 : 9;
    ReduceMax(b, a, UpdateMask<float>(count));
    Duplicate(b, b, all);
    LoadAlign(a, ub.x);
    Min(a, a, b, all);
    StoreAlign(ub.z, a, all);
  }
  ub.CopyOut();
}

KERNEL(stale_choice) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    MaskReg choice;
    LoadAlign(a, ub.x);
    LoadAlign(b, ub.spare);
    Compares<float, CMPMODE::GE>(choice, fixed ? a : b, 0.0f, all);
    Select(a, a, b, choice);
    StoreAlign(ub.z, a, all);
  }
  ub.CopyOut();
}

KERNEL(stale_bits) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    RegTensor<uint32_t> stale, bits;
    MaskReg all = CreateMask<uint32_t>();
    ShiftLefts(stale, stale, 16, all);
    Duplicate(bits, fixed ? 0xFFFF : 0x1FFFF);
    And(stale, stale, bits, all);
    LoadAlign(bits, (uint32_t*)ub.x);
    Or(bits, bits, stale, all);
    StoreAlign((uint32_t*)ub.z, bits, all);
  }
  ub.CopyOut();
}

KERNEL(stale_index) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    RegTensor<int32_t> index;
    if (fixed) Arange(index, 0);
    LoadAlign(a, ub.x);
    Scatter(ub.z, a, (RegTensor<uint32_t>&)index, all);  // stale_index
  }
  ub.CopyOut();
}

KERNEL(scatter_past_the_end) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    RegTensor<int32_t> index;
    Arange(index, fixed ? 0 : 65);
    LoadAlign(a, ub.x);
    Scatter(ub.z, a, (RegTensor<uint32_t>&)index, all);  // scatter_past_the_end
  }
  ub.CopyOut();
}

KERNEL(unprepared_load) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    UnalignRegForLoad held;
    LoadUnAlignPre(held, ub.x + (fixed ? 9 : 1));
    LoadUnAlign(b, held, ub.x + 9);  // unprepared_load
  }
  CopyRegisters(ub.z, ub.x, 1);
  ub.CopyOut();
}

KERNEL(unfinished_store) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    REGISTERS;
    UnalignRegForStore held;
    LoadAlign(a, ub.x);
    StoreUnAlign(ub.spare, a, held, 3);  // unfinished_store
    if (fixed) StoreUnAlignPost(ub.spare, held, 0);
    StoreAlign(ub.z, a, all);
  }
  ub.CopyOut();
}

KERNEL(no_such_type) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    RegTensor<bfloat16_t> a;
    if (!fixed) Exp(a, a, CreateMask<bfloat16_t>());  // no_such_type
  }
  CopyRegisters(ub.z, ub.x, 1);
  ub.CopyOut();
}

__global__ __aicore__ void saturate(GM_ADDR array) {
  GlobalTensor<half> global;
  global.SetGlobalBuffer((half*)array);
  LocalTensor<half> tile(TPosition::VECCALC, 0, 16);
  DataCopy(tile, global, 16);
  PipeBarrier<PIPE_ALL>();
  SetCtrlSpr<48, 48>(0);  // saturates
  AscendC::Add(tile, tile, tile, 16);
  PipeBarrier<PIPE_ALL>();
  DataCopy(global, tile, 16);
}

KERNEL(complex_scalar) {
  LocalTensor<complex64> tile(TPosition::VECCALC, 0, 4);
  if (!fixed) AscendC::Duplicate(tile, complex64(1), 4);  // complex_scalar
}

KERNEL(dump) {
  Buffers ub(array);
  __VEC_SCOPE__ {
    RegTensor<float> a;
    LoadAlign(a, ub.x + 120);
    asc_dump_reg<float>(a, 1, 9);
    asc_dump_ubuf<float>(ub.x + 8, 2, 2);
  }
}
