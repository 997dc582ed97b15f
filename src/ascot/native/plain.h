// Whole public calls on plain arguments, whose checks in Python would cost more than the work.
//
// Plain means NumPy arrays or CPU tensors of exactly those types, with contiguous values of a real
// dtype. Any other call, a wrong one included, gives None with nothing written, and then takes the
// checks in Python. So no error is worded here.
//
// `find_torch` is called when an argument is not a NumPy array. It gives the torch module, or None
// if tensors must take the checks.
#pragma once

#include "native/arrays.h"

namespace ascot {

nb::object plain_scatter(nb::handle x, nb::handle mask, nb::handle updates, nb::handle out,
                         nb::handle find_torch);
nb::object plain_select(nb::handle src0, nb::handle src1, nb::handle mask, nb::handle out,
                        nb::handle find_torch);
nb::object plain_sign(nb::handle x, nb::handle out, nb::handle find_torch);
nb::object plain_uniform(nb::handle shape, nb::handle seed, nb::handle offset);

}  // namespace ascot
