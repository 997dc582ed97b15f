// Finds accesses of one vector function that need a LocalMemBar between them and have none.
#pragma once

#include <cstdint>
#include <vector>

#include "ascendc/include/ascot/reg/unit.h"

namespace ascot::reg {

struct Access {
  Where where;
  const void* holder;  // the register that is loaded or stored, or null for a scalar
  bool writes;
};

class Hazards {
 public:
  // Orders all earlier accesses before all later ones.
  void BeginFunction(int64_t ub_bytes);
  void Barrier(AscendC::Reg::MemType earlier, AscendC::Reg::MemType later);

  // A function that loops for a long time must be cut into parts, or it would fill the memory.
  bool IsFull() const { return accesses_.size() >= 1 << 20; }

  // Begins an instruction's access, and returns its number.
  uint32_t Begin(const Access& access);
  const Access& Latest() const { return accesses_.back(); }

  // These record a run of the access, and return an earlier access that it races with, or null.
  // A stored value depends on the loads up to `last_load`, since loads finish in order.
  const Access* Load(int64_t address, int64_t bytes);
  const Access* Store(int64_t address, int64_t bytes, uint32_t last_load);
  // Scalars are not followed, so only a load after a store is known to need a barrier.
  const Access* LoadScalar(int64_t address, int64_t bytes);
  void StoreScalar(int64_t address, int64_t bytes);

 private:
  // The last access of one kind to a 32-byte block, and a bit for each byte that it touched.
  struct Use {
    uint32_t number = 0, bytes = 0;
  };
  struct Block {
    Use load, store, scalar_store;
  };

  template <class Visit>
  void ForEachBlock(int64_t address, int64_t bytes, Visit visit);
  const Access* Unordered(Use use, uint32_t ordered_up_to, uint32_t bytes) const;
  void Record(Use& use, uint32_t ordered_up_to, uint32_t bytes);

  std::vector<Block> blocks_;
  std::vector<Access> accesses_;  // of this function; the first has the number base_ + 1
  uint32_t base_ = 0, current_ = 0;
  // Accesses up to these numbers are ordered before what follows.
  uint32_t store_then_load_ = 0, store_then_store_ = 0, load_then_store_ = 0;
  uint32_t store_then_scalar_load_ = 0, scalar_store_then_load_ = 0;
};

}  // namespace ascot::reg
