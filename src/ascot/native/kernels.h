// What the kernels of every instruction set take. Plain data only: an inline function here would
// be compiled once per set, and the linker could keep the widest copy for all of them.
#pragma once

#include <stdint.h>

namespace ascot {

constexpr int MAX_RANK = 64;

// An array walked in row-major order. Axes are merged where they can be, innermost first.
struct Operand {
  char* data;
  int itemsize;
  int rank;
  int64_t size;
  int64_t shape[MAX_RANK];
  int64_t strides[MAX_RANK];
};

enum class Number { Unsigned, Signed, Float16, BFloat16, Float32, Float64 };

// In all of these, values are contiguous along their innermost axis; a mask has any strides.
// `out` is `x` itself or overlaps no input.

struct ScatterCall {
  Operand x, mask, out;
  const char* updates;
  int64_t available;
  // Nothing is written if the mask selects fewer or more than this.
  int64_t least, most;
};

struct CompactCall {
  Operand x, mask;
  char* out;
  int64_t capacity;
};

struct SelectCall {
  Operand x, mask, out;
  const char* scalar;
  bool scalar_where_true;
};

struct SignCall {
  Operand x, out;
  Number number;
};

struct UniformCall {
  Operand out;
  // Where each output lies in the stream: strides in values, counted from `first`.
  Operand positions;
  int64_t first;
  uint64_t seed, counter_low, counter_high;
  Number number;
};

// masked_scatter returns the number of elements selected if that is outside [least, most].
constexpr int64_t ACCEPTED = -1;

struct KernelTable {
  const char* name;
  int64_t (*masked_scatter)(const ScatterCall&);
  void (*masked_compact)(const CompactCall&);
  void (*select)(const SelectCall&);
  void (*sign)(const SignCall&);
  void (*uniform)(const UniformCall&);
};

// The sets that this processor runs, narrowest first, then a null.
const KernelTable* const* supported_kernels();

#ifdef ASCOT_ISA
namespace ASCOT_ISA {
int64_t masked_scatter(const ScatterCall&);
void masked_compact(const CompactCall&);
void select(const SelectCall&);
void sign(const SignCall&);
void uniform(const UniformCall&);
}  // namespace ASCOT_ISA
#endif

}  // namespace ascot
