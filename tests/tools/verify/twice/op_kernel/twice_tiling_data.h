#pragma once
#include <cstdint>

struct TwiceTilingData {
  int64_t total;
  int64_t perCore;
  int64_t tile;
  int64_t fault;
};
