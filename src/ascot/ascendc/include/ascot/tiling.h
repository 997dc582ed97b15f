// Tiling data and tiling keys.
#pragma once

#include "bridge.h"

namespace ascot {

template <class T>
T ReadTiling(const void* tiling, int64_t offset = 0, ASCOT_SITE) {
  Call(site, "CheckTiling", reinterpret_cast<intptr_t>(tiling), offset + sizeof(T));
  T data;
  memcpy(&data, static_cast<const char*>(tiling) + offset, sizeof data);
  return data;
}

inline uint64_t TilingKey(ASCOT_SITE) { return *Call(site, "TilingKey"); }

inline bool TilingKeyIs(uint64_t key, ASCOT_SITE) { return *Call(site, "TilingKeyIs", key); }

}  // namespace ascot

#ifdef ASCOT_TILING_DEFINITION  // from load(..., tiling=StructClass)
ASCOT_TILING_DEFINITION
#else
// The compiler quotes this name at a GET_TILING_DATA that has no struct.
using AscotDefaultTiling = struct give_load_a_tiling_struct_or_use_REGISTER_TILING_DEFAULT;
#endif

#define REGISTER_TILING_DEFAULT(Struct) using AscotDefaultTiling = Struct
#define REGISTER_TILING_FOR_TILINGKEY(condition, Struct)
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  Struct name = ::ascot::ReadTiling<Struct>(tiling);
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(AscotDefaultTiling, name, tiling)
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) \
  GET_TILING_DATA_WITH_STRUCT(Struct, ascot_##name, tiling)   \
  const Struct* name = &ascot_##name;
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
  auto name =                                                \
      ::ascot::ReadTiling<decltype(Struct::member)>(tiling, __builtin_offsetof(Struct, member));

#ifdef TILING_KEY_VAR  // CANN compiles a kernel once for each key, with this defined
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#else
// Compilers quote the next line where it is used in an #if.
#define TILING_KEY_VAR (::ascot::TilingKey())  // #if needs load(defines={"TILING_KEY_VAR": key})
#define TILING_KEY_IS(key) (::ascot::TilingKeyIs(key))
#endif

// A chip may leave tiling data in GM, and so CANN has a qualifier for pointers to it, and copies.
#define __tiling_data_ptr__ const
#define COPY_TILING_WITH_STRUCT(Struct, source, name)   \
  const Struct ascot_##name = *(const Struct*)(source); \
  const Struct* name = &ascot_##name;
#define COPY_TILING_WITH_ARRAY(T, count, source, name) \
  const T(*name)[count] = (const T(*)[count])(source);
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
