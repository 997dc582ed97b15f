// The words that Huawei's compiler adds to C++. On the host there is one address space.
#pragma once

#include <cstdint>

#ifndef __global__  // the loader defines it, to find the entry points
#define __global__
#endif
#ifndef __aicore__  // marks.h defines these, so that the loader can stop a kernel that needs a cube
#define __aicore__
#define __vector__
#define __cube__
#define __ubuf__
#define __mix__(...)
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
#endif
#define __host__
#define __host_aicore__
#define __schedmode__(...)
#define __forceinline__ inline
#define __gm__
#define __local_mem__ __ubuf__
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __bf16 bfloat16_t

#define GM_ADDR __gm__ uint8_t*

// Every block is a vector core.
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// What ORIG_DTYPE_X is compared with.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_BF16 27
#define DT_INT4 29
#define DT_HIFLOAT8 34
#define DT_FLOAT8_E5M2 35
#define DT_FLOAT8_E4M3FN 36
#define DT_FLOAT8_E8M0 37
#define DT_FLOAT4_E2M1 40
#define DT_FLOAT4_E1M2 41
