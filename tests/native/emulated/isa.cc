// Offers the emulated set, whatever this processor has.
#include "native/kernels.h"

namespace ascot {
namespace avx512 {
extern const KernelTable KERNELS;
}

const KernelTable* const* supported_kernels() {
  static const KernelTable* const sets[] = {&avx512::KERNELS, nullptr};
  return sets;
}

}  // namespace ascot
