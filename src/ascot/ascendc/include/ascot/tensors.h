// Tensors are plain values: an address, a size, and the memory that they must stay inside.
#pragma once

#include "elements.h"
#include "enums.h"
#include "formulas.h"
#include "shapes.h"

namespace ascot {

// The loader sets this for code that names `__ubuf__`. See LocalTensor::GetPhyAddr.
inline bool uses_ub_pointers = false;

}  // namespace ascot

namespace AscendC {

template <class T>
class GlobalTensor : public ascot::Shaped {
 public:
  using PrimType = ascot::As<T>;

  void SetGlobalBuffer(const PrimType* buffer, uint64_t size = 0) {
    ascot_place = {reinterpret_cast<intptr_t>(buffer), 0};
    size_ = size;
  }

  PrimType* GetPhyAddr(int64_t offset = 0) const {
    return reinterpret_cast<PrimType*>(ascot_place.origin + (*this)[offset].ascot_place.offset);
  }
  uint64_t GetSize() const { return size_; }

  ASCOT_UNCHECKED PrimType GetValue(int64_t index, ASCOT_SITE) const {
    ascot::Bits<PrimType> bits;
    ASCOT_MACHINE(load_global, site, &ascot_place, index, sizeof(PrimType), &bits);
    return bits.value;
  }
  template <class U = PrimType>
  ASCOT_UNCHECKED void SetValue(int64_t index, const U& value, ASCOT_SITE) const {
    std::remove_cv_t<PrimType> element = static_cast<PrimType>(value);
    ASCOT_MACHINE(store_global, site, &ascot_place, index, sizeof(PrimType), &element);
  }
  ascot::Element<GlobalTensor, PrimType> operator()(ascot::Index index) const {
    return {*this, index};
  }

  ASCOT_UNCHECKED GlobalTensor operator[](int64_t offset) const {
    GlobalTensor view = *this;
    view.ascot_place.offset += offset * ascot::kBits<T> / 8;
    view.size_ = size_ > offset ? size_ - offset : 0;
    return view;
  }

  template <class U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> view;
    view.ascot_place = ascot_place;
    view.size_ = size_ * ascot::kBits<T> / ascot::kBits<U>;
    return view;
  }

  template <CacheRwMode rwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode, ASCOT_SITE) {
    if (ascot_place.origin) ascot::Call(site, "SetL2CacheHint", *this, mode, rwMode);
  }

  ASCOT_UNCHECKED friend void Put(ascot::Writer& out, const GlobalTensor& tensor) {
    if (tensor.shape_) tensor.PutShape(out);
    const ascot::Global& place = tensor.ascot_place;
    out.Write('G', ascot::kElementName<T>, place.origin, place.offset, tensor.size_);
  }

  ascot::Global ascot_place{};

 private:
  template <class>
  friend class GlobalTensor;

  int64_t size_ = 0;
};

template <class T>
class LocalTensor : public ascot::Shaped, ascot::Operators<LocalTensor<T>> {
 public:
  using PrimType = ascot::As<T>;

  LocalTensor() = default;

  LocalTensor(TPosition position, uint32_t address, int64_t size, ASCOT_SITE)
      : LocalTensor(
            ascot::Call(site, "LocalTensor", position, address, size * ascot::kBits<T> / 8)) {}

  // From the results of a call that returns a tensor.
  explicit LocalTensor(const int64_t* results)
      : ascot_place{results[0], results[1], results[2]}, position_(results[3]) {}

  ASCOT_UNCHECKED LocalTensor(const ascot::Local& place, TPosition position)
      : ascot_place(place), position_(static_cast<int32_t>(position)) {}

  // The low 32 bits are the address in UB. Where code may make a pointer of it, the high bits make
  // it a real one.
  uint64_t GetPhyAddr(int64_t offset = 0) const {
    const bool is_pointer = ascot::uses_ub_pointers && ascot::running;
    const uint64_t base = is_pointer ? reinterpret_cast<uint64_t>(ascot::running->block.ub) : 0;
    return base + ascot_place.address + offset * ascot::kBits<T> / 8;
  }
  uint32_t GetSize() const { return ascot_place.bytes * 8 / ascot::kBits<T>; }
  uint32_t GetLength() const { return int64_t{GetSize()} * ascot::kBits<T> / 8; }
  int32_t GetPosition() const { return position_; }

  void SetSize(int64_t size, ASCOT_SITE) { SetBufferLen(size * ascot::kBits<T> / 8, site); }
  void SetBufferLen(int64_t bytes, ASCOT_SITE) {
    ascot_place.bytes = bytes;
    ASCOT_MACHINE(check_local, site, &ascot_place, "set_size");
  }

  template <class U>
  void SetAddrWithOffset(const LocalTensor<U>& src, int64_t offset) {
    *this = src[offset].template ReinterpretCast<T>();
  }

  // CANN has these only for its CPU twin.
  void Print(int64_t count = -1, ASCOT_SITE) const {
    ascot::Call(site, "DumpTensor", *this, 0, count < 0 ? GetSize() : count);
  }
  template <class Text>
  int32_t ToFile(const Text& path, ASCOT_SITE) const {
    if constexpr (std::is_class_v<Text>) {
      return ToFile(path.c_str(), site);
    } else {
      return *ascot::Call(site, "ToFile", Bytes(), static_cast<const char*>(path));
    }
  }

  void SetUserTag(TTagType tag, ASCOT_SITE) { ascot::Call(site, "SetUserTag", Bytes(), tag); }
  TTagType GetUserTag(ASCOT_SITE) const { return *ascot::Call(site, "GetUserTag", Bytes()); }

  ASCOT_UNCHECKED PrimType GetValue(int64_t index, ASCOT_SITE) const {
    ascot::Bits<PrimType> bits;
    ASCOT_MACHINE(load_local, site, &ascot_place, index, sizeof(PrimType), &bits);
    return bits.value;
  }
  template <class U = PrimType>
  ASCOT_UNCHECKED void SetValue(int64_t index, const U& value, ASCOT_SITE) const {
    std::remove_cv_t<PrimType> element = static_cast<PrimType>(value);
    ASCOT_MACHINE(store_local, site, &ascot_place, index, sizeof(PrimType), &element);
  }
  ascot::Element<LocalTensor, PrimType> operator()(ascot::Index index) const {
    return {*this, index};
  }

  template <class Tensor, class How>
  void operator=(const ascot::Formula<Tensor, How>& formula) const {
    formula.StoreIn(*this);
  }

  ASCOT_UNCHECKED LocalTensor operator[](int64_t offset) const {
    LocalTensor view = *this;
    const int64_t skipped = offset * ascot::kBits<T> / 8;
    view.ascot_place.address += skipped;
    view.ascot_place.bytes = ascot_place.bytes > skipped ? ascot_place.bytes - skipped : 0;
    return view;
  }

  template <class U>
  LocalTensor<U> ReinterpretCast() const {
    LocalTensor<U> view(ascot_place, static_cast<TPosition>(position_));
    static_cast<Shaped&>(view) = *this;
    return view;
  }

  ASCOT_UNCHECKED friend void Put(ascot::Writer& out, const LocalTensor& tensor) {
    if (tensor.shape_) tensor.PutShape(out);
    const ascot::Local& place = tensor.ascot_place;
    out.Write('L', ascot::kElementName<T>, place.buffer, place.address, place.bytes,
              tensor.position_);
  }

  ascot::Local ascot_place{};

 private:
  LocalTensor<uint8_t> Bytes() const { return ReinterpretCast<uint8_t>(); }

  int32_t position_ = 0;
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
    next_ += size * ascot::kBits<T> / 8;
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
