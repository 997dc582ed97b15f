#include "native/mask_reader.h"
#include "native/sweep.h"

namespace ascot::ASCOT_ISA {
namespace {

template <class T>
struct Fill {
  T scalar;

  ASCOT_INLINE T one(int64_t) const { return scalar; }

  template <bool Streaming, class Put>
  ASCOT_INLINE void block(int64_t, Put put) const {
    put([&](int) { return splat<Lanes<T>>(scalar); });
  }

  void skip(int64_t, int64_t) {}
};

template <class T, bool ScalarWhereTrue>
struct Select {
  const uint8_t* x;
  const uint8_t* mask;
  T scalar;
  bool in_place;

  ASCOT_INLINE T one(int64_t i) const {
    const T value = load<T>(x + i * sizeof(T));
    return value ^ ((value ^ scalar) & -T((mask[i] != 0) == ScalarWhereTrue));
  }

  template <bool Streaming, class Put>
  ASCOT_INLINE void block(int64_t i, Put put) const {
    constexpr uint64_t KEEPS_ALL = ScalarWhereTrue ? 0 : ~uint64_t{0};
    const uint8_t* from = x + i * sizeof(T);
    if (Streaming) {
      prefetch_block<T>(from);
      prefetch_block<uint8_t>(mask + i);
    } else if (in_place && mask_bits(mask + i) == KEEPS_ALL) {
      return;
    }
    const auto scalars = splat<Lanes<T>>(scalar);
    put([&](int j) {
      const auto values = load<Lanes<T>>(from + j * sizeof(T));
      return ScalarWhereTrue ? blend<T>(mask + i + j, values, scalars)
                             : blend<T>(mask + i + j, scalars, values);
    });
  }

  void skip(int64_t, int64_t) {}
};

template <class T, bool ScalarWhereTrue>
void select_all(const SelectCall& call) {
  const T scalar = load<T>(call.scalar);
  const bool streaming = should_stream(call.out, call.x.data);
  const auto visit = [&](const uint8_t* x, const MaskRun& run, uint8_t* out) {
    if (run.bytes) {
      const Select<T, ScalarWhereTrue> kernel = {x, run.bytes, scalar, x == out};
      sweep<T>(kernel, out, run.length, streaming);
    } else if (run.value == ScalarWhereTrue) {
      sweep<T>(Fill<T>{scalar}, out, run.length, streaming);
    } else {
      copy_bytes(x, out, run.length * sizeof(T), streaming);
    }
  };
  const Plan plan = make_plan(call.out.size, call.out.size * sizeof(T));
  parallel_for(plan, [&](int, int64_t begin, int64_t end) {
    walk_masked(call.x, call.mask, call.out, begin, end, visit);
  });
}

}  // namespace

void select(const SelectCall& call) {
  with_width(call.out.itemsize, [&](auto width) {
    using T = decltype(width);
    call.scalar_where_true ? select_all<T, true>(call) : select_all<T, false>(call);
  });
}

}  // namespace ascot::ASCOT_ISA
