// TensorTrait, which can stand for a tensor's element type, and the arithmetic of its layouts.
#pragma once

#include "enums.h"
#include "traits.h"

namespace AscendC {

template <class T>
struct is_layout : std::false_type {};
template <class Sizes, class Steps>
struct is_layout<Layout<Sizes, Steps>> : std::true_type {};
template <class T>
inline constexpr bool is_layout_v = is_layout<std::remove_cv_t<T>>::value;

template <class T, TPosition position = TPosition::GM, class LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = position;

  constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}
  constexpr const LayoutType& GetLayout() const { return layout_; }
  void SetLayout(const LayoutType& layout) { layout_ = layout; }

 private:
  LayoutType layout_;
};

template <class T, TPosition position, class LayoutType>
constexpr TensorTrait<T, position, LayoutType> MakeTensorTrait(const LayoutType& layout) {
  return layout;
}

template <class T>
struct is_tensorTrait : std::bool_constant<!std::is_same_v<T, ascot::As<T>>> {};

// One number for several axes is split among them, with the first axis changing fastest.
template <class Place, class Sizes, class Steps>
constexpr int64_t Crd2Idx(const Place& place, const Sizes& sizes, const Steps& steps);

}  // namespace AscendC

namespace ascot {

template <class T, AscendC::TPosition position, class LayoutType>
struct ElementOf<AscendC::TensorTrait<T, position, LayoutType>> {
  using type = T;
};

template <class Sizes>
constexpr int64_t Product(const Sizes& sizes) {
  if constexpr (AscendC::Std::is_tuple_v<Sizes>) {
    return std::apply([](const auto&... each) { return (int64_t{1} * ... * Product(each)); },
                      sizes);
  } else {
    return sizes;
  }
}

template <size_t axis, class Place, class Sizes, class Steps>
constexpr int64_t IndexFrom(const Place& place, const Sizes& sizes, const Steps& steps) {
  if constexpr (axis == std::tuple_size_v<Sizes>) {
    return 0;
  } else if constexpr (AscendC::Std::is_tuple_v<Place>) {
    return AscendC::Crd2Idx(std::get<axis>(place), std::get<axis>(sizes), std::get<axis>(steps)) +
           IndexFrom<axis + 1>(place, sizes, steps);
  } else {
    const int64_t size = Product(std::get<axis>(sizes));
    const int64_t here = axis + 1 == std::tuple_size_v<Sizes> ? place : place % size;
    return AscendC::Crd2Idx(here, std::get<axis>(sizes), std::get<axis>(steps)) +
           IndexFrom<axis + 1>(place / size, sizes, steps);
  }
}

}  // namespace ascot

namespace AscendC {

template <class Place, class Sizes, class Steps>
constexpr int64_t Crd2Idx(const Place& place, const Sizes& sizes, const Steps& steps) {
  if constexpr (Std::is_tuple_v<Sizes>) {
    return ascot::IndexFrom<0>(place, sizes, steps);
  } else {
    return place * steps;
  }
}

template <class Place, class Sizes, class Steps>
constexpr int64_t Crd2Idx(const Place& place, const Layout<Sizes, Steps>& layout) {
  return Crd2Idx(place, layout.shape, layout.stride);
}

}  // namespace AscendC
