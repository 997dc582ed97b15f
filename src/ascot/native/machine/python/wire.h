// Turns the words that ascot/bridge.h writes into a call of the Python kernel API.
#pragma once

#include "tensors.h"

namespace ascot::machine {

void CallPython(BoundCore& core, const int64_t* words, int64_t count, int64_t* results);

// Finds the array that a pointer is in or nearest to. It finds none if null is nearer.
Array* FindOwner(const BoundCore& core, intptr_t address);

inline Pointer PointerOf(BoundCore& core, Global tensor) {
  auto& [origin, array] = core.owners[uint64_t(tensor.origin) * 0x9E3779B97F4A7C15 >> 60];
  if (origin != tensor.origin) array = FindOwner(core, origin = tensor.origin);
  return {array, array ? tensor.origin + tensor.offset - array->start : 0};
}

}  // namespace ascot::machine
