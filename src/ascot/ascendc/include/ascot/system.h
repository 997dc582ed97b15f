// What a kernel asks about its core, and the constants and scalar helpers that CANN supplies.
#pragma once

#include <limits>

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
inline void SetAtomicNone() {}
inline void DisableDmaAtomic() {}

// Hints, which change no result.
inline void ICachePreLoad(int64_t) {}
inline void PrintTimeStamp(uint32_t) {}
template <class Tensor>
void DataCachePreload(const Tensor&, int64_t) {}

inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t BLOCK_CUBE = 16, DEFAULT_C0_SIZE = 32;
inline constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr int32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
inline constexpr int32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

constexpr uint32_t Ceil(uint32_t a, uint32_t b, ASCOT_SITE) {
  ascot::RequireDivisor(b, site);
  return (a + b - 1) / b;
}
constexpr uint32_t DivCeil(uint32_t a, uint32_t b, ASCOT_SITE) { return Ceil(a, b, site); }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b, ASCOT_SITE) { return Ceil(a, b, site); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b, ASCOT_SITE) { return Ceil(a, b, site) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }

inline float ToFloat(bfloat16_t value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }

}  // namespace AscendC

using uint = unsigned int;

inline constexpr int32_t g_coreType = AscendC::AIV;

inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }

namespace ascot {
// The type that two numbers are compared in.
template <class A, class B>
auto Common(A a, B b)
    -> std::conditional_t<std::is_same_v<A, B> && std::is_trivial_v<A>, A, decltype(a + b)>;
}  // namespace ascot

// The compiler's scalar functions. As variadic templates, they give way to <cmath>'s and a
// kernel's own.
template <class... A, class T = decltype(ascot::Common(std::declval<A>()...))>
constexpr T min(A... operands) {
  const T both[] = {T(operands)...};
  return both[both[1] < both[0]];
}

template <class... A, class T = decltype(ascot::Common(std::declval<A>()...))>
constexpr T max(A... operands) {
  const T both[] = {T(operands)...};
  return both[both[0] < both[1]];
}

template <class... A>
constexpr auto abs(A... a) -> decltype(-(a + ...)) {
  using T = decltype(-(a + ...));
  return ((T(a) <= 0 ? T(0 - T(a)) : T(a)), ...);
}

template <class... T>
auto sqrt(T... value) -> decltype(__builtin_sqrtf(value...)) {
  return __builtin_sqrtf(value...);
}
