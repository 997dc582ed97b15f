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
ASCOT_ENUM(enum class, HardEvent, MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V,
           V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3, MTE1_V, MTE2_M, M_MTE2, V_MTE1, M_FIX,
           FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S, MAX)

enum class Hardware : uint8_t { GM, UB };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

using QuePosition = TPosition;
using TEventID = int8_t;

}  // namespace AscendC
