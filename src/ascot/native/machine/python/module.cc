// ascot._machine: the simulated machine's Python face. _machine.pyi describes it.
#include "tensors.h"

namespace ascot::machine {

namespace {
nb::handle registry;
}

nb::handle Registered(const char* name) {
  const nb::handle found = PyDict_GetItemString(registry.ptr(), name);
  if (!found) throw std::logic_error(std::string("ascot.asc has not registered ") + name);
  return found;
}

NB_MODULE(_machine, module) {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  // The caches of dtypes and of served calls are meant to last until the process ends.
  nb::set_leak_warnings(false);
  module.attr("registry") = registry = nb::dict().release();
  BindCore(module);
  BindTensors(module);
  BindOperands(module);
  BindCompiledKernels(module);
}

}  // namespace ascot::machine
