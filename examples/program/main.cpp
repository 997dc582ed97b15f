// Checks LeakyRelu on as many elements as the first argument says.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "leaky_relu.h"

int main(int argc, char** argv) {
  const uint32_t count = argc > 1 ? atoi(argv[1]) : 5000;
  const size_t bytes = count * sizeof(float);
  std::vector<float> x(count), y(count);
  for (uint32_t i = 0; i < count; ++i) x[i] = i % 2 ? -float(i) : float(i);

  aclrtStream stream;
  float *xDevice, *yDevice;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  aclrtMalloc((void**)&xDevice, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&yDevice, bytes, ACL_MEM_MALLOC_HUGE_FIRST);

  aclrtMemcpy(xDevice, bytes, x.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
  LeakyRelu(xDevice, yDevice, count, 0.25f, stream);
  aclrtSynchronizeStream(stream);
  aclrtMemcpy(y.data(), bytes, yDevice, bytes, ACL_MEMCPY_DEVICE_TO_HOST);

  aclrtFree(xDevice);
  aclrtFree(yDevice);
  aclrtDestroyStream(stream);
  aclrtResetDevice(0);
  aclFinalize();

  uint32_t right = 0;
  for (uint32_t i = 0; i < count; ++i) right += y[i] == (x[i] < 0 ? x[i] / 4 : x[i]);
  printf("%u of %u results are right\n", right, count);
  return right == count ? 0 : 1;
}
