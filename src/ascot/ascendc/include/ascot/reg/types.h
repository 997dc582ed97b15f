// The four kinds of register, and the way from a kernel to its core's register unit.
#pragma once

#include "../bridge.h"
#include "../enums.h"
#include "elements.h"

// The unit, and the first argument of its instructions, in a function that has ASCOT_SITE.
#define ASCOT_UNIT ::ascot::reg::RunningUnit()
#define ASCOT_WHERE (::ascot::reg::Where{__func__, site.file, site.line})

namespace ascot::reg {

inline Unit& RunningUnit() {
  Core& core = *running;
  if (!core.registers) core.registers = core.block.calls->register_unit(core.block.core, Abandon);
  return *core.registers;
}

}  // namespace ascot::reg

namespace AscendC {

inline constexpr uint32_t VECTOR_REG_WIDTH = ascot::reg::kRegisterBytes;
inline constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

namespace Reg {

// Stands for an element type that follows from the registers.
struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;
  static constexpr ascot::reg::Type kType = ascot::reg::TypeOf<T>();
  static_assert(REG_NUM == 1 || sizeof(T) == 8 || std::is_same_v<T, complex32>,
                "RegTraitNumTwo is for 64-bit types and complex32");

  RegTensor() {
    for (ascot::reg::Register& part : reg) {
      __builtin_memset(&part, 0, sizeof part);
      __builtin_memset(part.marks, 0xFF, sizeof part.marks);
      part.marked = true;
    }
  }

  operator ascot::reg::Operand() const {
    // Without optimisation, copying a constant is several times faster than setting each field.
    static constexpr ascot::reg::Operand kShape = {nullptr, kType, REG_NUM};
    ascot::reg::Operand operand = kShape;
    operand.parts = const_cast<ascot::reg::Register*>(reg);
    return operand;
  }

  ascot::reg::Register reg[REG_NUM];
};

struct MaskReg {
  ascot::reg::Mask lanes = {{}, {~0ULL, ~0ULL, ~0ULL, ~0ULL}, {}};
};

struct AddrReg {
  int64_t bytes = 0;
};

struct UnalignReg {
  ascot::reg::Unaligned block = {-1};
};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

template <class T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                      uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0,
                      uint32_t stride3 = 0) {
  const uint32_t elements =
      index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3;
  return {static_cast<int32_t>(elements * sizeof(T))};
}

}  // namespace Reg
}  // namespace AscendC
