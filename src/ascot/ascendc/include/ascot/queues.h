// TPipe, queues and TBuf. Each holds a handle to its Python twin, made at its first use.
#pragma once

#include "tensors.h"

namespace AscendC {

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <class T>
  LocalTensor<T> AllocTensor(ASCOT_SITE) {
    return LocalTensor<T>(ascot::Call(site, "AllocTensor", Twin(site), ascot::Dtype<T>()));
  }
  template <class T>
  bool EnQue(const LocalTensor<T>& tensor, ASCOT_SITE) {
    return ascot::Call(site, "EnQue", Twin(site), tensor);
  }
  template <TPosition from, TPosition to, class T>
  bool EnQue(const LocalTensor<T>& tensor, ASCOT_SITE) {
    return ascot::Call(site, "EnQue", Twin(site), tensor, from, to);
  }
  template <class T>
  LocalTensor<T> DeQue(ASCOT_SITE) {
    return LocalTensor<T>(ascot::Call(site, "DeQue", Twin(site), ascot::Dtype<T>()));
  }
  template <TPosition from, TPosition to, class T>
  LocalTensor<T> DeQue(ASCOT_SITE) {
    return LocalTensor<T>(ascot::Call(site, "DeQue", Twin(site), ascot::Dtype<T>(), from, to));
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor, ASCOT_SITE) {
    ascot::Call(site, "FreeTensor", Twin(site), tensor);
  }

  // The in-place forms.
  template <class T>
  void AllocTensor(LocalTensor<T>& tensor, ASCOT_SITE) {
    ascot::NotModelled(site, "the in-place form of AllocTensor");
  }
  template <class T>
  void DeQue(LocalTensor<T>& tensor, ASCOT_SITE) {
    ascot::NotModelled(site, "the in-place form of DeQue");
  }

  void FreeAllEvent(ASCOT_SITE) { ascot::Call(site, "FreeAllEvent", Twin(site)); }
  bool VacantInQue(ASCOT_SITE) { return *ascot::Call(site, "VacantInQue", Twin(site)); }
  bool HasTensorInQue(ASCOT_SITE) { return *ascot::Call(site, "HasTensorInQue", Twin(site)); }
  bool HasIdleBuffer(ASCOT_SITE) { return *ascot::Call(site, "HasIdleBuffer", Twin(site)); }
  int32_t GetTensorCountInQue(ASCOT_SITE) {
    return *ascot::Call(site, "GetTensorCountInQue", Twin(site));
  }

 private:
  friend class TPipe;

  ascot::Handle Twin(ascot::Site site) {
    if (!twin_.id) twin_.id = *ascot::Call(site, "TQueBind", src, dst, depth, mask != 0);
    return twin_;
  }

  ascot::Handle twin_;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                      position == TPosition::VECOUT ? TPosition::GM : position, depth, mask> {};

template <TPosition position = TPosition::VECCALC>
class TBuf {
 public:
  template <class T>
  LocalTensor<T> Get(ASCOT_SITE) {
    return LocalTensor<T>(ascot::Call(site, "Get", Twin(site), ascot::Dtype<T>()));
  }
  template <class T>
  LocalTensor<T> Get(int64_t size, ASCOT_SITE) {
    return LocalTensor<T>(ascot::Call(site, "Get", Twin(site), ascot::Dtype<T>(), size));
  }
  template <class T>
  LocalTensor<T> GetWithOffset(int64_t size, int64_t offset, ASCOT_SITE) {
    return LocalTensor<T>(
        ascot::Call(site, "GetWithOffset", Twin(site), size, offset, ascot::Dtype<T>()));
  }

  // A TBuf has these in CANN too, with no event behind them.
  template <class T>
  LocalTensor<T> AllocTensor(ASCOT_SITE) {
    return Get<T>(site);
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>&) {}

 private:
  friend class TPipe;

  ascot::Handle Twin(ascot::Site site) {
    if (!twin_.id) twin_.id = *ascot::Call(site, "TBuf", position);
    return twin_;
  }

  ascot::Handle twin_;
};

class TPipe {
 public:
  TPipe(ASCOT_SITE) : twin_{*ascot::Call(site, "TPipe")}, made_at_(site) {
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
  void Reset(ASCOT_SITE) { ascot::Call(site, "Reset", twin_); }
  void Destroy(ASCOT_SITE) {
    ascot::Call(site, "Destroy", twin_);
    ascot::running->pipe = nullptr;
  }

  template <class Queue>
  bool InitBuffer(Queue& queue, int64_t buffers, int64_t bytes, ASCOT_SITE) {
    return ascot::Call(site, "InitBuffer", twin_, queue.Twin(site), buffers, bytes);
  }
  template <TPosition position>
  bool InitBuffer(TBuf<position>& buffer, int64_t bytes, ASCOT_SITE) {
    return ascot::Call(site, "InitBuffer", twin_, buffer.Twin(site), bytes);
  }

  TEventID FetchEventID(HardEvent event, ASCOT_SITE) {
    return *ascot::Call(site, "FetchEventID", twin_, event);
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

 private:
  ascot::Handle twin_;
  ascot::Site made_at_;
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr(ASCOT_SITE) {
  if (!ascot::running->pipe) ascot::Call(site, "GetTPipePtr");  // which reports that there is none
  return ascot::running->pipe;
}

namespace AscendC {
using ::GetTPipePtr;
}
