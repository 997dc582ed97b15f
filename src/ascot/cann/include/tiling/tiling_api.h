// The library's host side. Each function asks the one of ascot.asc.adv that has the formula.
#pragma once

#include <ascot/cube.h>
#include <ascot/generated/adv_records.h>
#include <ascot/host.h>
#include <kernel_tiling/kernel_tiling.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "../graph/tensor.h"
#include "../register/tilingdata_base.h"
#include "platform/platform_ascendc.h"

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

namespace ascot {

// One call of a Python function. The other end is cann/library.py.
class Question {
 public:
  template <class... Arguments>
  Question(const char* name, const platform_ascendc::PlatformAscendC& platform,
           const Arguments&... arguments) {
    (Add(arguments), ...);
    is_answered_ = Host("LibraryQuestion", name, platform.GetCurNpuArch(), words_.data(), answer_);
  }

  uint32_t operator[](int index) const { return answer_[index]; }

  // Each of these stores the answer if there is one, and says whether there is.
  bool Store(uint32_t& first, uint32_t& second) const {
    if (is_answered_) first = answer_[0], second = answer_[1];
    return is_answered_;
  }
  bool Store(void* tiling, size_t size) const {
    if (is_answered_) memcpy(tiling, answer_, size);
    return is_answered_;
  }
  bool Store(optiling::TilingDef& tiling) const {
    return Store(tiling.SavedValues(), tiling.GetDataSize());
  }

 private:
  template <class Number>
  void Add(Number number) {
    words_.push_back(int64_t(number));
  }
  void Add(const ge::Shape& shape) {
    Add(shape.GetDimNum());
    for (int64_t size : shape.GetDims()) Add(size);
  }

  std::vector<int64_t> words_;
  uint32_t answer_[32] = {};  // as large as any tiling
  bool is_answered_;
};

inline const platform_ascendc::PlatformAscendC& ThisPlatform() {
  return *platform_ascendc::PlatformAscendCManager::GetInstance();
}

}  // namespace ascot

#include "library_functions.h"
