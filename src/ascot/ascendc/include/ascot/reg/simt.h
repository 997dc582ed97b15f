// The 950's SIMT mode is not modelled. The loader drops the bodies of its functions, so that a
// kernel's other paths compile, and starting one is a finding that names the mode.
#pragma once

#include "../bridge.h"

#define __launch_bounds__(...)
#define LAUNCH_BOUND(...)

struct dim3 {
  constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1, ASCOT_SITE)
      : x(x), y(y), z(z), site(site) {}

  uint32_t x, y, z;
  ascot::Site site;
};

namespace ascot {

[[noreturn]] inline void RefuseSimt(ASCOT_SITE) { NotModelled(site, "the 950's SIMT mode"); }

}  // namespace ascot

template <auto function, class... Arguments>
void asc_vf_call(dim3 threads, Arguments&&...) {
  ascot::RefuseSimt(threads.site);
}

namespace AscendC::Simt {

using Dim3 = dim3;

template <auto function, class... Arguments>
void VF_CALL(Dim3 threads, Arguments&&...) {
  ascot::RefuseSimt(threads.site);
}

}  // namespace AscendC::Simt
