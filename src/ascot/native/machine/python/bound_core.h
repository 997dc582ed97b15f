// A core as Python sees it, and how a call finds the running core and its source line.
#pragma once

#include <nanobind/nanobind.h>

#include "native/machine/core.h"
#include "native/registers/host.h"

namespace ascot::machine {

namespace nb = nanobind;

struct BoundGrid : Grid {
  using Grid::Grid;

  // Python finds a line number by scanning the function, so the answers are remembered.
  struct KnownFrame {
    nb::object code;
    int instruction;
    std::optional<SiteId> site;  // none for the API's own frames
  };
  std::array<KnownFrame, 512> known_frames;
};

struct BoundCore : Core {
  BoundCore(BoundGrid& grid, int block) : Core(grid, block), frames(grid) {}

  int64_t Ask(const char* question, std::initializer_list<Detail> details) override;
  nb::object SiteTuple(SiteId id) const;

  BoundGrid& frames;
  nb::handle self;
  bool site_is_given = false;  // by a front end whose kernels are not Python

  // While a compiled kernel runs.
  nb::handle bridge;
  std::vector<Array*> arrays;
  std::array<std::pair<intptr_t, Array*>, 16> owners{};
  std::exception_ptr failure;
  uint32_t direct_calls = 0;
  std::unique_ptr<reg::Unit> register_unit;
  void (*escape)() = nullptr;  // leaves the kernel after an error in that unit
};

// A kernel that never calls Python must still notice Ctrl-C.
inline constexpr uint32_t kCallsBetweenInterrupts = 1 << 16;

// No exception may cross into the kernel, whose compiler may be another than ours.
template <class Body>
bool Guarded(void* self, Body body) {
  BoundCore& core = *static_cast<BoundCore*>(self);
  try {
    if (++core.direct_calls % kCallsBetweenInterrupts == 0) {
      const nb::gil_scoped_acquire lock;
      if (PyErr_CheckSignals() < 0) throw nb::python_error();
    }
    body(core);
    return true;
  } catch (...) {
    if (!core.failure) core.failure = std::current_exception();
    return false;
  }
}

reg::Unit& RegistersOf(BoundCore& core);

// Returns the running core, with its `site` moved to the kernel line that made this call.
BoundCore& Current();

// Returns what the Python side has registered under this name.
nb::handle Registered(const char* name);

void BindCore(nb::module_& module);
void BindTensors(nb::module_& module);
void BindOperands(nb::module_& module);
void BindCompiledKernels(nb::module_& module);

}  // namespace ascot::machine
