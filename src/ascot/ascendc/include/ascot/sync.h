// Flags and barriers, in Ascend C's spelling and as the compiler's built-in functions.
#pragma once

#include "tensors.h"

namespace ascot {

constexpr AscendC::HardEvent EventBetween(pipe_t from, pipe_t to) {
#define ASCOT_EVENTS(A, B)                                                    \
  if (from == PIPE_##A && to == PIPE_##B) return AscendC::HardEvent::A##_##B; \
  if (from == PIPE_##B && to == PIPE_##A) return AscendC::HardEvent::B##_##A;
  ASCOT_EVENTS(S, V)
  ASCOT_EVENTS(S, MTE2)
  ASCOT_EVENTS(S, MTE3)
  ASCOT_EVENTS(V, MTE2)
  ASCOT_EVENTS(V, MTE3)
  ASCOT_EVENTS(MTE2, MTE3)
#undef ASCOT_EVENTS
  return AscendC::HardEvent::MAX;
}

}  // namespace ascot

inline void pipe_barrier(pipe_t pipe, ASCOT_SITE) { ascot::Call(site, "PipeBarrier", pipe); }

inline void set_flag(pipe_t from, pipe_t to, int64_t id, ASCOT_SITE) {
  ascot::Call(site, "SetFlag", ascot::EventBetween(from, to), id);
}

inline void wait_flag(pipe_t from, pipe_t to, int64_t id, ASCOT_SITE) {
  ascot::Call(site, "WaitFlag", ascot::EventBetween(from, to), id);
}

namespace AscendC {

template <pipe_t pipe>
void PipeBarrier(ASCOT_SITE) {
  pipe_barrier(pipe, site);
}

template <HardEvent event>
void SetFlag(int64_t id, ASCOT_SITE) {
  ascot::Call(site, "SetFlag", event, id);
}

template <HardEvent event>
void WaitFlag(int64_t id, ASCOT_SITE) {
  ascot::Call(site, "WaitFlag", event, id);
}

template <pipe_t from, pipe_t to>
struct TQueSync {
  void SetFlag(int64_t id, ASCOT_SITE) { set_flag(from, to, id, site); }
  void WaitFlag(int64_t id, ASCOT_SITE) { wait_flag(from, to, id, site); }
};

template <bool isAIVOnly = true>
void SyncAll(ASCOT_SITE) {
  ascot::Call(site, "SyncAll", isAIVOnly);
}

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
             int64_t usedCores = 0, ASCOT_SITE) {
  ascot::Call(site, "SyncAll", gmWorkspace, ubWorkspace, usedCores, isAIVOnly);
}

template <class T, CacheLine lines, DcciDst memory = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst, ASCOT_SITE) {
  ascot::Call(site, "DataCacheCleanAndInvalid", lines, memory, dst);
}

}  // namespace AscendC
