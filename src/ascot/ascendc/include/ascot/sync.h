// Flags and barriers within a core and between cores, and the compiler's built-in forms of them.
#pragma once

#include "tensors.h"

inline void pipe_barrier(pipe_t pipe, ASCOT_SITE) {
  ASCOT_MACHINE(pipe_barrier, site, ascot::kPipeNumbers[pipe]);
}

inline void set_flag(pipe_t from, pipe_t to, int64_t id, ASCOT_SITE) {
  ASCOT_MACHINE(set_flag, site, ascot::EventBetween(from, to), id);
}

inline void wait_flag(pipe_t from, pipe_t to, int64_t id, ASCOT_SITE) {
  ASCOT_MACHINE(wait_flag, site, ascot::EventBetween(from, to), id);
}

namespace AscendC {

template <pipe_t pipe>
void PipeBarrier(ASCOT_SITE) {
  pipe_barrier(pipe, site);
}

template <HardEvent event>
ASCOT_UNCHECKED void SetFlag(int64_t id, ASCOT_SITE) {
  ASCOT_MACHINE(set_flag, site, ascot::kEvents[static_cast<int>(event)], id);
}

template <HardEvent event>
ASCOT_UNCHECKED void WaitFlag(int64_t id, ASCOT_SITE) {
  ASCOT_MACHINE(wait_flag, site, ascot::kEvents[static_cast<int>(event)], id);
}

template <pipe_t from, pipe_t to>
struct TQueSync {
  void SetFlag(int64_t id, ASCOT_SITE) { set_flag(from, to, id, site); }
  void WaitFlag(int64_t id, ASCOT_SITE) { wait_flag(from, to, id, site); }
};

using MutexID = uint8_t;

inline MutexID AllocMutexID(ASCOT_SITE) { return *ascot::Call(site, "AllocMutexID"); }
inline void ReleaseMutexID(int64_t id, ASCOT_SITE) { ascot::Call(site, "ReleaseMutexID", id); }

struct Mutex {
  template <pipe_t pipe>
  static void Lock(int64_t id, ASCOT_SITE) {
    ascot::Call(site, "Mutex::Lock", pipe, id);
  }
  template <pipe_t pipe>
  static void Unlock(int64_t id, ASCOT_SITE) {
    ascot::Call(site, "Mutex::Unlock", pipe, id);
  }
};

template <bool isAIVOnly = true>
void SyncAll(ASCOT_SITE) {
  ascot::Call(site, "SyncAll", isAIVOnly);
}

#define ASCOT_WORKSPACES const GlobalTensor<int32_t>&gm, const LocalTensor<int32_t>&ub

template <bool isAIVOnly = true>
void SyncAll(ASCOT_WORKSPACES, int64_t usedCores = 0, ASCOT_SITE) {
  ascot::Call(site, "SyncAll", gm, ub, usedCores, isAIVOnly);
}

template <bool isAIVOnly = true>
void IBSet(ASCOT_WORKSPACES, int64_t block, int64_t event, ASCOT_SITE) {
  ascot::Call(site, "IBSet", gm, ub, block, event, isAIVOnly);
}

template <bool isAIVOnly = true>
void IBWait(ASCOT_WORKSPACES, int64_t block, int64_t event, ASCOT_SITE) {
  ascot::Call(site, "IBWait", gm, ub, block, event, isAIVOnly);
}

inline void InitDetermineComputeWorkspace(ASCOT_WORKSPACES, ASCOT_SITE) {
  ascot::Call(site, "InitDetermineComputeWorkspace", gm, ub);
}

inline void WaitPreBlock(ASCOT_WORKSPACES, ASCOT_SITE) {
  ascot::Call(site, "WaitPreBlock", gm, ub);
}

inline void NotifyNextBlock(ASCOT_WORKSPACES, ASCOT_SITE) {
  ascot::Call(site, "NotifyNextBlock", gm, ub);
}

#undef ASCOT_WORKSPACES

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(int64_t flag, ASCOT_SITE) {
  ascot::Call(site, "CrossCoreSetFlag", flag, mode, pipe);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(int64_t flag, ASCOT_SITE) {
  ascot::Call(site, "CrossCoreWaitFlag", flag, mode, pipe);
}

// The older names of those two.
template <pipe_t pipe, uint8_t mode = 2>
void NotifyEvent(int64_t flag, ASCOT_SITE) {
  CrossCoreSetFlag<mode, pipe>(flag, site);
}

template <pipe_t pipe = PIPE_S, uint8_t mode = 0>
void WaitEvent(int64_t flag, ASCOT_SITE) {
  CrossCoreWaitFlag<mode, pipe>(flag, site);
}

// These let the next kernel start early. Here kernels run one after another, which they allow.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart() {}
template <bool = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
