// The 950's register unit, as kernels see it. The API's templates only describe their operands to
// it. The lane loops are in native/registers/, which is optimised once and is not compiled again
// with each kernel.
#pragma once

#include <stdint.h>

#include "modes.h"

namespace ascot::reg {

inline constexpr int kRegisterBytes = 256;

// Each element type, with its name in Ascend C and its size in bytes.
// clang-format off
#define ASCOT_REG_TYPES(X) \
  X(kBool, bool, 1) X(kS8, int8_t, 1) X(kU8, uint8_t, 1) X(kS16, int16_t, 2) \
  X(kU16, uint16_t, 2) X(kS32, int32_t, 4) X(kU32, uint32_t, 4) X(kS64, int64_t, 8) \
  X(kU64, uint64_t, 8) X(kF16, half, 2) X(kBF16, bfloat16_t, 2) X(kF32, float, 4) \
  X(kF64, double, 8) X(kC32, complex32, 4) X(kC64, complex64, 8) X(kS4x2, int4x2_t, 1) \
  X(kE2M1x2, fp4x2_e2m1_t, 1) X(kE1M2x2, fp4x2_e1m2_t, 1) X(kHiF8, hifloat8_t, 1) \
  X(kE4M3, fp8_e4m3fn_t, 1) X(kE5M2, fp8_e5m2_t, 1) X(kE8M0, fp8_e8m0_t, 1)
// clang-format on

#define ASCOT_REG_TYPE(code, name, bytes) code,
enum class Type : uint8_t { ASCOT_REG_TYPES(ASCOT_REG_TYPE) };
#undef ASCOT_REG_TYPE

// The instructions whose result in each lane depends only on that lane.
// clang-format off
enum class Op : uint8_t {
  kAdd, kSub, kMul, kDiv, kMax, kMin, kAbsSub, kPrelu, kMulAddDst, kMulDstAdd,
  kAbs, kNeg, kRelu, kExp, kSqrt, kLn, kLog2, kLog10,
  kAnd, kOr, kXor, kNot, kShiftLeft, kShiftRight, kMove,
};
// clang-format on

enum class Comparison : uint8_t {
  kLess,
  kGreater,
  kEqual,
  kLessOrEqual,
  kGreaterOrEqual,
  kUnequal
};
enum class Rounding : uint8_t { kEven, kFloor, kCeiling, kAway, kTruncate, kOdd, kHybrid };
enum class Reduction : uint8_t { kSum, kMax, kMin };
enum class Group : uint8_t { kRegister, kBlock, kPair };  // the lanes that are reduced together

struct Mode {
  bool merges;  // whether lanes that the mask leaves out keep their value, rather than become 0
  bool keeps_subnormals;
};

struct Conversion {
  int layout;  // which of the narrow elements in a wide lane takes part
  bool saturates, merges;
  Rounding rounding;
};

// One call in a kernel's source.
struct Where {
  const char* name;
  const char* file;
  int line;
};

// What a register's value has to wait for.
struct Origin {
  double ready;   // the modelled cycle at which it exists
  uint32_t load;  // the number of the last load that it depends on
};

// In registers as in UB, each bit has a mark, which is set if the bit was never written.
struct Register {
  uint8_t bytes[kRegisterBytes];
  uint8_t marks[kRegisterBytes];
  Origin origin;
  bool marked;  // false only if no mark is set
};

// There is one bit for each byte of a register. A lane follows the bit of its first byte.
struct Mask {
  uint64_t bits[4];
  uint64_t marks[4];
  Origin origin;
};

// With two parts, one register holds the low half of each element and the next the high half.
struct Operand {
  Register* parts;
  Type type;
  uint8_t part_count;
};

// The block of UB that an unaligned register has begun on.
struct Unaligned {
  int64_t address;
};

// A UB address. The pointer says which buffer is meant, and the offset in bytes is added to it.
struct Place {
  const volatile void* pointer;
  int64_t offset;
};

// The bits of the control register that change results.
inline constexpr int kKeepInfinitiesBit = 48, kKeepFp8NanBit = 50, kSaturateIntegersBit = 53;
inline constexpr int kWrapCastsBit = 59, kGlobalSaturationBit = 60;
inline constexpr uint64_t kResetControl = 1ULL << kGlobalSaturationBit | 8;

class Unit {
 public:
  using Pointer = const volatile void*;
  using LoadDist = AscendC::Reg::LoadDist;
  using StoreDist = AscendC::Reg::StoreDist;
  using MaskDist = AscendC::Reg::MaskDist;
  using MemType = AscendC::Reg::MemType;

  virtual ~Unit() = default;

  // A vector function is one instruction of the V pipe. If it has pointer arguments and can get no
  // other pointer, it must stay inside their buffers. Scopes inside a function do not count.
  virtual void Begin(const Where&, const Pointer* arguments, int count) = 0;
  virtual void End() = 0;

  // Checks a plain C++ access through a pointer into UB, which the kernel then makes itself.
  virtual void AccessScalar(const Where&, Pointer, int64_t bytes, bool writes) = 0;

