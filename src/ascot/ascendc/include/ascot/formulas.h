// Instructions written as operators on whole tensors: `c = a + b` and `bits = a < b`.
#pragma once

#include "enums.h"

namespace ascot {

// An operator cannot have a default argument, so its operand notes the line.
template <class Tensor>
struct Operand {
  Operand(const Tensor& tensor, ASCOT_SITE) : tensor(tensor), site(site) {}
  Tensor tensor;
  Site site;
};

// A right-hand side. `How` is the instruction's name, or a CMPMODE.
template <class Tensor, class How>
struct Formula {
  template <class Dst>
  void StoreIn(const Dst& dst) const {
    if constexpr (std::is_same_v<How, AscendC::CMPMODE>) {
      Call(b.site, "Compare", dst, a.tensor, b.tensor, how, a.tensor.GetSize());
    } else if (is_bitwise && sizeof(typename Dst::PrimType) == 4) {  // done as 16-bit halves
      const auto halves = [](const Dst& all) { return all.template ReinterpretCast<uint16_t>(); };
      Call(b.site, how, halves(dst), halves(a.tensor), halves(b.tensor), 2 * dst.GetSize());
    } else {
      Call(b.site, how, dst, a.tensor, b.tensor, dst.GetSize());
    }
  }

  Operand<Tensor> a, b;
  How how;
  bool is_bitwise;
};

template <class Tensor>
class Operators {
#define ASCOT_OPERATOR(op, how, is_bitwise)                                     \
  friend auto operator op(Operand<Tensor> a, Operand<Tensor> b) {               \
    return Formula<Tensor, std::decay_t<decltype(how)>>{a, b, how, is_bitwise}; \
  }
  ASCOT_OPERATOR(+, "Add", false)
  ASCOT_OPERATOR(-, "Sub", false)
  ASCOT_OPERATOR(*, "Mul", false)
  ASCOT_OPERATOR(/, "Div", false)
  ASCOT_OPERATOR(&, "And", true)
  ASCOT_OPERATOR(|, "Or", true)
  ASCOT_OPERATOR(<, AscendC::CMPMODE::LT, false)
  ASCOT_OPERATOR(>, AscendC::CMPMODE::GT, false)
  ASCOT_OPERATOR(==, AscendC::CMPMODE::EQ, false)
  ASCOT_OPERATOR(<=, AscendC::CMPMODE::LE, false)
  ASCOT_OPERATOR(>=, AscendC::CMPMODE::GE, false)
  ASCOT_OPERATOR(!=, AscendC::CMPMODE::NE, false)
#undef ASCOT_OPERATOR
};

}  // namespace ascot
