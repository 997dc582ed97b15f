#include "lanes.h"

#include <algorithm>
#include <array>
#include <type_traits>

#include "floats.h"

namespace ascot::reg {
namespace {

// For each byte, eight bytes that are 0xFF where it has a bit set.
constexpr auto kBitsAsBytes = [] {
  std::array<uint64_t, 256> table{};
  for (int bits = 0; bits < 256; ++bits) {
    for (int bit = 0; bit < 8; ++bit) table[bits] |= bits >> bit & 1 ? 0xFFULL << 8 * bit : 0;
  }
  return table;
}();

template <class Function>
void WithUnsigned(int bytes, Function function) {
  switch (bytes) {
    case 1:
      return function(uint8_t{});
    case 2:
      return function(uint16_t{});
    case 4:
      return function(uint32_t{});
    default:
      return function(uint64_t{});
  }
}

template <int kValue>
constexpr std::integral_constant<int, kValue> kStep;

// For this size, compilers turn memset into a string instruction that is slow to start.
void Clear(uint8_t* marks) {
  for (int i = 0; i < kRegisterBytes; i += 64) std::memset(marks + i, 0, 64);
}

}  // namespace

void Blend(Register& dst, const Register& a, const Register& b, const Mask& mask, int lane_bytes) {
  const auto words = [](const uint8_t* bytes) { return reinterpret_cast<const uint64_t*>(bytes); };
  uint64_t bytes[32], marks[32];
  for (int quarter = 0; quarter < 4; ++quarter) {
    uint64_t selected = SelectedBytes(mask.bits[quarter], lane_bytes);
    uint64_t stale = SelectedBytes(mask.marks[quarter], lane_bytes);
    for (int i = 8 * quarter; i < 8 * quarter + 8; ++i, selected >>= 8, stale >>= 8) {
      const uint64_t take = kBitsAsBytes[selected & 0xFF];
      bytes[i] = (words(a.bytes)[i] & take) | (words(b.bytes)[i] & ~take);
      marks[i] = (words(a.marks)[i] & take) | (words(b.marks)[i] & ~take);
      marks[i] |= kBitsAsBytes[stale & 0xFF];
    }
  }
  Assign(dst, reinterpret_cast<uint8_t*>(bytes), reinterpret_cast<uint8_t*>(marks));
}

void Assign(Register& dst, const uint8_t* bytes, const uint8_t* marks) {
  std::memcpy(dst.bytes, bytes, kRegisterBytes);
  const bool any = marks && AnySet(marks);
  if (any) {
    std::memcpy(dst.marks, marks, kRegisterBytes);
  } else if (dst.marked) {
    Clear(dst.marks);
  }
  dst.marked = any;
}

void CopyStrided(uint8_t* to, int to_step, const uint8_t* from, int from_step, int count,
                 int width) {
  WithUnsigned(width, [=](auto unit) {
    const auto copy = [=](auto to_step, auto from_step) {
      auto* __restrict out = reinterpret_cast<decltype(unit)*>(to);
      const auto* in = reinterpret_cast<const decltype(unit)*>(from);
      for (int i = 0; i < count; ++i) out[i * to_step] = in[i * from_step];
    };
    // With the usual steps as constants, the loops become vector code.
    if (to_step == 1 && from_step == 0) return copy(kStep<1>, kStep<0>);
    if (to_step == 1 && from_step == 2) return copy(kStep<1>, kStep<2>);
    copy(to_step, from_step);
  });
}

void ZeroExtend(uint8_t* to, const uint8_t* from, int width, int factor) {
  WithUnsigned(width, [=](auto narrow) {
    WithUnsigned(width * factor, [=](auto wide) {
      auto* __restrict out = reinterpret_cast<decltype(wide)*>(to);
      const auto* in = reinterpret_cast<const decltype(narrow)*>(from);
      for (size_t i = 0; i < kRegisterBytes / sizeof wide; ++i) out[i] = in[i];
    });
  });
}

Image::Image(Operand operand) {
  if (operand.part_count == 1) {
    std::memcpy(bytes, operand.parts->bytes, kRegisterBytes);
    std::memcpy(marks, operand.parts->marks, kRegisterBytes);
    return;
  }
  const int width = LaneBytes(operand), count = kRegisterBytes / width;
  for (int part = 0; part < 2; ++part) {
    CopyStrided(bytes + part * width, 2, operand.parts[part].bytes, 1, count, width);
    CopyStrided(marks + part * width, 2, operand.parts[part].marks, 1, count, width);
  }
}

void Image::WriteTo(Operand operand) const {
  if (operand.part_count == 1) return Assign(*operand.parts, bytes, marks);
  const int width = LaneBytes(operand), count = kRegisterBytes / width;
  for (int part = 0; part < 2; ++part) {
    Image half;
    CopyStrided(half.bytes, 1, bytes + part * width, 2, count, width);
    CopyStrided(half.marks, 1, marks + part * width, 2, count, width);
    Assign(operand.parts[part], half.bytes, half.marks);
  }
}

Joined::Joined(Operand like, const Register* parts) : halves{} {
  const Image image({const_cast<Register*>(parts), like.type, like.part_count});
  for (int i = 0; i < 2; ++i) {
    Assign(halves[i], image.bytes + i * kRegisterBytes, image.marks + i * kRegisterBytes);
  }
}

void Joined::WriteTo(Operand operand) const {
  Image image;
  for (int i = 0; i < 2; ++i) {
    std::memcpy(image.bytes + i * kRegisterBytes, halves[i].bytes, kRegisterBytes);
    std::memcpy(image.marks + i * kRegisterBytes, halves[i].marks, kRegisterBytes);
  }
  image.WriteTo(operand);
}

Repeated::Repeated(Operand like, const void* scalar) {
  WithUnsigned(LaneBytes(like), [&](auto unit) {
    for (int i = 0; i < like.part_count; ++i) {
      std::memcpy(&unit, static_cast<const uint8_t*>(scalar) + i * sizeof unit, sizeof unit);
      std::fill_n(reinterpret_cast<uint64_t*>(parts[i].bytes), kRegisterBytes / 8,
                  unit * (~0ULL / LowBits(8 * sizeof unit)));
      Clear(parts[i].marks);
      parts[i].origin = {};
      parts[i].marked = false;
    }
  });
}

Lanes::Lanes(int count) : count(count) {
  std::memset(values, 0, count * sizeof *values);
  std::memset(marks, 0, count * sizeof *marks);
}

Lanes::Lanes(Operand operand) : count(kRegisterBytes / LaneBytes(operand)) {
  const Image image(operand);
  WithUnsigned(Width(operand.type), [&, lanes = count](auto unit) {
    for (int i = 0; i < lanes; ++i) {
      values[i] = reinterpret_cast<const decltype(unit)*>(image.bytes)[i];
      marks[i] = reinterpret_cast<const decltype(unit)*>(image.marks)[i];
    }
  });
}

void Lanes::WriteTo(Operand operand) const {
  Image image;
  WithUnsigned(Width(operand.type), [&, lanes = count](auto unit) {
    for (int i = 0; i < lanes; ++i) {
      reinterpret_cast<decltype(unit)*>(image.bytes)[i] = values[i];
      reinterpret_cast<decltype(unit)*>(image.marks)[i] = marks[i];
    }
  });
  image.WriteTo(operand);
}

Mask MaskOf(const Lanes& flags, Origin origin) {
  Mask mask = {{}, {}, origin};
  const int step = kRegisterBytes / flags.count;
  for (int quarter = 0, i = 0; quarter < 4; ++quarter) {
    uint64_t bits = 0, marks = 0;
    for (int bit = 0; bit < 64; bit += step, ++i) {
      bits |= flags.values[i] << bit;
      marks |= (flags.marks[i] & 1) << bit;
    }
    mask.bits[quarter] = bits;
    mask.marks[quarter] = marks;
  }
  return mask;
}

Mask WidenMask(const Mask& mask, bool high) {
  const auto widen = [](uint64_t word) {
    word &= UINT32_MAX;
    // Each step moves the upper half of every group of bits up, into the gap beside it.
    for (int shift = 16; shift; shift /= 2)
      word = (word | word << shift) & ~0ULL / ((1 << shift) + 1);
    return word;
  };
  Mask wide = mask;
  for (int i = 0; i < 4; ++i) {
    wide.bits[i] = widen(mask.bits[2 * high + i / 2] >> i % 2 * 32);
    wide.marks[i] = widen(mask.marks[2 * high + i / 2] >> i % 2 * 32);
  }
  return wide;
}

void WidenFloats(Register& dst, const Register& src, Type type, bool odd) {
  constexpr int kCount = kRegisterBytes / sizeof(float);
  const auto* pairs = reinterpret_cast<const uint32_t*>(src.bytes);
  const auto* pair_marks = reinterpret_cast<const uint32_t*>(src.marks);
  const int shift = 16 * odd;
  float values[kCount];
  uint32_t marks[kCount];
  if (type == Type::kF16) {
    for (int i = 0; i < kCount; ++i) values[i] = FromHalf(pairs[i] >> shift);
  } else {
    for (int i = 0; i < kCount; ++i) values[i] = FromBfloat16(pairs[i] >> shift);
  }
  for (int i = 0; i < kCount; ++i) marks[i] = pair_marks[i] >> shift & 0xFFFF ? ~0U : 0;
  Assign(dst, reinterpret_cast<uint8_t*>(values), reinterpret_cast<uint8_t*>(marks));
}

void DecodeLanes(const Lanes& lanes, Type type, double* numbers) {
  const auto each = [&, count = lanes.count](auto decode) {
    for (int i = 0; i < count; ++i) numbers[i] = decode(lanes.values[i]);
  };
  if (type == Type::kF32) return each([](uint32_t bits) { return BitCast<float>(bits); });
  if (type == Type::kF16) return each([](uint16_t bits) { return FromHalf(bits); });
  if (type == Type::kBF16) return each([](uint16_t bits) { return FromBfloat16(bits); });
  if (!Has(kSigned, type)) return each([](uint64_t bits) { return bits; });
  each([size = 8 * Width(type)](uint64_t bits) { return SignExtend(bits, size); });
}

}  // namespace ascot::reg
