// One group of cores waits until each core of another has arrived.
#pragma once

#include "scalar_memory.h"
#include "sync.h"

namespace AscendC {

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

// Each arriving core counts its turns in a slot of the workspace, which must start as zeros.
template <PipeMode mode>
class GroupBarrier {
  static_assert(mode == PipeMode::MTE3_MODE, "GroupBarrier has only MTE3_MODE");

 public:
  GroupBarrier(uint8_t* workspace, uint32_t arriving, uint32_t waiting)
      : workspace_(workspace), arriving_(arriving), waiting_(waiting) {}

  void Arrive(uint32_t index, ASCOT_SITE) {
    if (index >= arriving_) ascot::Fail(site, "invalid-argument", "Arrive's index is too large.");
    PipeBarrier<PIPE_ALL>(site);
    WriteGmByPassDCache<int32_t>(Slot(index), ++arrivals_, site);
  }

  void Wait(uint32_t index, ASCOT_SITE) {
    if (index >= waiting_) ascot::Fail(site, "invalid-argument", "Wait's index is too large.");
    ++waits_;
    for (uint32_t other = 0; other < arriving_; ++other) {
      while (ReadGmByPassDCache<int32_t>(Slot(other), site) < waits_) continue;
    }
  }

  uint64_t GetWorkspaceLen() const {
    return (arriving_ > waiting_ ? arriving_ : waiting_) * kSlotBytes;
  }

 private:
  static constexpr uint64_t kSlotBytes = 512;

  int32_t* Slot(uint32_t index) const {
    return reinterpret_cast<int32_t*>(workspace_ + index * kSlotBytes);
  }

  uint8_t* workspace_;
  uint32_t arriving_, waiting_;
  int32_t arrivals_ = 0, waits_ = 0;
};

}  // namespace AscendC
