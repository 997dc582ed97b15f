#pragma once

#include "native/kernels.h"
#include "native/simd.h"

namespace ascot::ASCOT_ISA {

// A place in an operand's row-major order.
class Cursor {
 public:
  Cursor(const Operand& operand, int64_t element) : operand_(operand) {
    index_[0] = 0;
    for (int axis = 0; axis < operand.rank; ++axis) {
      index_[axis] = element % operand.shape[axis];
      element /= operand.shape[axis];
      offset_ += index_[axis] * operand.strides[axis];
    }
  }

  int64_t offset() const { return offset_; }
  uint8_t* address() const { return reinterpret_cast<uint8_t*>(operand_.data + offset_); }
  // Elements left along the innermost axis.
  int64_t run() const { return operand_.shape[0] - index_[0]; }

  // By at most run(). After the last element it is back at the first.
  ASCOT_INLINE void advance(int64_t elements) {
    for (int axis = 0; axis < operand_.rank; ++axis, elements = 1) {
      if (index_[axis] + elements < operand_.shape[axis]) {
        index_[axis] += elements;
        offset_ += elements * operand_.strides[axis];
        return;
      }
      offset_ -= index_[axis] * operand_.strides[axis];
      index_[axis] = 0;
    }
  }

 private:
  const Operand& operand_;
  int64_t offset_ = 0;
  int64_t index_[MAX_RANK];
};

}  // namespace ascot::ASCOT_ISA
