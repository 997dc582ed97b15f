// The kernels on NumPy arrays. The caller checked the arguments; what is checked here keeps memory
// safe. A kernel that cannot walk an array's layout writes nothing and says so; see _native.pyi.
#pragma once

#include "native/arrays.h"

namespace ascot {

nb::object masked_scatter(nb::handle x, nb::handle mask, nb::handle updates, nb::handle out,
                          int64_t least, int64_t most);
bool masked_compact(nb::handle x, nb::handle mask, nb::handle out);
bool select(nb::handle x, nb::handle mask, nb::handle scalar, bool scalar_where_true,
            nb::handle out);
bool sign(nb::handle x, nb::handle out);
bool uniform(uint64_t seed, uint64_t counter_low, uint64_t counter_high, int64_t first,
             nb::handle strides, nb::handle out);

nb::list instruction_sets();
const char* get_instruction_set();
void set_instruction_set(const char* name);

}  // namespace ascot
