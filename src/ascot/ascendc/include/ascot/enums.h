// Ascend C's enumerations. Members cross by name, so one that Python lacks fails by name.
#pragma once

#include "bridge.h"
#include "generated/common_enums.h"

#define ASCOT_ENUM(Kind, Name, ...)                    \
  Kind Name : uint8_t{__VA_ARGS__};                    \
  inline void Put(::ascot::Writer& out, Name member) { \
    out.Write('e', #Name, #__VA_ARGS__, member);       \
  }

ASCOT_ENUM(enum, pipe_t, PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL,
           PIPE_FIX)

enum event_t : int {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

namespace AscendC {

ASCOT_ENUM(enum class, TPosition, GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, SPM,
           TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX, LCM = VECCALC)

// clang-format off
#define ASCOT_EVENTS(X)                                                                            \
  X(MTE2, MTE1) X(MTE1, MTE2) X(MTE1, M) X(M, MTE1) X(MTE2, V) X(V, MTE2) X(MTE3, V) X(V, MTE3)    \
  X(M, V) X(V, M) X(V, V) X(MTE3, MTE1) X(MTE1, MTE3) X(MTE1, V) X(MTE2, M) X(M, MTE2) X(V, MTE1)  \
  X(M, FIX) X(FIX, M) X(MTE3, MTE2) X(MTE2, MTE3) X(S, V) X(V, S) X(S, MTE2) X(MTE2, S) X(S, MTE3) \
  X(MTE3, S) X(MTE2, FIX) X(FIX, MTE2) X(FIX, S) X(M, S) X(FIX, MTE3) X(MTE1, FIX) X(FIX, MTE1)    \
  X(FIX, FIX) X(FIX, V) X(V, FIX)
// clang-format on
#define ASCOT_EVENT_NAME(first, second) first##_##second,
#define ASCOT_EXPANDED_ENUM(...) ASCOT_ENUM(__VA_ARGS__)
ASCOT_EXPANDED_ENUM(enum class, HardEvent, ASCOT_EVENTS(ASCOT_EVENT_NAME) MAX)

enum class PaddingMode : uint8_t { Normal, Compact };
enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

using QuePosition = TPosition;
using TEventID = int8_t;
using TTagType = int32_t;

}  // namespace AscendC

namespace ascot {

// The machine's number for each pipe_t. Those of the cube follow the four that it models.
inline constexpr int32_t kPipeNumbers[] = {0, 1, 4, 5, 2, 3, kAllPipes, 6};

constexpr Event EventBetween(pipe_t first, pipe_t second) {
  return first == PIPE_ALL || second == PIPE_ALL ? -1
                                                 : 8 * kPipeNumbers[first] + kPipeNumbers[second];
}

#define ASCOT_EVENT_NUMBER(first, second) EventBetween(PIPE_##first, PIPE_##second),
inline constexpr Event kEvents[] = {ASCOT_EVENTS(ASCOT_EVENT_NUMBER) - 1};

}  // namespace ascot
