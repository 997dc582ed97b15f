#include "native/intercept.h"

#include <array>
#include <utility>

#include "native/arrays.h"

namespace ascot {
namespace {

constexpr int MAX_FUNCTIONS = 16;
constexpr int MAX_ARGUMENTS = 4;

struct Intercepted {
  PyMethodDef* definition;
  PyCFunction original;
  PyObject* handler;
  bool is_method;
};

Intercepted functions[MAX_FUNCTIONS];
int function_count = 0;

struct ThreadState {
  PyObject* tensor_type = nullptr;  // null while this thread does not intercept
  int64_t smallest = 0, small_calls = 0;
  bool inside_call = false;
};
thread_local ThreadState this_thread;

bool is_small(PyObject* x, ThreadState& thread) {
  if (!thread.smallest || !nb::handle(x).type().is(thread.tensor_type)) return false;
  dlpack::Tensor tensor;
  if (!describe_tensor(x, tensor)) {
    // Under torch.func every tensor fails, and failing is slower than the handler.
    thread.smallest = 0;
    return false;
  }
  int64_t elements = 1;
  for (int axis = 0; axis < tensor.rank; ++axis) elements *= tensor.shape[axis];
  return tensor.device == dlpack::CPU && elements < thread.smallest;
}

template <class To, class From>
To cast_function(From function) {
  return reinterpret_cast<To>(reinterpret_cast<void (*)()>(function));
}

PyObject* call_original(const Intercepted& function, PyObject* self, PyObject* args,
                        PyObject* kwargs) {
  if (function.definition->ml_flags & METH_NOARGS) return function.original(self, nullptr);
  return cast_function<PyCFunctionWithKeywords>(function.original)(self, args, kwargs);
}

PyObject* call(const Intercepted& function, PyObject* self, PyObject* args, PyObject* kwargs) {
  const Py_ssize_t given = args ? PyTuple_GET_SIZE(args) : 0;
  ThreadState& thread = this_thread;
  if (!thread.tensor_type || thread.inside_call || given >= MAX_ARGUMENTS) {
    return call_original(function, self, args, kwargs);
  }
  PyObject* arguments[MAX_ARGUMENTS] = {self};
  int count = function.is_method;
  for (int i = 0; i < given; ++i) arguments[count++] = PyTuple_GET_ITEM(args, i);

  thread.inside_call = true;
  const bool small = count > 0 && is_small(arguments[0], thread);
  thread.small_calls += small;
  PyObject* result = small ? Py_NewRef(Py_None)
                           : PyObject_VectorcallDict(function.handler, arguments, count, kwargs);
  if (result == Py_None) {
    Py_DECREF(result);
    result = call_original(function, self, args, kwargs);
  }
  thread.inside_call = false;
  return result;
}

// A C function is not told which one it is, so each slot needs an entry point of its own.
template <int Slot>
PyObject* with_arguments(PyObject* self, PyObject* args, PyObject* kwargs) {
  return call(functions[Slot], self, args, kwargs);
}

template <int Slot>
PyObject* without_arguments(PyObject* self, PyObject*) {
  return call(functions[Slot], self, nullptr, nullptr);
}

template <int... Slots>
PyCFunction entry_point(int slot, bool takes_arguments, std::integer_sequence<int, Slots...>) {
  return takes_arguments ? cast_function<PyCFunction>(std::array{with_arguments<Slots>...}[slot])
                         : std::array{without_arguments<Slots>...}[slot];
}

}  // namespace

bool intercept(nb::handle function, nb::handle handler) {
  PyObject* object = function.ptr();
  const bool is_method = Py_IS_TYPE(object, &PyMethodDescr_Type);
  if (!is_method && !PyCFunction_Check(object)) return false;
  PyMethodDef* definition = is_method ? reinterpret_cast<PyMethodDescrObject*>(object)->d_method
                                      : reinterpret_cast<PyCFunctionObject*>(object)->m_ml;
  const int convention = definition->ml_flags & ~METH_STATIC;
  if (convention != METH_NOARGS && convention != (METH_VARARGS | METH_KEYWORDS)) return false;

  int slot = 0;
  while (slot < function_count && functions[slot].definition != definition) ++slot;
  if (slot == MAX_FUNCTIONS) return false;
  functions[slot].handler = handler.inc_ref().ptr();
  if (slot == function_count) {
    functions[function_count++] = {definition, definition->ml_meth, handler.ptr(), is_method};
    definition->ml_meth = entry_point(slot, convention != METH_NOARGS,
                                      std::make_integer_sequence<int, MAX_FUNCTIONS>());
  }
  return true;
}

void start_intercepting(nb::handle tensor_type, int64_t smallest) {
  this_thread.tensor_type = tensor_type.ptr();
  this_thread.smallest = smallest;
}

void stop_intercepting() { this_thread.tensor_type = nullptr; }

int64_t take_small_calls() { return std::exchange(this_thread.small_calls, 0); }

}  // namespace ascot
