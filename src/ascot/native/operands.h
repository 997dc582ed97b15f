// Turns shapes and strides into the Operands that kernels walk. Not for per-set code.
#pragma once

#include "native/kernels.h"

namespace ascot {

// `strides` go with `shape`, outermost first, and are 0 along a broadcast axis.
inline void describe(Operand& operand, void* data, int itemsize, int rank, const int64_t* shape,
                     const int64_t* strides) {
  operand.data = static_cast<char*>(data);
  operand.itemsize = itemsize;
  operand.size = 1;
  int last = -1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    operand.size *= shape[axis];
    if (last >= 0 && strides[axis] == operand.strides[last] * operand.shape[last]) {
      operand.shape[last] *= shape[axis];
    } else {
      ++last;
      operand.shape[last] = shape[axis];
      operand.strides[last] = strides[axis];
    }
  }
  if (last < 0) operand.shape[++last] = 1, operand.strides[0] = itemsize;
  operand.rank = last + 1;
}

// Gives an operand with a strided innermost axis runs of one element, so that it is contiguous.
inline void make_runs_contiguous(Operand& operand) {
  if (operand.strides[0] == operand.itemsize) return;
  // Axes of size 1 were dropped, so a size that fits 63 bits leaves room for one more.
  for (int axis = operand.rank++; axis > 0; --axis) {
    operand.shape[axis] = operand.shape[axis - 1];
    operand.strides[axis] = operand.strides[axis - 1];
  }
  operand.shape[0] = 1;
  operand.strides[0] = operand.itemsize;
}

}  // namespace ascot
