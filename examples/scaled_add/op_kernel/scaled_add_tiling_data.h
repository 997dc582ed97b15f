#pragma once

#include <cstdint>

struct ScaledAddTilingData {
  int64_t total;  // elements in all
  int64_t share;  // elements for each core
  uint32_t tile;  // elements in UB at a time
  float alpha;
};
