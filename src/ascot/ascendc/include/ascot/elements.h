// Scalar access, which both kinds of tensor share: GetValue, SetValue and tensor(index).
#pragma once

#include "bridge.h"

namespace ascot {

// An operator cannot have a default argument, so its operand notes the line.
struct Index {
  template <class T, std::enable_if_t<std::is_convertible_v<T, int64_t>, int> = 0>
  Index(const T& index, ASCOT_SITE) : value(static_cast<int64_t>(index)), site(site) {}
  int64_t value;
  Site site;
};

// Stands for the T& that tensor(index) gives in CANN. It is read before any later call, so that
// `auto old = tensor(0)` is a copy, as it would be of a reference.
template <class Tensor, class T>
class Element : PendingRead {
 public:
  using Number = T;

  Element(const Tensor& tensor, Index index) : tensor_(tensor), index_(index) {
    SettlePendingRead();
    running->pending = this;
  }
  Element(const Element& other) : tensor_(other.tensor_), index_(other.index_), value_(other) {}
  ~Element() { Cancel(); }

  operator T() const {
    if (running->pending == this) SettlePendingRead();
    return value_;
  }

  // A half goes on to float, which would otherwise be one conversion too many.
  operator std::conditional_t<std::is_class_v<T>, float, Dtype<T>>() const { return operator T(); }

  T operator=(T value) && {
    Cancel();
    tensor_.SetValue(index_.value, value, index_.site);
    return value;
  }
  T operator=(T value) & {
    Cancel();
    return value_ = value;
  }
  T operator=(const Element& other) && { return static_cast<Element&&>(*this) = T(other); }
  T operator=(const Element& other) & { return *this = T(other); }

#define ASCOT_COMPOUND(op, operand)                                             \
  template <class U>                                                            \
  T operator op## = (const U& other) && {                                       \
    return static_cast<Element&&>(*this) = static_cast<T>(T(*this) op operand); \
  }                                                                             \
  template <class U>                                                            \
  T operator op## = (const U& other) & {                                        \
    return *this = static_cast<T>(T(*this) op operand);                         \
  }
  ASCOT_COMPOUND(+, other)
  ASCOT_COMPOUND(-, other)
  ASCOT_COMPOUND(*, other)
  ASCOT_COMPOUND(/, Divisor(other))
  ASCOT_COMPOUND(%, Divisor(other))
  ASCOT_COMPOUND(&, other)
  ASCOT_COMPOUND(|, other)
  ASCOT_COMPOUND(^, other)
  ASCOT_COMPOUND(<<, other)
  ASCOT_COMPOUND(>>, other)
#undef ASCOT_COMPOUND

#define ASCOT_STEP(op, step, Reference)                                               \
  T operator op() Reference { return static_cast<Element Reference>(*this) += step; } \
  T operator op(int) Reference {                                                      \
    const T old = operator T();                                                       \
    op static_cast<Element Reference>(*this);                                         \
    return old;                                                                       \
  }
  ASCOT_STEP(++, 1, &&)
  ASCOT_STEP(--, -1, &&)
  ASCOT_STEP(++, 1, &)
  ASCOT_STEP(--, -1, &)
#undef ASCOT_STEP

 private:
  template <class U>
  const U& Divisor(const U& other) const {
    if constexpr (std::is_integral_v<decltype(T() / other)>)
      RequireDivisor(other != 0, index_.site);
    return other;
  }
  void Cancel() {
    if (running->pending == this) running->pending = nullptr;
  }
  void Read() override {
    Cancel();
    value_ = tensor_.GetValue(index_.value, index_.site);
  }

  Tensor tensor_;
  Index index_;
  T value_{};
};

// What GetValue reads into. A bool in memory may be any byte.
template <class T>
union Bits {
  static_assert(sizeof(T) <= 8, "an element has at most 8 bytes");
  ASCOT_UNCHECKED Bits() : word(0) {}
  uint64_t word;
  std::conditional_t<std::is_same_v<T, bool>, uint8_t, std::remove_cv_t<T>> value;
};

}  // namespace ascot
