// Lets a Python handler answer the calls of one of PyTorch's C functions, on chosen threads.
//
// The C pointer inside the function's PyMethodDef is replaced, and no Python object is. So every
// reference to the function is covered, whenever it was taken, and whatever knows the function by
// identity, as torch.compile, TorchScript and __torch_function__ do, still knows it. On other
// threads a call costs one test of a flag.
#pragma once

#include <nanobind/nanobind.h>

namespace ascot {

// For the life of the process. The handler gets the call's arguments, with a method's object first,
// and returns None to pass the call on. Calls made by the handler, or by the function itself, are
// not intercepted. False if it is not a C function of a calling convention that is known here.
bool intercept(nanobind::handle function, nanobind::handle handler);

// For the calling thread. A call whose first argument is a CPU tensor of exactly `tensor_type`,
// with fewer than `smallest` elements, is passed on with no call of the handler.
void start_intercepting(nanobind::handle tensor_type, int64_t smallest);
void stop_intercepting();

// How many such calls this thread has passed on since it last asked.
int64_t take_small_calls();

}  // namespace ascot
