#include "native/cursor.h"
#include "native/sweep.h"

namespace ascot::ASCOT_ISA {
namespace {

constexpr int ROUNDS = 10;
constexpr uint32_t MULTIPLIERS[] = {0xD2511F53, 0xCD9E8D57};
constexpr uint32_t KEY_STEPS[] = {0x9E3779B9, 0xBB67AE85};
constexpr int WORDS_PER_COUNTER = 4;

constexpr int COUNTERS = sizeof(Words) / sizeof(Word);
// Independent vectors in flight, to cover the multiplier's latency. AVX-512 has twice the
// registers.
constexpr int CHAINS = sizeof(Words) == 64 ? 6 : 4;
constexpr int BATCH_WORDS = CHAINS * COUNTERS * WORDS_PER_COUNTER;
// Words are made a chunk at a time, small enough to stay in the first-level cache.
constexpr int64_t CHUNK = 3072;

class Philox {
 public:
  explicit Philox(const UniformCall& call) : low_(call.counter_low), high_(call.counter_high) {
    for (uint32_t round = 0; round < ROUNDS; ++round) {
      for (int half = 0; half < 2; ++half) {
        const uint32_t key = uint32_t(call.seed >> 32 * half) + round * KEY_STEPS[half];
        keys_[round][half] = splat<Words>(Word{key});
      }
    }
  }

  // Writes the words of `count` counters from `first`, and up to a batch more.
  void generate(uint64_t first, int64_t count, uint32_t* words) const {
    while (count > 0) {
      Counters counters = counters_at(first);
      const int64_t stretch = least(count, before_carry(first));
      int64_t done = 0;
      for (; done + COUNTERS < stretch; done += CHAINS * COUNTERS) {
        batch<CHAINS>(counters, words + done * WORDS_PER_COUNTER);
      }
      if (done < stretch) batch<1>(counters, words + done * WORDS_PER_COUNTER);
      first += stretch, count -= stretch, words += stretch * WORDS_PER_COUNTER;
    }
  }

  // Writes up to `length` values in whole batches, and returns how many. Each batch goes out at
  // once, so its stores wait for the cache while the next one is computed.
  template <class T, class Convert>
  int64_t fill(uint64_t first, int64_t length, uint8_t* out) const {
    const int64_t batches = least(length, before_carry(first) * WORDS_PER_COUNTER) / BATCH_WORDS;
    Counters counters = counters_at(first);
    for (int64_t i = 0; i < batches; ++i, out += BATCH_WORDS * sizeof(T)) {
      alignas(LINE_BYTES) uint32_t words[BATCH_WORDS];
      batch<CHAINS>(counters, words);
      for (int j = 0; j < BATCH_WORDS; ++j) store(out + j * sizeof(T), Convert{words}.one(j));
    }
    return batches * BATCH_WORDS;
  }

 private:
  // The four words of one counter in each lane. Only the lowest differs between lanes.
  struct Counters {
    Words a, b, c, d;
  };

  int64_t before_carry(uint64_t first) const { return (int64_t{1} << 32) - uint32_t(low_ + first); }

  ASCOT_INLINE Counters counters_at(uint64_t first) const {
    const uint64_t low = low_ + first, high = high_ + (low < first);
    return {WORD_ORDER + Word(low), splat<Words>(Word(low >> 32)), splat<Words>(Word(high)),
            splat<Words>(Word(high >> 32))};
  }

