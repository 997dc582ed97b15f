// A dynamic input or output. In GM it is 64-bit words: the offset in bytes of the addresses, then
// for each tensor its rank and its sizes, and then the tensors' addresses.
#pragma once

#include "scalar_memory.h"

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* sizes) { sizes_ = sizes; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis, ASCOT_SITE) const {
    if (axis >= rank_) ascot::Fail(site, "out-of-bounds", "The tensor has no such axis.");
    return sizes_[axis];
  }
  T* GetDataPtr() const { return data_; }

  // As in CANN, the size that this gives the tensor is in bytes.
  GlobalTensor<T> GetDataObj() const {
    uint32_t bytes = sizeof(T);
    for (uint32_t axis = 0; axis < rank_; ++axis) bytes *= sizes_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, bytes);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* sizes_ = nullptr;
  T* data_ = nullptr;
  uint32_t rank_ = 0, index_ = 0;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(const void* data, uint32_t = -1, uint32_t = -1, ASCOT_SITE) {
    Init(data, -1, -1, site);
  }

  void Init(const void* data, uint32_t = -1, uint32_t = -1, ASCOT_SITE) {
    words_ = ascot::TensorAt(static_cast<const uint64_t*>(data));
    addresses_ = words_.GetValue(0, site) / 8;
    const uint64_t head = words_.GetValue(1, site);
    rank_ = head, count_ = head >> 32;
    // In the other form, each tensor's first word holds its index.
    if (!count_) count_ = (words_.GetValue(addresses_ - (rank_ ? rank_ + 1 : 2), site) >> 32) + 1;
  }

  uint32_t GetSize() const { return count_; }

  template <class T>
  T* GetDataPtr(uint32_t index, ASCOT_SITE) const {
    if (index >= count_)
      ascot::Fail(site, "out-of-bounds", "The list has no tensor of this index.");
    return reinterpret_cast<T*>(words_.GetValue(addresses_ + index, site));
  }

  // CANN takes every tensor to have the first one's rank.
  template <class T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index, ASCOT_SITE) const {
    desc.data_ = GetDataPtr<T>(index, site), desc.rank_ = rank_, desc.index_ = index;
    if (rank_ && !desc.sizes_) {
      ascot::Fail(site, "invalid-argument", "This TensorDesc has nowhere to put the shape.",
                  "call SetShapeAddr first.");
    }
    for (uint32_t axis = 0; axis < rank_; ++axis) {
      desc.sizes_[axis] = words_.GetValue(2 + index * (rank_ + 1) + axis, site);
    }
  }

 private:
  GlobalTensor<uint64_t> words_;
  uint64_t addresses_ = 0;
  uint32_t rank_ = 0, count_ = 0;
};

}  // namespace AscendC
