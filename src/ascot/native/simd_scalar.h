// The vocabulary of simd.h with one lane, for any processor.
#pragma once

namespace ascot::ASCOT_ISA {

template <class T>
using Lanes = T;

template <class V>
ASCOT_INLINE void stream(void* to, V value) {
  store(to, value);
}

ASCOT_INLINE void finish_streaming() {}

ASCOT_INLINE uint64_t mask_bits(const uint8_t* mask) {
  uint64_t bits = 0;
  for (int i = 0; i < BLOCK; ++i) bits |= uint64_t{mask[i] != 0} << i;
  return bits;
}

// Arithmetic, because a branch on a random mask is mispredicted half the time.
template <class T>
ASCOT_INLINE T blend(const uint8_t* mask, T if_zero, T if_set) {
  return if_zero ^ ((if_zero ^ if_set) & -T(*mask != 0));
}

template <class T>
ASCOT_INLINE T expand(uint64_t bits, T keep, const uint8_t* packed) {
  return keep ^ ((keep ^ load<T>(packed)) & -T(bits));
}

template <class T>
ASCOT_INLINE void compress(uint64_t, const uint8_t* from, uint8_t* to) {
  store(to, load<T>(from));
}

using Word = uint32_t;
using Words = uint32_t;
constexpr Words WORD_ORDER = 0;

ASCOT_INLINE Product<Words> multiply_wide(Words words, uint32_t factor) {
  const uint64_t product = uint64_t{words} * factor;
  return {Words(product >> 32), Words(product)};
}

ASCOT_INLINE void store_interleaved(uint32_t* to, Words a, Words b, Words c, Words d) {
  to[0] = a, to[1] = b, to[2] = c, to[3] = d;
}

}  // namespace ascot::ASCOT_ISA
