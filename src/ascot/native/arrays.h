// NumPy arrays, through NumPy's own C API: it takes bfloat16 and any strides, in nanoseconds.
#pragma once

#include <nanobind/nanobind.h>

#include "native/dlpack.h"
#include "native/kernels.h"

namespace ascot {

namespace nb = nanobind;

void import_numpy();

// An attribute's name that lives as long as the process, for look-ups on a hot path.
inline nb::handle intern(const char* name) { return PyUnicode_InternFromString(name); }

// Raises unless the array can be written and has the shape and dtype of `like`.
void require_output(nb::handle out, nb::handle like);

// False if the kernels cannot walk it well: swapped bytes, or no long contiguous rows.
bool read_values(nb::handle array, Operand& operand);

// Broadcast to the shape of `like`, and cut where it is longer.
void read_mask(nb::handle mask, nb::handle like, Operand& operand);

// The places in a draw of the elements of `out`, given the draw's strides in elements, or None if
// `out` is the whole draw.
void read_positions(nb::handle out, nb::handle strides, Operand& operand);

// Null unless it is contiguous, with the item size given and in this machine's byte order.
char* read_packed(nb::handle array, int itemsize, int64_t& size);

Number read_number(nb::handle array);

// Reads an object of exactly the type torch.Tensor in nanoseconds, unseen by any mode. False if it
// has no plain memory, which takes microseconds to find, or if this PyTorch has no such call.
bool describe_tensor(nb::handle tensor, dlpack::Tensor& described);

// A view that keeps nothing alive.
nb::object view_dlpack(const dlpack::Tensor& tensor, bool writable);

// A view that keeps the capsule alive. `writable` counts for old capsules, which do not say.
nb::object from_dlpack(nb::capsule capsule, bool writable);

// Whether a torch tensor's storage holds the `span` elements from its first to its last.
bool fits_storage(nb::handle tensor, int64_t span, int itemsize);

// How many elements of memory lie from the array's first to its last.
int64_t span_of(nb::handle array);

// Whether writing `out` could change `input`, which may be `out` itself if `in_place`.
bool clobbers(nb::handle out, nb::handle input, bool in_place);

// Bit i is set if writing `out` could change inputs[i]. The one at `in_place` may be `out` itself.
uint64_t find_clobbered(nb::handle out, nb::tuple inputs, int in_place);

void advise_huge_pages(nb::handle array);

}  // namespace ascot