  // A scalar has the operand's type. A null mask selects every lane.
  virtual void Compute(const Where&, Op, Mode, Operand dst, const Register* a, const Register* b,
                       const Mask*) = 0;
  virtual void ComputeWithScalar(const Where&, Op, Mode, Operand dst, const Register* a,
                                 const void* scalar, const Mask*) = 0;
  virtual void Select(const Where&, Operand dst, const Register* a, const Register* b,
                      const Mask&) = 0;
  virtual void Compare(const Where&, Comparison, Mask& dst, Operand a, const Register* b,
                       const void* scalar, const Mask&) = 0;
  virtual void AddWithCarry(const Where&, bool subtracts, Mask& carry_out, Operand dst, Operand a,
                            Operand b, const Mask* carry_in, const Mask&) = 0;
  virtual void MultiplyWide(const Where&, Operand low, Operand high, Operand a, Operand b,
                            const Mask&) = 0;
  virtual void Modulus(const Where&, Operand dst, Operand complex, const Mask&) = 0;
  virtual void ExpSub(const Where&, int layout, Operand dst, Operand a, Operand b, const Mask&) = 0;
  virtual void MulsCast(const Where&, int layout, Operand dst, Operand a, float, const Mask&) = 0;
  virtual void Cast(const Where&, Conversion, Operand dst, Operand src, const Mask&) = 0;
  virtual void Truncate(const Where&, Rounding, Operand dst, Operand src, const Mask&) = 0;
  virtual void Reduce(const Where&, Reduction, Group, Operand dst, Operand src, const Mask&) = 0;
  virtual void Histogram(const Where&, bool high, bool cumulative, Operand dst, Operand src,
                         const Mask&) = 0;

  virtual void Arange(const Where&, bool decreases, Operand dst, const void* scalar) = 0;
  virtual void Broadcast(const Where&, bool last, Mode, Operand dst, Operand src, const Mask&) = 0;
  virtual void Interleave(const Where&, bool inverse, Operand dst0, Operand dst1, Operand a,
                          Operand b) = 0;
  virtual void Repack(const Where&, bool high, Operand dst, Operand src) = 0;
  virtual void Permute(const Where&, Operand dst, Operand src, Operand index) = 0;
  virtual void Squeeze(const Where&, bool counts, Operand dst, Operand src, const Mask&) = 0;
  virtual void Unsqueeze(const Where&, Operand dst, const Mask&) = 0;

  // These select every `step`th lane below `count`, and the lanes whose bit is set in `flags`.
  virtual void MaskFirst(const Where&, Mask& dst, int lane_bytes, uint32_t count, int step) = 0;
  virtual void MaskFromFlags(const Where&, Mask& dst, int lane_bytes, const Register& flags,
                             int offset) = 0;
  virtual void MaskLogic(const Where&, Op, Mask& dst, const Mask& a, const Mask& b,
                         const Mask&) = 0;
  virtual void MaskSelect(const Where&, Mask& dst, const Mask& a, const Mask& b, const Mask&) = 0;
  virtual void MaskInterleave(const Where&, bool inverse, int lane_bytes, Mask& dst0, Mask& dst1,
                              const Mask& a, const Mask& b) = 0;
  virtual void MaskRepack(const Where&, bool packs, bool high, Mask& dst, const Mask& src) = 0;

  virtual void Load(const Where&, LoadDist, Operand dst, Register* second, Place) = 0;
  virtual void Store(const Where&, StoreDist, Place, Operand src, const Register* second,
                     const Mask&) = 0;
  virtual void LoadBlocks(const Where&, Operand dst, Place, uint32_t stride, const Mask&) = 0;
  virtual void StoreBlocks(const Where&, Place, Operand src, uint32_t stride, const Mask&) = 0;
  virtual void LoadMask(const Where&, MaskDist, Mask& dst, Place) = 0;
  virtual void StoreMask(const Where&, MaskDist, Place, const Mask& src) = 0;
  virtual void Gather(const Where&, Operand dst, Pointer, int element_bytes, Operand index,
                      const Mask&) = 0;
  virtual void GatherBlocks(const Where&, Operand dst, Pointer, Operand index, const Mask&) = 0;
  virtual void Scatter(const Where&, Pointer, Operand src, Operand index, const Mask&) = 0;

  // With no unaligned register, an access prepares or finishes itself.
  virtual void PrepareLoad(const Where&, Unaligned&, Place) = 0;
  virtual void LoadUnaligned(const Where&, Operand dst, Unaligned*, Place, int64_t advance) = 0;
  virtual void StoreUnaligned(const Where&, Place, Operand src, Unaligned*, int64_t bytes) = 0;
  virtual void StoreMaskUnaligned(const Where&, Place, const Mask& src, int lane_bytes,
                                  Unaligned&) = 0;
  virtual void FinishStore(const Where&, Unaligned&, Place) = 0;

  virtual void Barrier(const Where&, MemType earlier, MemType later) = 0;

  uint64_t control = kResetControl | 1ULL << kKeepInfinitiesBit;
  int64_t squeezed_bytes = 0;  // what the last Squeeze kept
  int64_t stored_bytes = 0;    // the AR register
};

}  // namespace ascot::reg
