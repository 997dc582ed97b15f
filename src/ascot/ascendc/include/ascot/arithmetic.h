// Lane-by-lane arithmetic and logic. Repeat counts are wider than CANN's uint8_t, so that 256
// repeats are reported where the chip would run none.
#pragma once

#include "params.h"
#include "tensors.h"

#define ASCOT_UNPACK(...) __VA_ARGS__

// Declares an instruction's count form and its repeat form. `Types`, `Parameters` and `Arguments`
// are lists in parentheses.
#define ASCOT_TWO_FORMS(Name, Types, Parameters, Arguments, RepeatParams)                 \
  template <ASCOT_UNPACK Types, bool isSetMask = true>                                    \
  void Name(ASCOT_UNPACK Parameters, int64_t count, ASCOT_SITE) {                         \
    ::ascot::Call(site, #Name, ASCOT_UNPACK Arguments, count, isSetMask);                 \
  }                                                                                       \
  template <ASCOT_UNPACK Types, bool isSetMask = true>                                    \
  void Name(ASCOT_UNPACK Parameters, ::ascot::Mask mask, int64_t repeats,                 \
            const RepeatParams& params, ASCOT_SITE) {                                     \
    ::ascot::Call(site, #Name, ASCOT_UNPACK Arguments, mask, repeats, params, isSetMask); \
  }

#define ASCOT_BINARY(Name)                                                                       \
  ASCOT_TWO_FORMS(Name, (class T),                                                               \
                  (const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b), \
                  (dst, a, b), BinaryRepeatParams)

// The second pair is for calls that name the scalar's type too, as in Adds<half, half>.
#define ASCOT_WITH_SCALAR(Name)                                                                  \
  ASCOT_TWO_FORMS(Name, (class T),                                                               \
                  (const LocalTensor<T>& dst, const LocalTensor<T>& src, ::ascot::As<T> scalar), \
                  (dst, src, scalar), UnaryRepeatParams)                                         \
  ASCOT_TWO_FORMS(Name, (class T, class U),                                                      \
                  (const LocalTensor<T>& dst, const LocalTensor<T>& src, ::ascot::As<U> scalar), \
                  (dst, src, scalar), UnaryRepeatParams)

#define ASCOT_UNARY(Name)                                                                  \
  ASCOT_TWO_FORMS(Name, (class T), (const LocalTensor<T>& dst, const LocalTensor<T>& src), \
                  (dst, src), UnaryRepeatParams)

namespace AscendC {

ASCOT_BINARY(Add)
ASCOT_BINARY(Sub)
ASCOT_BINARY(Mul)
ASCOT_BINARY(Div)
ASCOT_BINARY(Max)
ASCOT_BINARY(Min)
ASCOT_BINARY(And)
ASCOT_BINARY(Or)

ASCOT_WITH_SCALAR(Adds)
ASCOT_WITH_SCALAR(Muls)
ASCOT_WITH_SCALAR(Maxs)
ASCOT_WITH_SCALAR(Mins)
ASCOT_WITH_SCALAR(LeakyRelu)
ASCOT_WITH_SCALAR(ShiftLeft)
ASCOT_WITH_SCALAR(ShiftRight)

ASCOT_UNARY(Abs)
ASCOT_UNARY(Exp)
ASCOT_UNARY(Ln)
ASCOT_UNARY(Sqrt)
ASCOT_UNARY(Rsqrt)
ASCOT_UNARY(Reciprocal)
ASCOT_UNARY(Relu)
ASCOT_UNARY(Not)

ASCOT_TWO_FORMS(Axpy, (class T, class U),
                (const LocalTensor<T>& dst, const LocalTensor<U>& src, ascot::As<U> scalar),
                (dst, src, scalar), UnaryRepeatParams)

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascot::As<T> scalar,
                ascot::Mask mask, int64_t repeats, const UnaryRepeatParams& params, bool roundEn,
                ASCOT_SITE) {
  if (roundEn) ascot::NotModelled(site, "ShiftRight with roundEn");
  ShiftRight<T, isSetMask>(dst, src, scalar, mask, repeats, params, site);
}

}  // namespace AscendC
