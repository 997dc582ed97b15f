// Vector functions and scopes. Each run of one is a single instruction of the V pipe.
#pragma once

#include "simt.h"
#include "types.h"

#define __no_simd_vf_fusion__
#define __VEC_SCOPE__ if (::ascot::reg::Scope ascot_scope(::ascot::Site(), "__VEC_SCOPE__"); true)

namespace ascot::reg {

// The loader also puts one of these at the start of each __simd_vf__ function.
struct Scope {
  Scope(Site site, const char* name, const Unit::Pointer* pointers = nullptr, int count = 0) {
    SettlePendingRead();
    ASCOT_UNIT.Begin({name, site.file, site.line}, pointers, count);
  }
  Scope(const Scope&) = delete;
  ~Scope() { ASCOT_UNIT.End(); }
};

// The pointers among a function's arguments. A struct could hide more, so it counts as null.
template <int kCapacity>
struct Pointers {
  template <class T>
  void Add(const T& argument) {
    if constexpr (std::is_pointer_v<T>) {
      items[count++] = argument;
    } else if constexpr (!std::is_scalar_v<T> && !kIsFloat<T>) {
      items[count++] = nullptr;
    }
  }

  Unit::Pointer items[kCapacity + 1];
  int count = 0;
};

// A default argument cannot follow a pack, so the first argument carries the caller's line.
template <class T>
struct Located {
  template <class Given>
  Located(Given&& given, ASCOT_SITE) : value(static_cast<Given&&>(given)), site(site) {}

  T value;
  Site site;
};

template <class Result, class First, class... Rest>
Located<First> FirstParameter(Result (*)(First, Rest...));

template <auto function, class... Arguments>
void CallVectorFunction(Site site, Arguments&&... arguments) {
  Pointers<sizeof...(arguments)> pointers;
  (pointers.Add(arguments), ...);
  const Scope scope(site, "asc_vf_call", pointers.items, pointers.count);
  function(static_cast<Arguments&&>(arguments)...);
}

}  // namespace ascot::reg

#define ASCOT_VF_CALL(Name)                                                         \
  template <auto function, class... Rest>                                           \
  void Name(decltype(ascot::reg::FirstParameter(function)) first, Rest&&... rest) { \
    ascot::reg::CallVectorFunction<function>(first.site, first.value,               \
                                             static_cast<Rest&&>(rest)...);         \
  }                                                                                 \
  template <auto function>                                                          \
  auto Name(ASCOT_SITE) -> decltype(function()) {                                   \
    ascot::reg::CallVectorFunction<function>(site);                                 \
  }

ASCOT_VF_CALL(asc_vf_call)
namespace AscendC {
using ::asc_vf_call;
ASCOT_VF_CALL(VF_CALL)
}  // namespace AscendC
#undef ASCOT_VF_CALL
