#include "native/cursor.h"
#include "native/sweep.h"

namespace ascot::ASCOT_ISA {
namespace {

template <class T, T Lowest>
struct Clamp {
  template <class V>
  ASCOT_INLINE V operator()(V x) const {
    const V low = splat<V>(Lowest), high = splat<V>(T{1});
    x = x > high ? high : x;
    return x < low ? low : x;
  }
};

// On the bits, so that subnormals count whatever the processor's flush-to-zero mode.
template <class T, T One, T Infinity>
struct FloatSign {
  template <class V>
  ASCOT_INLINE V operator()(V x) const {
    constexpr T SIGN = T{1} << (8 * sizeof(T) - 1);
    // Zero wraps round, to lie beyond the NaNs.
    const V below_magnitude = V((x & T(~SIGN)) - T{1});
    return below_magnitude < Infinity ? V((x & SIGN) | One) : V{};
  }
};

template <class T, class Function>
void map_all(const SignCall& call) {
  const bool streaming = should_stream(call.out, call.x.data);
  const Plan plan = make_plan(call.out.size, call.out.size * sizeof(T));
  parallel_for(plan, [&](int, int64_t begin, int64_t end) {
    Cursor from(call.x, begin), to(call.out, begin);
    while (begin < end) {
      const int64_t length = least(end - begin, least(from.run(), to.run()));
      sweep<T>(Map<T, Function>{from.address(), {}}, to.address(), length, streaming);
      from.advance(length);
      to.advance(length);
      begin += length;
    }
  });
}

template <class T>
void signed_sign(const SignCall& call) {
  map_all<T, Clamp<T, -1>>(call);
}

template <class T, T One, T Infinity>
void float_sign(const SignCall& call) {
  map_all<T, FloatSign<T, One, Infinity>>(call);
}

}  // namespace

void sign(const SignCall& call) {
  const int bytes = call.out.itemsize;
  switch (call.number) {
    case Number::Unsigned:
      return with_width(
          bytes, [&](auto width) { map_all<decltype(width), Clamp<decltype(width), 0>>(call); });
    case Number::Signed:
      if (bytes == 1) return signed_sign<int8_t>(call);
      if (bytes == 2) return signed_sign<int16_t>(call);
      if (bytes == 4) return signed_sign<int32_t>(call);
      return signed_sign<int64_t>(call);
    case Number::Float16:
      return float_sign<uint16_t, 0x3C00, 0x7C00>(call);
    case Number::BFloat16:
      return float_sign<uint16_t, 0x3F80, 0x7F80>(call);
    case Number::Float32:
      return float_sign<uint32_t, 0x3F800000, 0x7F800000>(call);
    case Number::Float64:
      return float_sign<uint64_t, 0x3FF0000000000000, 0x7FF0000000000000>(call);
  }
}

}  // namespace ascot::ASCOT_ISA
