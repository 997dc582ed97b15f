// Tensors are plain values: an address, a size, and the memory that they must stay inside.
#pragma once

#include "elements.h"
#include "enums.h"
#include "formulas.h"

namespace ascot {

// What LocalTensor::GetPhyAddr returns. It is a number; as a pointer it would crash the process.
struct UbAddress {
  operator uint64_t() const { return bytes; }
  template <class T>
  explicit operator T*() const {
    NotModelled(site, "raw __ubuf__ pointers");
  }
  uint64_t bytes;
  Site site;
};

}  // namespace ascot

namespace AscendC {

template <class T>
class GlobalTensor : public ascot::ScalarAccess<GlobalTensor<T>, T> {
 public:
  void SetGlobalBuffer(const T* buffer, uint64_t size = 0) {
    origin_ = reinterpret_cast<intptr_t>(buffer);
    offset_ = 0;
    size_ = size;
  }

  T* GetPhyAddr(int64_t offset = 0) const {
    return reinterpret_cast<T*>(origin_ + offset_) + offset;
  }
  uint64_t GetSize() const { return size_; }

  GlobalTensor operator[](int64_t offset) const {
    GlobalTensor view = *this;
    view.offset_ += offset * static_cast<int64_t>(sizeof(T));
    view.size_ = size_ > offset ? size_ - offset : 0;
    return view;
  }

  template <class U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> view;
    view.origin_ = origin_;
    view.offset_ = offset_;
    view.size_ = size_ * sizeof(T) / sizeof(U);
    return view;
  }

  // A hint changes no result.
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode) {}

  friend void Put(ascot::Writer& out, const GlobalTensor& tensor) {
    out.Write('G');
    Put(out, ascot::Dtype<T>());
    out.Write(tensor.origin_, tensor.offset_, tensor.size_);
  }

 private:
  template <class>
  friend class GlobalTensor;

  intptr_t origin_ = 0;  // decides which argument's bounds apply
  int64_t offset_ = 0;   // in bytes
  int64_t size_ = 0;
};

template <class T>
class LocalTensor : public ascot::ScalarAccess<LocalTensor<T>, T>,
                    ascot::Operators<LocalTensor<T>> {
 public:
  LocalTensor() = default;

  LocalTensor(TPosition position, int64_t address, int64_t size, ASCOT_SITE)
      : LocalTensor(ascot::Call(site, "LocalTensor", ascot::Dtype<T>(), position, address, size)) {}

  // From the results of a call that returns a tensor.
  explicit LocalTensor(const int64_t* results)
      : buffer_(results[0]), position_(results[1]), address_(results[2]), size_(results[3]) {}

  ascot::UbAddress GetPhyAddr(int64_t offset = 0, ASCOT_SITE) const {
    return {address_ + offset * sizeof(T), site};
  }
  uint32_t GetSize() const { return size_; }
  uint32_t GetLength() const { return size_ * sizeof(T); }
  int32_t GetPosition() const { return position_; }

  void SetSize(int64_t size, ASCOT_SITE) {
    ascot::Call(site, "SetSize", *this, size);
    size_ = size;
  }
  void SetBufferLen(int64_t bytes, ASCOT_SITE) { SetSize(bytes / sizeof(T), site); }

  template <class Tensor, class How>
  void operator=(const ascot::Formula<Tensor, How>& formula) const {
    formula.StoreIn(*this);
  }

  LocalTensor operator[](int64_t offset) const {
    LocalTensor view = *this;
    view.address_ = GetPhyAddr(offset);
    view.size_ = size_ > offset ? size_ - offset : 0;
    return view;
  }

  template <class U>
  LocalTensor<U> ReinterpretCast() const {
    const int64_t size = GetLength() / sizeof(U);
    const int64_t fields[] = {buffer_, position_, address_, size};
    return LocalTensor<U>(fields);
  }

  friend void Put(ascot::Writer& out, const LocalTensor& tensor) {
    out.Write('L');
    Put(out, ascot::Dtype<T>());
    out.Write(tensor.buffer_, tensor.position_, tensor.address_, tensor.size_);
  }

 private:
  int64_t buffer_ = 0, position_ = 0, address_ = 0, size_ = 0;
};

// Places tensors one after another, for kernels that have no TPipe.
template <Hardware = Hardware::UB>
class LocalMemAllocator {
 public:
  explicit LocalMemAllocator(uint32_t address = 0) : next_(address) {}

  uint32_t GetCurAddr() const { return next_; }

  template <TPosition position, class T>
  LocalTensor<T> Alloc(uint32_t size, ASCOT_SITE) {
    LocalTensor<T> tensor(position, next_, size, site);
    next_ += size * sizeof(T);
    return tensor;
  }
  template <TPosition position, class T, uint32_t size>
  LocalTensor<T> Alloc(ASCOT_SITE) {
    return Alloc<position, T>(size, site);
  }
  template <class T>
  LocalTensor<T> Alloc(uint32_t size, ASCOT_SITE) {
    return Alloc<TPosition::VECCALC, T>(size, site);
  }
  template <class T, uint32_t size>
  LocalTensor<T> Alloc(ASCOT_SITE) {
    return Alloc<T>(size, site);
  }

 private:
  uint32_t next_;
};

}  // namespace AscendC
