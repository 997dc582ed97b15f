#pragma once

#include <stddef.h>

#include <vector>

namespace op {

// In CANN the first `kInPlace` items need no allocation.
template <class T, size_t kInPlace = 8>
struct FVector : std::vector<T> {
  using std::vector<T>::vector;
  FVector() = default;
  FVector(const std::vector<T>& other) : std::vector<T>(other) {}
};

// std::vector<bool> has no data().
template <size_t kInPlace>
struct FVector<bool, kInPlace> : std::vector<unsigned char> {
  using vector::vector;
  bool* data() { return reinterpret_cast<bool*>(vector::data()); }
  const bool* data() const { return reinterpret_cast<const bool*>(vector::data()); }
};

}  // namespace op
