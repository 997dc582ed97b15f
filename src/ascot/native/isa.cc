#include <vector>

#include "native/kernels.h"

namespace ascot {

#define ASCOT_DECLARE_KERNELS(isa)  \
  namespace isa {                   \
  extern const KernelTable KERNELS; \
  }
ASCOT_DECLARE_KERNELS(scalar)
ASCOT_DECLARE_KERNELS(avx2)
ASCOT_DECLARE_KERNELS(avx512)
ASCOT_DECLARE_KERNELS(neon)

static std::vector<const KernelTable*> detect() {
  std::vector<const KernelTable*> sets = {&scalar::KERNELS};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) sets.push_back(&avx2::KERNELS);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
    sets.push_back(&avx512::KERNELS);
  }
#elif defined(__aarch64__)
  sets.push_back(&neon::KERNELS);
#endif
  sets.push_back(nullptr);
  return sets;
}

const KernelTable* const* supported_kernels() {
  static const auto sets = detect();
  return sets.data();
}

}  // namespace ascot
