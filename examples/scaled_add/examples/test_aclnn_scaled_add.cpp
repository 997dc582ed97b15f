// Calls ScaledAdd once through aclnn, and checks what comes back.
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scaled_add.h"

#define CHECK(call)                                      \
  if (const int status = call) {                         \
    printf("%s failed with status %d\n", #call, status); \
    return 1;                                            \
  }

constexpr int64_t kShape[] = {2, 4}, kStrides[] = {4, 1};
constexpr size_t kBytes = 8 * sizeof(float);

struct DeviceTensor {
  void* memory;
  aclTensor* tensor;
};

int Upload(const std::vector<float>& values, DeviceTensor& out) {
  CHECK(aclrtMalloc(&out.memory, kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  CHECK(aclrtMemcpy(out.memory, kBytes, values.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE));
  out.tensor =
      aclCreateTensor(kShape, 2, ACL_FLOAT, kStrides, 0, ACL_FORMAT_ND, kShape, 2, out.memory);
  return 0;
}

int main() {
  aclrtStream stream;
  CHECK(aclInit(nullptr));
  CHECK(aclrtSetDevice(0));
  CHECK(aclrtCreateStream(&stream));

  std::vector<float> result(8);
  DeviceTensor x1, x2, y;
  CHECK(Upload({0, 1, 2, 3, 4, 5, 6, 7}, x1));
  CHECK(Upload({2, 2, 2, 2, 2, 2, 2, 2}, x2));
  CHECK(Upload(result, y));

  uint64_t workspaceBytes = 0;
  void* workspace = nullptr;
  aclOpExecutor* executor;
  CHECK(aclnnScaledAddGetWorkspaceSize(x1.tensor, x2.tensor, 0.5, y.tensor, &workspaceBytes,
                                       &executor));
  if (workspaceBytes) CHECK(aclrtMalloc(&workspace, workspaceBytes, ACL_MEM_MALLOC_HUGE_FIRST));
  CHECK(aclnnScaledAdd(workspace, workspaceBytes, executor, stream));
  CHECK(aclrtSynchronizeStream(stream));
  CHECK(aclrtMemcpy(result.data(), kBytes, y.memory, kBytes, ACL_MEMCPY_DEVICE_TO_HOST));

  int wrong = 0;
  for (int i = 0; i < 8; ++i) {
    printf("y[%d] = %g\n", i, result[i]);
    wrong += result[i] != i + 1;
  }

  for (const DeviceTensor& each : {x1, x2, y}) {
    CHECK(aclDestroyTensor(each.tensor));
    CHECK(aclrtFree(each.memory));
  }
  if (workspace) CHECK(aclrtFree(workspace));
  CHECK(aclrtDestroyStream(stream));
  CHECK(aclrtResetDevice(0));
  CHECK(aclFinalize());
  return wrong != 0;
}
