#include "native/calls.h"

#include <cstring>

namespace ascot {
namespace {

const KernelTable* kernels = supported_kernels()[0];

// Small calls keep the GIL: taking it back can cost more than they do.
template <class Kernel, class Call>
auto run_without_gil(Kernel kernel, const Call& call, int64_t size) {
  constexpr int64_t SMALLEST_RELEASED = 4096;
  if (size < SMALLEST_RELEASED) return kernel(call);
  nb::gil_scoped_release released;
  return kernel(call);
}

}  // namespace

nb::object masked_scatter(nb::handle x, nb::handle mask, nb::handle updates, nb::handle out,
                          int64_t least, int64_t most) {
  ScatterCall call;
  require_output(out, x);
  if (!read_values(x, call.x) || !read_values(out, call.out)) return nb::none();
  call.updates = read_packed(updates, call.x.itemsize, call.available);
  if (!call.updates) return nb::none();
  read_mask(mask, x, call.mask);
  call.least = least, call.most = most;
  if (call.x.size == 0) return nb::int_(least > 0 ? 0 : ACCEPTED);
  return nb::int_(run_without_gil(kernels->masked_scatter, call, call.x.size));
}

bool masked_compact(nb::handle x, nb::handle mask, nb::handle out) {
  CompactCall call;
  require_output(out, out);
  if (!read_values(x, call.x)) return false;
  call.out = read_packed(out, call.x.itemsize, call.capacity);
  if (!call.out) return false;
  read_mask(mask, x, call.mask);
  if (call.x.size == 0) {
    std::memset(call.out, 0, call.capacity * call.x.itemsize);
  } else {
    run_without_gil(kernels->masked_compact, call, call.x.size + call.capacity);
  }
  return true;
}

bool select(nb::handle x, nb::handle mask, nb::handle scalar, bool scalar_where_true,
            nb::handle out) {
  SelectCall call;
  require_output(out, x);
  if (!read_values(x, call.x) || !read_values(out, call.out)) return false;
  int64_t scalars;
  call.scalar = read_packed(scalar, call.x.itemsize, scalars);
  if (!call.scalar || scalars != 1) throw nb::value_error("expected one scalar");
  read_mask(mask, x, call.mask);
  call.scalar_where_true = scalar_where_true;
  if (call.x.size > 0) run_without_gil(kernels->select, call, call.x.size);
  return true;
}

bool sign(nb::handle x, nb::handle out) {
  SignCall call;
  require_output(out, x);
  if (!read_values(x, call.x) || !read_values(out, call.out)) return false;
  call.number = read_number(x);
  if (call.x.size > 0) run_without_gil(kernels->sign, call, call.x.size);
  return true;
}

bool uniform(uint64_t seed, uint64_t counter_low, uint64_t counter_high, int64_t first,
             nb::handle strides, nb::handle out) {
  UniformCall call;
  require_output(out, out);
  if (!read_values(out, call.out)) return false;
  call.number = read_number(out);
  if (call.number != Number::Float32 && call.number != Number::Float16 &&
      call.number != Number::BFloat16) {
    throw nb::type_error("expected float32, float16 or bfloat16");
  }
  if (call.out.size == 0) return true;
  read_positions(out, strides, call.positions);
  call.first = first, call.seed = seed;
  call.counter_low = counter_low, call.counter_high = counter_high;
  run_without_gil(kernels->uniform, call, call.out.size);
  return true;
}

nb::list instruction_sets() {
  nb::list names;
  for (auto set = supported_kernels(); *set; ++set) names.append((*set)->name);
  return names;
}

void set_instruction_set(const char* name) {
  for (auto set = supported_kernels(); *set; ++set) {
    if (std::strcmp((*set)->name, name) == 0) {
      kernels = *set;
      return;
    }
  }
  throw nb::value_error("this processor lacks that instruction set");
}

const char* get_instruction_set() { return kernels->name; }

}  // namespace ascot