  template <int Chains>
  ASCOT_INLINE void batch(Counters& next, uint32_t* words) const {
    Words a[Chains], b[Chains], c[Chains], d[Chains];
    for (int k = 0; k < Chains; ++k) {
      a[k] = next.a, b[k] = next.b, c[k] = next.c, d[k] = next.d;
      next.a += COUNTERS;
    }
#pragma GCC unroll 10
    for (int round = 0; round < ROUNDS; ++round) {
#pragma GCC unroll 6
      for (int k = 0; k < Chains; ++k) {
        const auto first = multiply_wide(a[k], MULTIPLIERS[0]);
        const auto second = multiply_wide(c[k], MULTIPLIERS[1]);
        a[k] = second.high ^ (b[k] ^ keys_[round][0]);
        c[k] = first.high ^ (d[k] ^ keys_[round][1]);
        b[k] = second.low;
        d[k] = first.low;
      }
    }
    for (int k = 0; k < Chains; ++k) {
      store_interleaved(words + k * COUNTERS * WORDS_PER_COUNTER, a[k], b[k], c[k], d[k]);
    }
  }

  uint64_t low_, high_;
  Words keys_[ROUNDS][2];
};

// A word's low bits k become k / 2^Bits. That is the specified 1.k - 1, but exact in any rounding
// mode. It is scaled so that float32's exponent field is T's, which leaves only a shift.
template <class T, int Bits, int ExponentBias>
struct ToUniform {
  const uint32_t* words;

  ASCOT_INLINE T one(int64_t i) const {
    const uint32_t scale_bits = (ExponentBias - Bits) << 23;
    const float value = float(int32_t(words[i] & ((1 << Bits) - 1))) * load<float>(&scale_bits);
    return load<uint32_t>(&value) >> (23 - Bits);
  }

  template <bool Streaming, class Put>
  ASCOT_INLINE void block(int64_t i, Put put) const {
    T values[BLOCK];
    for (int j = 0; j < BLOCK; ++j) values[j] = one(i + j);
    put([&](int j) { return load<Lanes<T>>(values + j); });
  }

  void skip(int64_t, int64_t) {}
};

// Writes up to `length` values of the stream from `first`, and returns how many.
template <class T, class Convert>
ASCOT_INLINE int64_t fill_run(const Philox& philox, int64_t first, int64_t length, uint8_t* out,
                              bool streaming) {
  const int64_t counter = first / WORDS_PER_COUNTER, skipped = first % WORDS_PER_COUNTER;
  if (!streaming && !skipped && length >= BATCH_WORDS) {
    if (const int64_t done = philox.fill<T, Convert>(counter, length, out)) return done;
  }
  // Chunks end on a cache line, so that only the first has an unaligned head.
  length = least(length, CHUNK - uintptr_t(out) % LINE_BYTES / sizeof(T));
  alignas(LINE_BYTES) uint32_t words[CHUNK + WORDS_PER_COUNTER + BATCH_WORDS];
  philox.generate(counter, (skipped + length - 1) / WORDS_PER_COUNTER + 1, words);
  sweep<T>(Convert{words + skipped}, out, length, streaming);
  return length;
}

template <class T, int Bits, int ExponentBias>
void fill_all(const UniformCall& call) {
  // A value costs about as much time as copying this many bytes.
  constexpr int WORK_BYTES = 16;
  const bool streaming = should_stream(call.out, nullptr);
  const Plan plan = make_plan(call.out.size, call.out.size * WORK_BYTES);
  parallel_for(plan, [&](int, int64_t begin, int64_t end) {
    const Philox philox(call);
    Cursor position(call.positions, begin), to(call.out, begin);
    while (begin < end) {
      const int64_t run = least(end - begin, least(position.run(), to.run()));
      const int64_t length = fill_run<T, ToUniform<T, Bits, ExponentBias>>(
          philox, call.first + position.offset(), run, to.address(), streaming);
      position.advance(length);
      to.advance(length);
      begin += length;
    }
  });
}

}  // namespace

void uniform(const UniformCall& call) {
  if (call.number == Number::Float16) return fill_all<uint16_t, 10, 15>(call);
  if (call.number == Number::BFloat16) return fill_all<uint16_t, 7, 127>(call);
  fill_all<uint32_t, 23, 127>(call);
}

}  // namespace ascot::ASCOT_ISA
