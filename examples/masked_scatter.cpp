// Calls MaskedScatter through aclnn's two phases. Run it with `ascot run masked_scatter.cpp`.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_masked_scatter.h"

#define CHECK(call)                                           \
  if (const int status = (call)) {                            \
    std::printf("%s failed with status %d\n", #call, status); \
    std::exit(1);                                             \
  }

// A tensor of one axis, with its values copied to the device.
struct DeviceTensor {
  template <class T>
  DeviceTensor(const std::vector<T>& values, aclDataType dtype) {
    const int64_t count = values.size(), stride = 1;
    const size_t bytes = count * sizeof(T);
    CHECK(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(memory, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    tensor = aclCreateTensor(&count, 1, dtype, &stride, 0, ACL_FORMAT_ND, &count, 1, memory);
  }
  ~DeviceTensor() {
    aclDestroyTensor(tensor);
    aclrtFree(memory);
  }

  void* memory = nullptr;
  aclTensor* tensor = nullptr;
};

std::vector<float> Scatter(aclrtStream stream) {
  std::vector<float> result(8);
  const DeviceTensor self(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}, ACL_FLOAT);
  const DeviceTensor mask(std::vector<uint8_t>{1, 0, 1, 0, 1, 0, 1, 0}, ACL_BOOL);
  const DeviceTensor source(std::vector<float>{10, 20, 30, 40}, ACL_FLOAT);
  const DeviceTensor out(result, ACL_FLOAT);

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  CHECK(aclnnMaskedScatterGetWorkspaceSize(self.tensor, mask.tensor, source.tensor, out.tensor,
                                           &size, &executor));
  void* workspace = nullptr;
  if (size > 0) CHECK(aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST));
  CHECK(aclnnMaskedScatter(workspace, size, executor, stream));
  CHECK(aclrtSynchronizeStream(stream));

  const size_t bytes = result.size() * sizeof(float);
  CHECK(aclrtMemcpy(result.data(), bytes, out.memory, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  if (workspace) CHECK(aclrtFree(workspace));
  return result;
}

int main() {
  aclrtStream stream = nullptr;
  CHECK(aclInit(nullptr));
  CHECK(aclrtSetDevice(0));
  CHECK(aclrtCreateStream(&stream));

  const std::vector<float> result = Scatter(stream);
  for (size_t i = 0; i < result.size(); ++i) std::printf("result[%zu] is: %f\n", i, result[i]);

  CHECK(aclrtDestroyStream(stream));
  CHECK(aclrtResetDevice(0));
  CHECK(aclFinalize());
}
