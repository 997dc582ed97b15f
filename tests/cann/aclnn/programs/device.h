// What the test programs share: tensors on the device, and running phase two.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "aclnn/acl_meta.h"

using Sizes = std::vector<int64_t>;

inline aclrtStream Stream() {
  static aclrtStream stream;
  if (!stream) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
  }
  return stream;
}

template <class T>
struct OnDevice {
  OnDevice(std::vector<T> given, aclDataType dtype, Sizes shape, Sizes strides = {},
           int64_t offset = 0)
      : values(given) {
    Stream();
    const int64_t count = values.size();
    aclrtMalloc(&memory, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, count * sizeof(T), values.data(), count * sizeof(T),
                ACL_MEMCPY_HOST_TO_DEVICE);
    tensor = aclCreateTensor(shape.data(), shape.size(), dtype,
                             strides.empty() ? nullptr : strides.data(), offset, ACL_FORMAT_ND,
                             &count, 1, memory);
  }
  operator aclTensor*() const { return tensor; }

  void Print(const char* label) {
    const size_t bytes = values.size() * sizeof(T);
    aclrtMemcpy(values.data(), bytes, memory, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("%s:", label);
    for (T value : values) printf(" %.9g", static_cast<double>(value));
    printf("\n");
  }

  std::vector<T> values;
  void* memory;
  aclTensor* tensor;
};

inline OnDevice<float> Floats(std::vector<float> values, Sizes shape = {}) {
  return {values, ACL_FLOAT, shape.empty() ? Sizes{int64_t(values.size())} : shape};
}

inline uint64_t size;
inline aclOpExecutor* executor;

template <class PhaseTwo>
int Finish(PhaseTwo run) {
  void* workspace = nullptr;
  if (size) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
  const int status = run(workspace, size, executor, Stream());
  aclrtSynchronizeStream(Stream());
  return status;
}

// Both phases. The value is the first status that is not 0.
#define CALL(function, ...) \
  (function##GetWorkspaceSize(__VA_ARGS__, &size, &executor) ?: Finish(function))

inline bool Asked(const std::string& mode) { return getenv("MODE") && mode == getenv("MODE"); }
