// NumPy's C API, with one table of its functions for the whole module.
#pragma once

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL ascot_numpy_api
#ifndef ASCOT_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace ascot {

// The type number that NumPy gave to ml_dtypes' bfloat16.
extern int bfloat16_type;

}  // namespace ascot
