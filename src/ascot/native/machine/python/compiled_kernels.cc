// Runs one block of a compiled kernel, and serves the calls of ascot/machine_calls.h.
#include <nanobind/stl/vector.h>

#include "wire.h"

namespace ascot::machine {
namespace {

// Makes a table entry of a function that takes the core, which is at the caller's line.
template <class Function>
constexpr auto At(Function) {
  return [](void* self, Site site, auto... arguments) {
    return Guarded(self, [&](BoundCore& core) {
      core.site = core.grid.origins.Site(site.file, site.line);
      Function()(core, arguments...);
    });
  };
}

Transfer::End EndOf(BoundCore& core, const CopyEnd& end) {
  return {end.local, end.local ? Pointer{} : PointerOf(core, end.global)};
}

Pointer ElementOf(BoundCore& core, const Global& tensor, int64_t offset) {
  return PointerOf(core, {tensor.origin, tensor.offset + offset});
}

const MachineCalls kCalls = {
    [](void* self, const int64_t* words, int64_t count, int64_t* results) {
      return Guarded(self, [&](BoundCore& core) { CallPython(core, words, count, results); });
    },
    At([](Core& core, const Local* tensor, int64_t index, int64_t size, void* value) {
      core.LoadLocal(*tensor, index, size, value);
    }),
    At([](Core& core, const Local* tensor, int64_t index, int64_t size, void* value) {
      core.StoreLocal(*tensor, index, size, value);
    }),
    At([](BoundCore& core, const Global* tensor, int64_t index, int64_t size, void* value) {
      core.LoadGlobal(ElementOf(core, *tensor, index * size), size, value, true, NameId::kGetValue);
    }),
    At([](BoundCore& core, const Global* tensor, int64_t index, int64_t size, void* value) {
      core.StoreGlobal(ElementOf(core, *tensor, index * size), size, value, true,
                       NameId::kSetValue);
    }),
    At([](Core& core, const Local* tensor, const char* name) {
      core.CheckLocal(*tensor, tensor->address, tensor->address + tensor->bytes,
                      core.grid.origins.Name(name));
    }),
    At([](BoundCore& core, const CopyEnd* dst, const CopyEnd* src, const CopyParams* params) {
      core.Copy(EndOf(core, *dst), EndOf(core, *src), *params);
    }),
    At([](Core& core, int64_t queue, Local* tensor) { *tensor = core.AllocTensor(queue); }),
    At([](Core& core, int64_t queue, const Local* tensor, Event event) {
      core.Enque(queue, *tensor, event);
    }),
    At([](Core& core, int64_t queue, Local* tensor, Event event) {
      *tensor = core.Deque(queue, tensor->buffer, event);
    }),
    At([](Core& core, int64_t queue, const Local* tensor) { core.FreeTensor(queue, *tensor); }),
    At([](Core& core, Event event, int64_t id) { core.SetFlag(event, id); }),
    At([](Core& core, Event event, int64_t id) { core.WaitFlag(event, id); }),
    At([](Core& core, Event event, int64_t* id) { *id = core.FetchEventId(event); }),
    At([](Core& core, int32_t pipe) { core.PipeBarrier(pipe); }),
    [](void* self, void (*escape)()) {
      BoundCore& core = *static_cast<BoundCore*>(self);
      core.escape = escape;
      return &RegistersOf(core);
    },
    [](void* self, Site site, const void* pointer, int64_t bytes, bool writes, void (*escape)()) {
      const reg::Where where = {"A pointer", site.file, site.line};
      kCalls.register_unit(self, escape)->AccessScalar(where, pointer, bytes, writes);
    },
};

bool RunEntry(BoundCore& core, uintptr_t entry, nb::handle bridge, nb::list values,
              std::vector<Array*> arrays) {
  std::vector<const void*> arguments;
  for (const nb::handle value : values) arguments.push_back(nb::cast<nb::bytes>(value).c_str());
  core.site_is_given = true;
  core.bridge = bridge;
  core.arrays = std::move(arrays);
  const Block block{&kCalls, &core, core.ub.bytes, arguments.data(), core.block, core.grid.blocks};
  bool finished;
  {
    const nb::gil_scoped_release unlocked;
    finished = reinterpret_cast<bool (*)(const Block*)>(entry)(&block);
  }
  if (core.failure) std::rethrow_exception(std::exchange(core.failure, nullptr));
  return finished;
}

}  // namespace

void BindCompiledKernels(nb::module_& module) {
  module.def("run_entry", RunEntry);
  module.def("owner_of", [](BoundCore& core, intptr_t address) {
    const Array* const array = PointerOf(core, {address, 0}).array;
    return array ? nb::find(*array) : nb::none();
  });
}

}  // namespace ascot::machine
