// The shapes that shape inference and tiling see.
#pragma once

#include <initializer_list>

#include "../../graph/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& sizes) {
    for (int64_t size : sizes) AppendDim(size);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }

  int64_t GetDim(size_t index) const {
    return index < kMaxDimNum ? sizes_[index] : kInvalidDimValue;
  }
  const int64_t& operator[](size_t index) const { return sizes_[index]; }
  int64_t& operator[](size_t index) { return sizes_[index]; }

  // Setting a dimension past the last one raises the rank.
  void SetDim(size_t index, int64_t size) {
    if (index >= kMaxDimNum) return;
    sizes_[index] = size;
    if (rank_ <= index) rank_ = index + 1;
  }

  Shape& AppendDim(int64_t size) {
    SetDim(rank_, size);
    return *this;
  }

  int64_t GetShapeSize() const {
    int64_t count = 1;
    for (size_t i = 0; i < rank_; ++i) {
      if (__builtin_mul_overflow(count, sizes_[i], &count)) return kInvalidDimValue;
    }
    return count;
  }

  bool operator==(const Shape& other) const {
    return rank_ == other.rank_ && !__builtin_memcmp(sizes_, other.sizes_, rank_ * sizeof *sizes_);
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t sizes_[kMaxDimNum] = {};
};

// The origin shape is the caller's. The storage shape is that of the format in memory.
class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin,
               const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_, storage_;
};

}  // namespace gert
