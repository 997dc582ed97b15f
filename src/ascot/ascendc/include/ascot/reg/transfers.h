// Loads and stores. All but Load and Store also have an older name that begins with DataCopy.
#pragma once

#include "types.h"

namespace ascot::reg {

// Returns where an access goes. With POST_MODE_UPDATE the pointer moves afterwards, and otherwise
// the step is an offset.
template <AscendC::Reg::PostLiteral mode, class T>
Place Step(T*& pointer, int64_t bytes) {
  if (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return {pointer, bytes};
  const Place place = {pointer, 0};
  pointer = reinterpret_cast<T*>(reinterpret_cast<intptr_t>(pointer) + bytes);
  return place;
}

template <class T>
inline constexpr int64_t kBytesOf = sizeof(T);

}  // namespace ascot::reg

namespace AscendC::Reg {

template <class T = DefaultType, class U>
void Load(U& dst, T* src, ASCOT_SITE) {
  ASCOT_UNIT.LoadUnaligned(ASCOT_WHERE, dst, nullptr, {src, 0}, 0);
}

template <class T = DefaultType, class U>
void Store(T* dst, U& src, uint32_t count = VECTOR_REG_WIDTH / sizeof(T), ASCOT_SITE) {
  ASCOT_UNIT.StoreUnaligned(ASCOT_WHERE, {dst, 0}, src, nullptr, count * ascot::reg::kBytesOf<T>);
}

#define ASCOT_NAME(current, older) current
#include "transfers.inc"
#undef ASCOT_NAME

#define ASCOT_NAME(current, older) DataCopy##older
#include "transfers.inc"
#undef ASCOT_NAME

}  // namespace AscendC::Reg
