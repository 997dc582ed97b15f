// The compiled halves of Python's LocalTensor and GlobalTensor.
#pragma once

#include "bound_core.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
// The module is built as one unit, so one table of NumPy's functions serves all of it.
#include <numpy/arrayobject.h>

namespace ascot::machine {

// What the machine needs to know of an asc.DataType. These last as long as the process.
struct Dtype {
  nb::handle object;
  PyArray_Descr *values, *marks;
  std::string name;
  int64_t bits, size;
  char kind;  // as NumPy's
};

// Takes anything that asc.DataType does.
const Dtype& DtypeOf(nb::handle dtype);
nb::object NumpyScalar(const Dtype& dtype, const void* bits);

struct LocalTensor {
  Local local;
  const Dtype* dtype;
  int position;
  nb::object shape_info;
};

struct GlobalTensor {
  Pointer pointer() const {
    return {array.is_valid() ? nb::inst_ptr<Array>(array) : nullptr, offset};
  }

  nb::object array;
  int64_t offset = 0, size = 0;
  const Dtype* dtype = nullptr;
  nb::object shape_info;
};

// Both make an instance of the Python subclass.
nb::object Wrap(LocalTensor tensor);
nb::object Wrap(GlobalTensor tensor);

}  // namespace ascot::machine
