// Element types, and the ways in which instructions look at registers and masks.
#pragma once

#include <cstdint>
#include <cstring>

#include "ascendc/include/ascot/reg/unit.h"

namespace ascot::reg {

inline constexpr int kBlockBytes = 32;

#define ASCOT_REG_TYPE(code, name, bytes) {#name, bytes},
inline constexpr struct {
  const char* name;
  int bytes;
} kTypes[] = {ASCOT_REG_TYPES(ASCOT_REG_TYPE)};
#undef ASCOT_REG_TYPE

constexpr int Width(Type type) { return kTypes[static_cast<int>(type)].bytes; }
constexpr const char* Name(Type type) { return kTypes[static_cast<int>(type)].name; }

// The bytes of one register that each element takes, which is also its share of a mask's bits.
constexpr int LaneBytes(Operand operand) { return Width(operand.type) / operand.part_count; }

using TypeSet = uint32_t;

template <class... Types>
constexpr TypeSet SetOf(Types... types) {
  return ((TypeSet{1} << static_cast<int>(types)) | ...);
}

constexpr bool Has(TypeSet set, Type type) { return set & SetOf(type); }

inline constexpr TypeSet kInt8s = SetOf(Type::kS8, Type::kU8);
inline constexpr TypeSet kInt16s = SetOf(Type::kS16, Type::kU16);
inline constexpr TypeSet kInt32s = SetOf(Type::kS32, Type::kU32);
inline constexpr TypeSet kInt64s = SetOf(Type::kS64, Type::kU64);
inline constexpr TypeSet kIntegers = kInt8s | kInt16s | kInt32s | kInt64s;
inline constexpr TypeSet kSigned = SetOf(Type::kS8, Type::kS16, Type::kS32, Type::kS64);
inline constexpr TypeSet kHalfOrFloat = SetOf(Type::kF16, Type::kF32);
inline constexpr TypeSet kFloats = kHalfOrFloat | SetOf(Type::kBF16);
inline constexpr TypeSet kComplex = SetOf(Type::kC32, Type::kC64);

constexpr uint64_t LowBits(int count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

constexpr int64_t SignExtend(uint64_t value, int bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

// The bits of a mask's word that lanes of this width follow.
constexpr uint64_t LeadingBits(int lane_bytes) {
  return lane_bytes == 1   ? ~0ULL
         : lane_bytes == 2 ? 0x5555555555555555
         : lane_bytes == 4 ? 0x1111111111111111
                           : 0x0101010101010101;
}

// Turns a word of a mask into a bit for each byte of the selected lanes.
constexpr uint64_t SelectedBytes(uint64_t word, int lane_bytes) {
  return (word & LeadingBits(lane_bytes)) * LowBits(lane_bytes);
}

inline bool Bit(const uint64_t* words, int index) { return words[index / 64] >> index % 64 & 1; }

inline bool SelectsAll(const Mask& mask, int lane_bytes) {
  const uint64_t all = mask.bits[0] & mask.bits[1] & mask.bits[2] & mask.bits[3];
  const uint64_t marks = mask.marks[0] | mask.marks[1] | mask.marks[2] | mask.marks[3];
  return !((~all | marks) & LeadingBits(lane_bytes));
}

// Says whether any of a register's worth of bytes is not 0.
inline bool AnySet(const uint8_t* bytes) {
  uint64_t any = 0;
  for (int i = 0; i < kRegisterBytes / 8; ++i) any |= reinterpret_cast<const uint64_t*>(bytes)[i];
  return any;
}

inline constexpr Register kZero = {};

// Copies from `a` the lanes that the mask selects, and the rest from `b`. Any two may coincide.
void Blend(Register& dst, const Register& a, const Register& b, const Mask& mask, int lane_bytes);

// Sets a register's bytes and marks. Null marks mean that every bit was written.
void Assign(Register& dst, const uint8_t* bytes, const uint8_t* marks);

// Moves every `from_step`th element of `from` to every `to_step`th place of `to`.
void CopyStrided(uint8_t* to, int to_step, const uint8_t* from, int from_step, int count,
                 int width);

// Fills a register's bytes with elements of `width` bytes, each padded to `factor` times its size.
void ZeroExtend(uint8_t* to, const uint8_t* from, int width, int factor);

// An operand's elements in order, as they would lie in memory.
struct Image {
  Image() = default;
  explicit Image(Operand operand);
  void WriteTo(Operand operand) const;

  alignas(32) uint8_t bytes[2 * kRegisterBytes];
  alignas(32) uint8_t marks[2 * kRegisterBytes];
};

// An operand of two parts as two ordinary registers, with its first and its last elements.
struct Joined {
  Joined(Operand like, const Register* parts);
  void WriteTo(Operand operand) const;

  Register halves[2];
};

// An operand that has one value in every lane.
struct Repeated {
  Repeated(Operand like, const void* scalar);

  Register parts[2];
};

// An operand with each element in a word of its own. This is a copy, so operands may coincide.
struct Lanes {
  explicit Lanes(Operand operand);
  static Lanes Zeros(Operand like) { return Lanes(kRegisterBytes / LaneBytes(like)); }
  void WriteTo(Operand operand) const;

  void Copy(int lane, const Lanes& source, int source_lane) {
    values[lane] = source.values[source_lane];
    marks[lane] = source.marks[source_lane];
  }

  // Sets a lane that is never-written as a whole if any bit that it was computed from is.
  void Set(int lane, uint64_t value, bool stale) {
    values[lane] = value;
    marks[lane] = -static_cast<uint64_t>(stale);
  }

  int count;
  uint64_t values[kRegisterBytes], marks[kRegisterBytes];

 private:
  explicit Lanes(int count);
};

// A mask, read by lane.
class Choice {
 public:
  Choice(const Mask& mask, int lane_bytes, int first_bit = 0)
      : mask_(mask), step_(lane_bytes), first_(first_bit) {}
  bool Selects(int lane) const { return Bit(mask_.bits, first_ + lane * step_); }
  bool IsStale(int lane) const { return Bit(mask_.marks, first_ + lane * step_); }

  // Sets a computed lane, which is 0 if the mask leaves it out.
  void Set(Lanes& lanes, int lane, uint64_t value, bool stale) const {
    lanes.Set(lane, Selects(lane) ? value : 0, (Selects(lane) && stale) || IsStale(lane));
  }

 private:
  Mask mask_;
  int step_, first_;
};

// Makes a mask from lanes that are 0 or 1.
Mask MaskOf(const Lanes& flags, Origin origin);

// Spreads the low or the high half of a mask over lanes that are twice as wide.
Mask WidenMask(const Mask& mask, bool high);

// Moves a mask's bits down within each lane.
inline Mask ShiftMask(Mask mask, int bits) {
  for (uint64_t& word : mask.bits) word >>= bits;
  for (uint64_t& word : mask.marks) word >>= bits;
  return mask;
}

// Converts the even or the odd halves or bfloat16s to floats. The registers may coincide.
void WidenFloats(Register& dst, const Register& src, Type type, bool odd);

// The lanes of a real type as numbers. Only integers of 64 bits can lose precision.
void DecodeLanes(const Lanes& lanes, Type type, double* numbers);

}  // namespace ascot::reg
