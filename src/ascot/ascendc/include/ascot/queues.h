// Queues and TBuf. A queue is a number that the machine knows, and a TBuf holds its one tensor.
#pragma once

#include "tensors.h"

namespace ascot {

class Owner;

constexpr Event HandOver(AscendC::TPosition src, AscendC::TPosition dst) {
  constexpr auto kGm = AscendC::TPosition::GM;
  return EventBetween(dst == kGm ? PIPE_V : PIPE_MTE2, src == kGm ? PIPE_V : PIPE_MTE3);
}

}  // namespace ascot

namespace AscendC {

using TBufHandle = uint8_t*;

// These options make a queue smaller on a chip, or convert for the cube.
struct TQueConfig {
  bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
  uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <class T>
  ASCOT_UNCHECKED LocalTensor<T> AllocTensor(ASCOT_SITE) {
    LocalTensor<T> tensor(ascot::Local{}, kPosition);
    ASCOT_MACHINE(alloc_tensor, site, number_, &tensor.ascot_place);
    return tensor;
  }
  template <class T>
  ASCOT_UNCHECKED bool EnQue(const LocalTensor<T>& tensor, ASCOT_SITE) {
    ASCOT_MACHINE(enque, site, number_, &tensor.ascot_place, ascot::kQueuesOwnEvent);
    return true;
  }
  template <TPosition from, TPosition to, class T>
  bool EnQue(const LocalTensor<T>& tensor, ASCOT_SITE) {
    ASCOT_MACHINE(enque, site, number_, &tensor.ascot_place, ascot::HandOver(from, to));
    return true;
  }
  template <class T>
  ASCOT_UNCHECKED LocalTensor<T> DeQue(ASCOT_SITE) {
    LocalTensor<T> tensor(ascot::Local{}, kPosition);
    ASCOT_MACHINE(deque, site, number_, &tensor.ascot_place, ascot::kQueuesOwnEvent);
    return tensor;
  }
  template <TPosition from, TPosition to, class T>
  LocalTensor<T> DeQue(ASCOT_SITE) {
    LocalTensor<T> tensor(ascot::Local{}, kPosition);
    ASCOT_MACHINE(deque, site, number_, &tensor.ascot_place, ascot::HandOver(from, to));
    return tensor;
  }
  template <class T>
  ASCOT_UNCHECKED void FreeTensor(const LocalTensor<T>& tensor, ASCOT_SITE) {
    ASCOT_MACHINE(free_tensor, site, number_, &tensor.ascot_place);
  }

  // The in-place forms.
  template <class T>
  void AllocTensor(LocalTensor<T>& tensor, ASCOT_SITE) {
    tensor = AllocTensor<T>(site);
  }
  template <class T>
  void DeQue(LocalTensor<T>& tensor, ASCOT_SITE) {
    ascot::Local place = tensor.ascot_place;
    ASCOT_MACHINE(deque, site, number_, &place, ascot::kQueuesOwnEvent);
  }

  void FreeAllEvent(ASCOT_SITE) { ascot::Call(site, "FreeAllEvent", number_); }
  int32_t GetTensorCountInQue(ASCOT_SITE) { return *ascot::Call(site, "Enqueued", number_); }
  bool HasTensorInQue(ASCOT_SITE) { return GetTensorCountInQue(site) > 0; }
  bool VacantInQue(ASCOT_SITE) { return GetTensorCountInQue(site) < depth; }
  bool HasIdleBuffer(ASCOT_SITE) { return *ascot::Call(site, "HasIdleBuffer", number_); }

  // A user's own pool lays a queue out with these two.
  void InitStartBufHandle(TBufHandle, uint8_t buffers, uint32_t) { buffers_ = buffers; }
  template <class Pool>
  void InitBufHandle(Pool* pool, uint32_t index, TBufHandle, uint32_t address, uint32_t bytes,
                     ASCOT_SITE) {
    if (!index)
      return void(pool->ascot_pool.From(address, site).InitBuffer(*this, buffers_, bytes, site));
    if (address != pool->ascot_pool.Next(site) - (buffers_ - index) * ((bytes + 31) / 32 * 32)) {
      ascot::NotModelled(site, "a queue whose buffers do not lie side by side");
    }
  }

 private:
  friend class ascot::Owner;
  static constexpr TPosition kPosition = src == TPosition::GM ? dst : src;

  void LayOut(ascot::Handle owner, int64_t buffers, int64_t bytes, ascot::Site site) {
    bool converts;
    if constexpr (std::is_pointer_v<decltype(mask)>) {
      converts = mask->nd2nz || mask->nz2nd;
    } else {
      converts = mask != 0;
    }
    number_ = *ascot::Call(site, "NewQueue", owner, buffers, bytes, src, dst, depth, converts);
  }

  int64_t number_ = 0, buffers_ = 0;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                      position == TPosition::VECOUT ? TPosition::GM : position, depth, mask> {};

template <TPosition position, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<position, TPosition::TSCM, depth, mask>;

template <TPosition position = TPosition::VECCALC>
class TBuf {
 public:
  template <class T>
  LocalTensor<T> Get(ASCOT_SITE) const {
    return View<T>(0, whole_.bytes, site);
  }
  template <class T>
  LocalTensor<T> Get(int64_t size, ASCOT_SITE) const {
    return View<T>(0, size * ascot::kBits<T> / 8, site);
  }
  template <class T>
  LocalTensor<T> GetWithOffset(int64_t size, int64_t offset, ASCOT_SITE) const {
    if (offset % 32) ascot::Call(site, "CheckBufferOffset", offset);
    return View<T>(offset, size * ascot::kBits<T> / 8, site);
  }

  // A TBuf has these in CANN too, with no event behind them.
  template <class T>
  LocalTensor<T> AllocTensor(ASCOT_SITE) {
    return Get<T>(site);
  }
  template <class T>
  void EnQue(const LocalTensor<T>&) {}
  template <class T>
  LocalTensor<T> DeQue(ASCOT_SITE) {
    return Get<T>(site);
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>&) {}

  void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
  template <class Pool>
  void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t address, uint32_t bytes,
                     ASCOT_SITE) {
    pool->ascot_pool.From(address, site).InitBuffer(*this, bytes, site);
  }

 private:
  friend class ascot::Owner;

  void LayOut(ascot::Handle owner, int64_t bytes, ascot::Site site) {
    whole_ =
        LocalTensor<uint8_t>(ascot::Call(site, "NewBuffer", owner, bytes, position)).ascot_place;
  }

  template <class T>
  ASCOT_UNCHECKED LocalTensor<T> View(int64_t offset, int64_t bytes, ascot::Site site) const {
    if (!whole_.buffer) ascot::Call(site, "NoBuffer");
    const ascot::Local place{whole_.buffer, whole_.address + offset, bytes};
    ASCOT_MACHINE(check_local, site, &place, "TBuf.get");
    return {place, position};
  }

  ascot::Local whole_{};
};

}  // namespace AscendC
