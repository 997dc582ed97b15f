// What a kernel asks about its core, and the constants and scalar helpers that CANN supplies.
#pragma once

#include "bridge.h"

// The compiler's own variables, which ascot::Run sets.
inline thread_local int64_t block_idx, block_num;

namespace AscendC {

inline int64_t GetBlockIdx() { return block_idx; }
inline int64_t GetBlockNum() { return block_num; }
constexpr int64_t GetSubBlockIdx() { return 0; }
constexpr int64_t GetSubBlockNum() { return 1; }
constexpr int64_t GetTaskRatio() { return 1; }
constexpr int64_t GetTaskRation() { return 1; }

inline constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

// The workspace argument is all the kernel's: no part of it is kept for the system.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline uint8_t* GetSysWorkSpacePtr() {
  static uint8_t nothing;  // kernels give up if this is null
  return &nothing;
}
inline void SetSysWorkspace(uint8_t*) {}
inline void SetSysWorkspaceForce(uint8_t*) {}

// These restore a state that no modelled call leaves.
inline void InitSocState() {}
inline void SetMaskNorm() {}
inline void ResetMask() {}
inline void SetAtomicNone() {}
inline void DisableDmaAtomic() {}

inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr uint64_t MASK_PLACEHOLDER = 0;

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return Ceil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return Ceil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }

inline float ToFloat(bfloat16_t value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }

}  // namespace AscendC

inline constexpr int32_t g_coreType = AscendC::AIV;

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }

// The compiler's scalar functions. As loose templates, they give way to <cmath>'s and a kernel's
// own.
template <class A, class B>
constexpr std::common_type_t<A, B> min(A a, B b) {
  return b < a ? b : a;
}

template <class A, class B>
constexpr std::common_type_t<A, B> max(A a, B b) {
  return a < b ? b : a;
}

template <class... T>
constexpr auto abs(T... value) -> decltype((-value, ...)) {
  return ((value <= 0 ? T(0 - value) : value), ...);
}

template <class... T>
auto sqrt(T... value) -> decltype(__builtin_sqrtf(value...)) {
  return __builtin_sqrtf(value...);
}
