// TPipe and TBufPool, which lay buffers out. Each holds a handle to its twin in Python.
#pragma once

#include "params.h"
#include "queues.h"

namespace ascot {

// What a TPipe and a pool share.
class Owner {
 public:
  template <class Queue>
  bool InitBuffer(Queue& queue, int64_t buffers, int64_t bytes, ASCOT_SITE) {
    return queue.LayOut(Twin(site), buffers, bytes, site), true;
  }
  template <AscendC::TPosition position>
  bool InitBuffer(AscendC::TBuf<position>& buffer, int64_t bytes, ASCOT_SITE) {
    return buffer.LayOut(Twin(site), bytes, site), true;
  }

  template <class Pool>
  bool InitBufPool(Pool& pool, int64_t bytes, ASCOT_SITE) {
    Call(site, "InitBufPool", Twin(site), pool.AscotPool().Twin(site), bytes);
    return pool.AscotPlaced(site), true;
  }
  template <class Pool, class Other>
  bool InitBufPool(Pool& pool, int64_t bytes, Other& shared, ASCOT_SITE) {
    const Handle given = pool.AscotPool().Twin(site), other = shared.AscotPool().Twin(site);
    Call(site, "InitBufPool", Twin(site), given, bytes, other);
    return pool.AscotPlaced(site), true;
  }

  void Reset(ASCOT_SITE) { Call(site, "Reset", Twin(site)); }

 protected:
  // A pool gets its twin at its first use, since a kernel may declare pools that it never uses.
  Handle Twin(Site site) {
    if (!twin_.id) twin_.id = *Call(site, "TBufPool", position_, buffers_);
    return twin_;
  }

  Handle twin_;
  AscendC::TPosition position_{};
  uint32_t buffers_ = 0;
};

class Pool : public Owner {
 public:
  Pool(AscendC::TPosition position, uint32_t buffers) { position_ = position, buffers_ = buffers; }

  Pool& AscotPool() { return *this; }
  void AscotPlaced(Site) {}

  // A user's own pool chooses its buffers' addresses through these.
  uint32_t Next(Site site) { return *Call(site, "NextAddress", Twin(site)); }
  Pool& From(uint32_t address, Site site) {
    return Call(site, "NextAddress", Twin(site), address), *this;
  }
};

}  // namespace ascot

namespace AscendC {

template <TPosition position, uint32_t buffers = 4>
struct TBufPool : ascot::Pool {
  TBufPool() : Pool(position, buffers) {}
};

class TPipe : public ascot::Owner {
 public:
  TPipe(ASCOT_SITE) : made_at_(site) {
    twin_.id = *ascot::Call(site, "TPipe");
    if (!twin_.id) twin_.id = -1;  // It is a global, which fails where it is first used.
    if (ascot::running) ascot::running->pipe = this;
  }
  TPipe(const TPipe&) = delete;
  ~TPipe() {
    if (ascot::running && ascot::running->pipe == this) Destroy(made_at_);
  }

  void Init(ASCOT_SITE) {
    ascot::Call(site, "Init", twin_);
    ascot::running->pipe = this;
  }
  void Destroy(ASCOT_SITE) {
    ascot::Call(site, "Destroy", twin_);
    ascot::running->pipe = nullptr;
  }
  void DestroyWithoutPipeAll(ASCOT_SITE) {
    ascot::Call(site, "DestroyWithoutPipeAll", twin_);
    ascot::running->pipe = nullptr;
  }

  TEventID FetchEventID(HardEvent event, ASCOT_SITE) {
    int64_t id = 0;
    ASCOT_MACHINE(fetch_event_id, site, ascot::kEvents[static_cast<int>(event)], &id);
    return id;
  }
  template <HardEvent event>
  TEventID FetchEventID(ASCOT_SITE) {
    return FetchEventID(event, site);
  }
  template <HardEvent event>
  TEventID AllocEventID(ASCOT_SITE) {
    return *ascot::Call(site, "AllocEventID", twin_, event);
  }
  template <HardEvent event>
  void ReleaseEventID(int64_t id, ASCOT_SITE) {
    ascot::Call(site, "ReleaseEventID", twin_, id, event);
  }

  template <class T>
  void InitSpmBuffer(const GlobalTensor<T>& workspace, int64_t bytes, ASCOT_SITE) {
    ascot::Call(site, "InitSpmBuffer", twin_, workspace, bytes);
  }
  void InitSpmBuffer(int64_t, ASCOT_SITE) {
    ascot::NotModelled(site, "an SPM buffer in the cube's L1");
  }
  template <class T, class Size = DataCopyParams>
  void WriteSpmBuffer(const LocalTensor<T>& tensor, const Size& size, int64_t offset = 0,
                      ASCOT_SITE) {
    ascot::Call(site, "WriteSpmBuffer", twin_, tensor, size, offset);
  }
  template <class T, class Size = DataCopyParams>
  void ReadSpmBuffer(const LocalTensor<T>& tensor, const Size& size, int64_t offset = 0,
                     ASCOT_SITE) {
    ascot::Call(site, "ReadSpmBuffer", twin_, tensor, size, offset);
  }

  // CANN has this only for its CPU twin.
  uint8_t* GetBaseAddr(int8_t) { return ascot::running->block.ub; }

 private:
  ascot::Site made_at_;
};

template <class T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor, ASCOT_SITE) {
  tensor = LocalTensor<T>(ascot::Call(site, "PopStackBuffer", ascot::Dtype<uint8_t>(), position));
  return true;
}

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr(ASCOT_SITE) {
  if (!ascot::running->pipe) ascot::Call(site, "GetTPipePtr");  // which reports that there is none
  return ascot::running->pipe;
}

namespace AscendC {
using ::GetTPipePtr;
}

// The members that make a user's class a pool.
#define EXTERN_IMPL_BUFPOOL(Name, position, buffers)                               \
 public:                                                                           \
  void Init() {}                                                                   \
  void Reset(ASCOT_SITE) { ascot_pool.Reset(site), ascot_next = ascot_count = 0; } \
  AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }                    \
  uint32_t GetCurAddr() { return ascot_next; }                                     \
  void SetCurAddr(uint32_t address) { ascot_next = address; }                      \
  uint8_t GetCurBufSize() { return ascot_count; }                                  \
  void SetCurBufSize(uint8_t count) { ascot_count = count; }                       \
  ascot::Pool& AscotPool() { return ascot_pool; }                                  \
  void AscotPlaced(ascot::Site site) { ascot_next = ascot_pool.Next(site); }       \
  ascot::Pool ascot_pool{position, buffers};                                       \
  uint32_t ascot_next = 0, ascot_count = 0
