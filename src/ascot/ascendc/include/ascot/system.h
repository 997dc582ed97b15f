// What a kernel asks about its core, and the scalar helpers that CANN supplies.
#pragma once

#include <limits>

#include "bridge.h"
#include "constants.h"

// The compiler's own variables, which ascot::Run sets.
inline thread_local int64_t block_idx, block_num;

namespace AscendC {

inline int64_t GetBlockIdx() { return block_idx; }
inline int64_t GetBlockNum() { return block_num; }
constexpr int64_t GetSubBlockIdx() { return 0; }
constexpr int64_t GetSubBlockNum() { return 1; }
constexpr int64_t GetTaskRatio() { return 1; }
constexpr int64_t GetTaskRation() { return 1; }

// The workspace argument is all the kernel's: no part of it is kept for the system.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
inline uint8_t* GetSysWorkSpacePtr() {
  static uint8_t nothing;  // kernels give up if this is null
  return &nothing;
}
inline void SetSysWorkspace(uint8_t*) {}
inline void SetSysWorkSpace(uint8_t*) {}
inline void SetSysWorkSpacePtr(uint8_t*) {}
inline void SetSysWorkspaceForce(uint8_t*) {}

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

constexpr uint32_t Ceil(uint32_t a, uint32_t b, ASCOT_SITE) {
  ascot::RequireDivisor(b, site);
  return (a + b - 1) / b;
}
constexpr uint32_t DivCeil(uint32_t a, uint32_t b, ASCOT_SITE) { return Ceil(a, b, site); }
constexpr uint32_t ConstCeil(uint32_t a, uint32_t b, ASCOT_SITE) { return Ceil(a, b, site); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b, ASCOT_SITE) { return Ceil(a, b, site) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }

template <class T>
float ToFloat(const T& value) {
  return value;
}
inline bfloat16_t ToBfloat16(float value) { return value; }
inline float Cast(bfloat16_t value) { return value; }
inline bfloat16_t Cast(float value) { return value; }

template <class From, class To>
constexpr To GetScalarBitcodeValue(From value) {
  return __builtin_bit_cast(To, value);
}

// The numbers with which a multiplication and a shift divide by `divisor`.
template <class T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor, ASCOT_SITE) {
  ascot::RequireDivisor(divisor, site);
  shift = divisor == 1 ? 0 : 64 - __builtin_clzll(divisor - 1);
  const unsigned __int128 one = 1;
  magic = (((one << shift) - divisor) << 8 * sizeof(T)) / divisor + 1;
}

template <int count = 1>
void Nop() {}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType engine, auto function, class... Arguments>
void Async(Arguments... arguments) {
  if constexpr (engine == EngineType::AIV) function(arguments...);
}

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
