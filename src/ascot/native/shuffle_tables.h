// Shuffle indices for expand and compress, for the sets that have no such instruction.
#pragma once

namespace ascot::ASCOT_ISA {

// One row for each pattern of `Count` mask bits. A lane is `Parts` indices wide. An index with
// its top bit set means "take nothing"; it stays so when a small offset is added.
template <class Index, int Count, int Parts, bool Expands>
struct ShuffleTable {
  alignas(LINE_BYTES) Index rows[1 << Count][Count * Parts] = {};

  constexpr ShuffleTable() {
    for (int bits = 0; bits < 1 << Count; ++bits) {
      for (Index& index : rows[bits]) index = Index{1} << (8 * sizeof(Index) - 1);
      for (int lane = 0, packed = 0; lane < Count; ++lane) {
        if (!(bits >> lane & 1)) continue;
        const int to = Expands ? lane : packed, from = Expands ? packed : lane;
        for (int i = 0; i < Parts; ++i) rows[bits][to * Parts + i] = from * Parts + i;
        ++packed;
      }
    }
  }
};

template <class Index, int Count, int Parts>
inline constexpr ShuffleTable<Index, Count, Parts, true> EXPAND{};
template <class Index, int Count, int Parts>
inline constexpr ShuffleTable<Index, Count, Parts, false> COMPRESS{};

using Bytes16 = VectorOf<uint8_t, 16>::type;

// Byte indices that expand into 16 bytes of T.
template <class T>
ASCOT_INLINE Bytes16 expand_indices(unsigned bits) {
  if constexpr (sizeof(T) > 1) {
    return load<Bytes16>(EXPAND<uint8_t, 16 / sizeof(T), sizeof(T)>.rows[bits]);
  } else {
    // A table for 16 bits would not fit in cache, so two rows of 8 are joined.
    const auto& rows = EXPAND<uint8_t, 8, 1>.rows;
    const uint64_t taken = count_bits(bits & 0xFF) * uint64_t{0x0101010101010101};
    return Bytes16(VectorOf<uint64_t, 16>::type{load<uint64_t>(rows[bits & 0xFF]),
                                                load<uint64_t>(rows[bits >> 8]) + taken});
  }
}

// Compresses T at most 8 lanes at a time, with a 16-byte shuffle(data, indices).
template <class T, class Shuffle>
ASCOT_INLINE void compress_by_shuffles(uint64_t bits, const uint8_t* from, int lanes, uint8_t* to,
                                       Shuffle shuffle) {
  constexpr int STEP = sizeof(T) == 1 ? 8 : 16 / sizeof(T);
  constexpr int STEP_BYTES = STEP * sizeof(T);
  for (int lane = 0; lane < lanes; lane += STEP) {
    const unsigned pattern = bits >> lane & ((1 << STEP) - 1);
    Bytes16 data = {}, indices = {};
    memcpy(&data, from + lane * sizeof(T), STEP_BYTES);
    memcpy(&indices, COMPRESS<uint8_t, STEP, sizeof(T)>.rows[pattern], STEP_BYTES);
    const Bytes16 packed = shuffle(data, indices);
    memcpy(to, &packed, STEP_BYTES);
    to += count_bits(pattern) * sizeof(T);
  }
}

}  // namespace ascot::ASCOT_ISA
