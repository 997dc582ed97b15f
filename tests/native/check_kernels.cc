// Checks the kernels against obvious loops, with no Python, for sets that need an emulator.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#include "native/operands.h"
#include "native/parallel.h"

using namespace ascot;

namespace {

std::mt19937_64 rng(1);
int checks = 0;

template <class T>
void expect(const std::vector<T>& actual, const std::vector<T>& expected, const char* what) {
  ++checks;
  if (actual == expected) return;
  std::printf("%s differs for %zu elements of %zu bytes\n", what, actual.size(), sizeof(T));
  std::exit(1);
}

template <class T>
Operand flat(std::vector<T>& values) {
  Operand operand;
  const int64_t size = values.size(), stride = sizeof(T);
  describe(operand, values.data(), sizeof(T), 1, &size, &stride);
  return operand;
}

template <class T>
std::vector<T> random_values(size_t size) {
  std::vector<T> values(size);
  for (T& value : values) value = rng() % 8 ? T(rng()) : T(rng() % 3 - 1);
  return values;
}

template <class T>
void check_masked(const KernelTable& kernels, size_t size, unsigned percent) {
  auto x = random_values<T>(size), out = random_values<T>(size);
  std::vector<uint8_t> mask(size);
  std::vector<T> selected;
  for (size_t i = 0; i < size; ++i) {
    mask[i] = rng() % 100 < percent ? 1 << rng() % 8 : 0;
    if (mask[i]) selected.push_back(x[i]);
  }

  for (const size_t available : {selected.size(), selected.size() / 2}) {
    auto updates = random_values<T>(available + 1), expected = x;
    for (size_t i = 0, next = 0; i < size && next < available; ++i) {
      if (mask[i]) expected[i] = updates[next++];
    }
    const auto* packed = reinterpret_cast<const char*>(updates.data());
    kernels.masked_scatter(
        {flat(x), flat(mask), flat(out), packed, int64_t(available), 0, int64_t(size)});
    expect(out, expected, "scatter");
  }

  for (const bool where_true : {false, true}) {
    const T scalar = rng();
    auto expected = x;
    for (size_t i = 0; i < size; ++i) {
      if ((mask[i] != 0) == where_true) expected[i] = scalar;
    }
    const auto* bytes = reinterpret_cast<const char*>(&scalar);
    kernels.select({flat(x), flat(mask), flat(out), bytes, where_true});
    expect(out, expected, "select");
  }

  kernels.masked_compact({flat(x), flat(mask), reinterpret_cast<char*>(out.data()), int64_t(size)});
  selected.resize(size);
  expect(out, selected, "compact");
}

template <class T>
void check_integer_sign(const KernelTable& kernels, size_t size) {
  auto x = random_values<T>(size), out = x, expected = x;
  for (T& value : expected) value = value > 0 ? 1 : value == 0 ? 0 : -1;
  kernels.sign({flat(x), flat(out), T(-1) < 0 ? Number::Signed : Number::Unsigned});
  expect(out, expected, "integer sign");
}

// IEEE 754 decoding, for any width.
double decode(uint64_t bits, int width, int mantissa_bits) {
  const int top = (1 << (width - 1 - mantissa_bits)) - 1, exponent = bits >> mantissa_bits & top;
  const double fraction = std::ldexp(bits & ((1ull << mantissa_bits) - 1), -mantissa_bits);
  const double magnitude = exponent == top ? (fraction ? NAN : INFINITY)
                           : exponent      ? std::ldexp(1 + fraction, exponent - top / 2)
                                           : std::ldexp(fraction, 1 - top / 2);
  return bits >> (width - 1) ? -magnitude : magnitude;
}

template <class T>
std::vector<double> decode_all(const std::vector<T>& values, int mantissa_bits) {
  std::vector<double> numbers;
  for (const T bits : values) numbers.push_back(decode(bits, 8 * sizeof(T), mantissa_bits));
  return numbers;
}

template <class T>
void check_float_sign(const KernelTable& kernels, size_t size, Number number, int mantissa_bits) {
  auto x = random_values<T>(size), out = x;
  auto expected = decode_all(x, mantissa_bits);
  for (double& value : expected) value = (value > 0) - (value < 0);
  kernels.sign({flat(x), flat(out), number});
  expect(decode_all(out, mantissa_bits), expected, "float sign");
}

uint32_t philox_word(uint64_t seed, unsigned __int128 counter, int word) {
  uint32_t c[4], k[2] = {uint32_t(seed), uint32_t(seed >> 32)};
  std::memcpy(c, &counter, sizeof c);
  for (int round = 0; round < 10; ++round, k[0] += 0x9E3779B9, k[1] += 0xBB67AE85) {
    const uint64_t p = uint64_t{0xD2511F53} * c[0], q = uint64_t{0xCD9E8D57} * c[2];
    c[0] = q >> 32 ^ c[1] ^ k[0], c[1] = q, c[2] = p >> 32 ^ c[3] ^ k[1], c[3] = p;
  }
  return c[word];
}

template <class T>
void check_uniform(const KernelTable& kernels, size_t size, Number number, int mantissa_bits) {
  const uint64_t seed = rng(), low = -(rng() % 50), high = rng();
  const int64_t first = rng() % 7;
  auto out = random_values<T>(size);
  std::vector<uint8_t> places(size);
  std::vector<double> expected;
  for (size_t i = first; i < first + size; ++i) {
    const uint32_t word = philox_word(seed, ((unsigned __int128)high << 64 | low) + i / 4, i % 4);
    expected.push_back(std::ldexp(word & ((1 << mantissa_bits) - 1), -mantissa_bits));
  }
  kernels.uniform({flat(out), flat(places), first, seed, low, high, number});
  expect(decode_all(out, mantissa_bits), expected, "uniform");
}

template <class... T>
void check_integers(const KernelTable& kernels, size_t size) {
  for (const unsigned percent : {3, 50, 100}) (check_masked<T>(kernels, size, percent), ...);
  (check_integer_sign<T>(kernels, size), ...);
  (check_integer_sign<std::make_signed_t<T>>(kernels, size), ...);
}

void check_all(const KernelTable& kernels) {
  for (const size_t size : {1, 2, 15, 63, 64, 65, 127, 200, 1000, 4099, 70001}) {
    check_integers<uint8_t, uint16_t, uint32_t, uint64_t>(kernels, size);
    check_float_sign<uint16_t>(kernels, size, Number::Float16, 10);
    check_float_sign<uint16_t>(kernels, size, Number::BFloat16, 7);
    check_float_sign<uint32_t>(kernels, size, Number::Float32, 23);
    check_float_sign<uint64_t>(kernels, size, Number::Float64, 52);
    check_uniform<uint16_t>(kernels, size, Number::Float16, 10);
    check_uniform<uint16_t>(kernels, size, Number::BFloat16, 7);
    check_uniform<uint32_t>(kernels, size, Number::Float32, 23);
  }
}

}  // namespace

int main() {
  const Tuning usual = tuning, streaming = {256, 1 << 17, 0, true};
  for (auto set = supported_kernels(); *set; ++set) {
    checks = 0;
    for (const int threads : {1, 3}) {
      set_thread_count(threads);
      for (const Tuning& setting : {usual, streaming}) {
        tuning = setting;
        check_all(**set);
      }
    }
    std::printf("%s: %d checks passed\n", (*set)->name, checks);
  }
}
