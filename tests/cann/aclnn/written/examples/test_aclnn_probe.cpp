#include "device.h"

extern "C" aclnnStatus aclnnProbeGetWorkspaceSize(size_t, const aclTensor*, const aclTensor*,
                                                  const aclTensor*, uint64_t*, aclOpExecutor**);
extern "C" aclnnStatus aclnnProbe(void*, uint64_t, aclOpExecutor*, aclrtStream);

int main() {
  auto x = Floats({1, 2, 3, 4, 5, 6}, {2, 3}), y = Floats({2, 2, 4});
  for (size_t number = 0;; ++number) {
    auto out = Floats(std::vector<float>(6, 99));
    if (aclnnProbeGetWorkspaceSize(number, x, y, out, &size, &executor)) return 0;
    Finish(aclnnProbe);
    out.Print("is");
  }
}
