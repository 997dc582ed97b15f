// A core's data cache, which scalar accesses to GM pass through and nothing keeps coherent.
#pragma once

#include "memory.h"

namespace ascot::machine {

class DataCache {
 public:
  struct Line {
    uint32_t loaded : 31;  // on the launch's count of writes, or 0 if the line is not held
    uint32_t dirty : 1;
  };
  struct Lines {
    const Array* array;
    int64_t start, end;
  };
  // A recent store, which a flush may turn into a flag for another core.
  struct Store {
    int64_t address;
    uint64_t old_bits;
    int size;
  };

  Line& At(const Array& array, int64_t address) {
    const int64_t offset = address - array.start, key = array.start + (offset & -kPageBytes);
    Recent& recent = recent_[(key / kPageBytes) % kRecentPages];
    if (!recent.page || recent.key != key) recent = {key, &pages_[key]};
    return (*recent.page)[offset % kPageBytes / kLineBytes];
  }

  void NoteStore(const Array& array, int64_t address, int size, uint32_t time) {
    Store& store = stores_[stored_++ % stores_.size()] = {address, 0, size};
    memcpy(&store.old_bits, HostBytes(address), size);
    Line& line = At(array, address);
    if (line.dirty) return;
    line = {line.loaded ? line.loaded : time, true};
    const Lines lines{&array, array.LineStart(address), array.LineEnd(address)};
    if (dirty.size() > checked && dirty.back().array == &array && dirty.back().end == lines.start) {
      dirty.back().end = lines.end;
    } else {
      dirty.push_back(lines);
    }
  }

  // Calls `visit(store)` for the recent stores in a range, oldest first, and forgets them.
  template <class Visit>
  void TakeStores(int64_t start, int64_t end, Visit visit) {
    for (size_t i = 0; i < stores_.size(); ++i) {
      Store& store = stores_[(stored_ + i) % stores_.size()];
      if (!store.size || store.address < start || store.address >= end) continue;
      visit(store);
      store.size = 0;
    }
  }

  void Clear() {
    pages_.clear();
    recent_ = {};
    dirty.clear();
    checked = 0;
  }

  // The lines that have been stored into. The first `checked` are known to be this core's alone.
  std::vector<Lines> dirty;
  size_t checked = 0;

 private:
  static constexpr int64_t kPageBytes = 1 << 16;
  static constexpr size_t kRecentPages = 64;
  using Page = std::array<Line, kPageBytes / kLineBytes>;
  struct Recent {
    int64_t key;
    Page* page;
  };

  std::map<int64_t, Page> pages_;
  std::array<Recent, kRecentPages> recent_{};
  std::array<Store, 16> stores_{};
  size_t stored_ = 0;
};

}  // namespace ascot::machine
