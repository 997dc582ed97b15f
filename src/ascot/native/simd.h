// The vector vocabulary. Arithmetic is the compiler's own, on Lanes<T>; each simd_<set>.h adds
// what that cannot say:
//
//   stream(to, v), finish_streaming()  an aligned store that bypasses the cache, and its fence
//   mask_bits(mask)                    bit i is set if byte i of BLOCK is not zero
//   blend<T>(mask, if_zero, if_set)    chooses each lane by its mask byte
//   expand<T>(bits, keep, packed)      set lanes take the elements at packed, the rest keep
//   compress<T>(bits, from, to)        packs the set lanes. Both may touch a whole vector there
//   Words, WORD_ORDER                  32-bit words, one per Philox counter, and whose they are
//   multiply_wide(words, factor)       both halves of the 64-bit products
//   store_interleaved(to, a, b, c, d)  each counter's four words together, counters in order
//
// Nothing under native/ that is compiled per set may use a standard-library template: its one
// surviving copy could be the widest.
#pragma once

#include <stdint.h>
#include <string.h>

#define ASCOT_INLINE inline __attribute__((always_inline))

namespace ascot::ASCOT_ISA {

// Elements in one step of a kernel: one cache line of mask bytes.
constexpr int BLOCK = 64;
constexpr int LINE_BYTES = 64;

template <class T, int Bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(Bytes)));
};

template <class V>
struct Product {
  V high, low;
};

template <class V>
ASCOT_INLINE V load(const void* from) {
  V value;
  memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
ASCOT_INLINE void store(void* to, V value) {
  memcpy(to, &value, sizeof value);
}

template <class V, class T>
ASCOT_INLINE V splat(T value) {
  return V(V{} + value);
}

ASCOT_INLINE int count_bits(uint64_t bits) { return __builtin_popcountll(bits); }

ASCOT_INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

}  // namespace ascot::ASCOT_ISA

#include ASCOT_VOCABULARY

namespace ascot::ASCOT_ISA {

template <class T>
constexpr int LANES = sizeof(Lanes<T>) / sizeof(T);

// The mask bits of the vector that starts at element `first` of a block.
template <class T>
ASCOT_INLINE uint64_t lane_bits(uint64_t block_bits, int first) {
  return block_bits >> first & ~uint64_t{0} >> (64 - LANES<T>);
}

// Calls visit with a value of the unsigned type of that many bytes.
template <class Visit>
ASCOT_INLINE auto with_width(int bytes, Visit visit) {
  if (bytes == 1) return visit(uint8_t{});
  if (bytes == 2) return visit(uint16_t{});
  if (bytes == 4) return visit(uint32_t{});
  return visit(uint64_t{});
}

}  // namespace ascot::ASCOT_ISA
