#include "hazards.h"

#include <algorithm>

#include "lanes.h"

namespace ascot::reg {

using AscendC::Reg::MemType;

void Hazards::BeginFunction(int64_t ub_bytes) {
  const size_t blocks = ub_bytes / kBlockBytes;
  if (blocks_.size() < blocks || current_ > UINT32_MAX / 2) {
    blocks_.assign(blocks, {});
    current_ = 0;
  }
  accesses_.clear();
  base_ = store_then_load_ = store_then_store_ = load_then_store_ = current_;
  store_then_scalar_load_ = scalar_store_then_load_ = current_;
}

void Hazards::Barrier(MemType earlier, MemType later) {
  const auto is = [](MemType type, MemType kind) {
    const bool is_scalar = kind == MemType::SCALAR_STORE || kind == MemType::SCALAR_LOAD;
    return type == kind || type == (is_scalar ? MemType::SCALAR_ALL : MemType::VEC_ALL);
  };
  const bool stores = is(earlier, MemType::VEC_STORE), loads = is(earlier, MemType::VEC_LOAD);
  if (stores && is(later, MemType::VEC_LOAD)) store_then_load_ = current_;
  if (stores && is(later, MemType::VEC_STORE)) store_then_store_ = current_;
  if (loads && is(later, MemType::VEC_STORE)) load_then_store_ = current_;
  if (stores && is(later, MemType::SCALAR_LOAD)) store_then_scalar_load_ = current_;
  if (is(earlier, MemType::SCALAR_STORE) && is(later, MemType::VEC_LOAD))
    scalar_store_then_load_ = current_;
}

uint32_t Hazards::Begin(const Access& access) {
  accesses_.push_back(access);
  return ++current_;
}

template <class Visit>
void Hazards::ForEachBlock(int64_t address, int64_t bytes, Visit visit) {
  const uint64_t last = address + bytes - 1;
  uint32_t touched = ~0U << static_cast<uint64_t>(address) % kBlockBytes;
  for (uint64_t block = address / kBlockBytes; block < last / kBlockBytes; ++block, touched = ~0U) {
    visit(blocks_[block], touched);
  }
  visit(blocks_[last / kBlockBytes], touched & ~0U >> (kBlockBytes - 1 - last % kBlockBytes));
}

// The chip keeps the accesses of one register in order.
inline const Access* Hazards::Unordered(Use use, uint32_t ordered_up_to, uint32_t bytes) const {
  if (use.number <= ordered_up_to || !(use.bytes & bytes)) return nullptr;
  const Access& earlier = accesses_[use.number - base_ - 1];
  return earlier.holder == accesses_.back().holder ? nullptr : &earlier;
}

inline void Hazards::Record(Use& use, uint32_t ordered_up_to, uint32_t bytes) {
  const bool continues = use.number > ordered_up_to &&
                         accesses_[use.number - base_ - 1].holder == accesses_.back().holder;
  use = {current_, continues ? use.bytes | bytes : bytes};
}

const Access* Hazards::Load(int64_t address, int64_t bytes) {
  const Access* rival = nullptr;
  ForEachBlock(address, bytes, [&](Block& block, uint32_t touched) {
    if (!rival) rival = Unordered(block.store, store_then_load_, touched);
    if (!rival && block.scalar_store.number > block.store.number)
      rival = Unordered(block.scalar_store, scalar_store_then_load_, touched);
    Record(block.load, current_ - 1, touched);
  });
  return rival;
}

const Access* Hazards::Store(int64_t address, int64_t bytes, uint32_t last_load) {
  const Access* rival = nullptr;
  const uint32_t loads_done = std::max(load_then_store_, last_load);
  // A store that is ordered before a load is also ordered before what depends on that load.
  const uint32_t stores_done =
      std::max(store_then_store_, last_load > store_then_load_ ? store_then_load_ : 0);
  ForEachBlock(address, bytes, [&](Block& block, uint32_t touched) {
    if (!rival) rival = Unordered(block.load, loads_done, touched);
    const bool read_back = block.store.number < block.load.number && block.load.number <= last_load;
    if (!rival && !read_back) rival = Unordered(block.store, stores_done, touched);
    Record(block.store, std::max(store_then_load_, store_then_store_), touched);
  });
  return rival;
}

const Access* Hazards::LoadScalar(int64_t address, int64_t bytes) {
  const Access* rival = nullptr;
  ForEachBlock(address, bytes, [&](Block& block, uint32_t touched) {
    if (block.scalar_store.number > block.store.number) touched &= ~block.scalar_store.bytes;
    if (!rival) rival = Unordered(block.store, store_then_scalar_load_, touched);
  });
  return rival;
}

void Hazards::StoreScalar(int64_t address, int64_t bytes) {
  ForEachBlock(address, bytes, [&](Block& block, uint32_t touched) {
    Record(block.scalar_store, std::max(scalar_store_then_load_, block.store.number), touched);
  });
}

}  // namespace ascot::reg
