// The layout of a DLPack capsule, from the DLPack 1.0 specification.
#pragma once

#include <stdint.h>

namespace ascot::dlpack {

enum Device : int32_t { CPU = 1, CUDA_HOST = 3 };
enum Code : uint8_t { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, COMPLEX = 5, BOOL = 6 };

// A capsule named "dltensor" starts with this.
struct Tensor {
  char* data;
  Device device;
  int32_t device_index;
  int32_t rank;
  Code code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;  // in elements; null means row-major
  uint64_t byte_offset;
};

// A capsule named "dltensor_versioned".
struct VersionedTensor {
  uint32_t major, minor;
  void* context;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  Tensor tensor;
};

// From DLPack 1.2: the capsule "dlpack_exchange_api", in a type's __dlpack_c_exchange_api__.
struct Exchange {
  uint32_t major, minor;
  const Exchange* older;
  void (*unused[3])();
  // May be null. It returns 0, or sets a Python error. The result borrows from the object.
  int (*describe)(void* object, Tensor* result);
};

constexpr uint64_t READ_ONLY = 1, COPIED = 2;

}  // namespace ascot::dlpack
