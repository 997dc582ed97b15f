#include "bound_core.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace ascot::machine {
namespace {

thread_local BoundCore* running = nullptr;

// Paths and labels need not be UTF-8, so they cross as the file system's bytes.
nb::object Text(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeFSDefaultAndSize(bytes.data(), bytes.size()));
}

std::string BytesOf(nb::handle text) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(text.ptr()));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

nb::object SiteTuple(const Origins& origins, SiteId id) {
  return nb::make_tuple(Text(origins[id].first), origins[id].second);
}

SiteId SiteOf(Grid& grid, nb::handle site) {
  return grid.origins.Site({BytesOf(site[0]), nb::cast<int>(site[1])});
}

nb::tuple ExportJournal(const BoundGrid& grid) {
  nb::list works;
  for (const Work& work : grid.journal.works) {
    works.append(nb::make_tuple(int{work.pipe}, grid.origins[work.origin.name()],
                                SiteTuple(grid.origins, work.origin.site()), work.size,
                                work.width));
  }
  nb::dict steps;
  for (const auto& [core, each] : grid.journal.steps) {
    steps[nb::int_(core)] = nb::bytes(each.data(), each.size() * sizeof each[0]);
  }
  return nb::make_tuple(works, steps);
}

using Loops = std::vector<std::tuple<int64_t, int64_t, int64_t>>;

}  // namespace

nb::object BoundCore::SiteTuple(SiteId id) const { return machine::SiteTuple(grid.origins, id); }

int64_t BoundCore::Ask(const char* question, std::initializer_list<Detail> details) {
  const nb::gil_scoped_acquire lock;
  struct {
    nb::object operator()(int64_t number) const { return nb::int_(number); }
    nb::object operator()(const std::string& text) const { return Text(text); }
    nb::object operator()(SiteId id) const { return core.SiteTuple(id); }
    nb::object operator()(const Access& access) const {
      return nb::make_tuple(core.grid.origins[access.origin.name()], int{access.pipe},
                            core.SiteTuple(access.origin.site()), access.block,
                            static_cast<int>(access.use));
    }
    nb::object operator()(Bytes bytes) const {
      return nb::steal(
          PyMemoryView_FromMemory(reinterpret_cast<char*>(bytes.start), bytes.size, PyBUF_WRITE));
    }
    const BoundCore& core;
  } convert{*this};
  nb::list values;
  for (const Detail& detail : details) values.append(std::visit(convert, detail));
  return self.attr("answer")(question, *values).is(nb::handle(Py_True));
}

BoundCore& Current() {
  if (!running) {
    throw std::runtime_error("this call works only in a kernel; launch one as kernel[blocks](...)");
  }
  BoundCore& core = *running;
  PyFrameObject* const own = core.site_is_given ? nullptr : PyEval_GetFrame();
  const auto back = [](void* frame) {
    return nb::steal(
        reinterpret_cast<PyObject*>(PyFrame_GetBack(static_cast<PyFrameObject*>(frame))));
  };
  // The innermost frame is always the API's own.
  for (nb::object frame = own ? back(own) : nb::object(); frame.is_valid();
       frame = back(frame.ptr())) {
    auto* const raw = reinterpret_cast<PyFrameObject*>(frame.ptr());
    nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(raw)));
    const int instruction = PyFrame_GetLasti(raw);
    const uint64_t hash =
        (reinterpret_cast<uintptr_t>(code.ptr()) + instruction) * 0x9E3779B97F4A7C15;
    BoundGrid::KnownFrame& known = core.frames.known_frames[hash >> 55];
    if (!known.code.is(code) || known.instruction != instruction) {
      const nb::object site = Registered("site_of")(frame);
      known = {std::move(code), instruction, std::nullopt};
      if (!site.is_none()) known.site = SiteOf(core.grid, site);
    }
    if (!known.site) continue;
    core.site = *known.site;
    break;
  }
  return core;
}

void BindCore(nb::module_& module) {
  module.def("current", [] { return Current().self; });
  module.def("running", [] { return running ? running->self : nb::handle(Py_None); });
  module.def(
      "set_running",
      [](nb::handle core) {
        running = core.is_none() ? nullptr : nb::cast<BoundCore*>(core);
        if (running) running->self = core;
      },
      nb::arg().none());

  nb::class_<Array>(module, "Array")
      .def("__init__",
           [](Array* self, int64_t start, int64_t end, bool writeable, nb::handle label) {
             new (self) Array{start, end, writeable, BytesOf(label)};
           })
      .def_ro("start", &Array::start)
      .def_ro("end", &Array::end)
      .def_ro("writeable", &Array::writeable)
      .def_rw("written", &Array::written)
      .def_rw("is_scratch", &Array::is_scratch)
      .def("touched", [](const Array& array, bool writes) { return array.touched[writes]; })
      .def_prop_rw(
          "label", [](const Array& array) { return Text(array.label); },
          [](Array& array, nb::handle label) { array.label = BytesOf(label); });

  nb::class_<Clock>(module, "Signal");
  nb::class_<GridClock>(module, "GridClock").def(nb::init<>()).def("merge", &GridClock::Raise);

  nb::class_<BoundGrid>(module, "Grid")
      .def("__init__",
           [](BoundGrid* self, int blocks, int cores, int pipes, std::vector<int64_t> memory_bytes,
              int auto_sync, bool is_950, double vector_start_cycles, int64_t patience) {
             new (self) BoundGrid({blocks,
                                   cores,
                                   {pipes, std::move(memory_bytes)},
                                   AutoSync(auto_sync),
                                   is_950,
                                   vector_start_cycles,
                                   patience});
           })
      .def_ro("progress", &BoundGrid::progress)
      .def("note_progress", &BoundGrid::NoteProgress)
      .def("insert_every_event", [](BoundGrid& grid) { grid.auto_sync = AutoSync::kEverything; })
      .def("journal", ExportJournal)
      .def("history_bytes", [](const BoundGrid& grid) { return grid.gm.bytes_used(); });

  nb::class_<BoundCore>(module, "Core")
      .def(nb::init<BoundGrid&, int>(), nb::keep_alive<1, 2>())
      .def_ro("index", &BoundCore::block)
      .def_rw("site_is_given", &BoundCore::site_is_given)
      .def_prop_rw(
          "site", [](const BoundCore& core) { return core.SiteTuple(core.site); },
          [](BoundCore& core, nb::handle site) { core.site = SiteOf(core.grid, site); })
      .def_prop_ro("instruction_name",
                   [](const BoundCore& core) { return core.grid.origins[core.now.origin.name()]; })
      .def("issue",
           [](BoundCore& core, int pipe, std::string_view name, double size, double width) {
             core.Issue(Pipe(pipe), core.grid.origins.Name(name), size, width);
           })
      .def(
          "issue_vector",
          [](BoundCore& core, std::string_view name, double cycles, double footprint) {
            core.Issue(kV, core.grid.origins.Name(name), cycles, footprint);
          },
          nb::arg("name"), nb::arg("cycles"), nb::arg("footprint") = 0.0)
      .def("scalar_waits_for_vector",
           [](BoundCore& core) { core.pipes.Stall(kS, kV, core.pipes.issued(kV)); })
      .def("signal", [](BoundCore& core, int pipe) { return core.pipes.Signal(pipe); })
      .def("wait",
           [](BoundCore& core, int pipe, const Clock& signal) { core.pipes.Wait(pipe, signal); })
      .def("drain", &BoundCore::PipeBarrier)
      .def("release", [](BoundCore& core, int pipe) { return core.Release(Pipe(pipe)); })
      .def("acquire", [](BoundCore& core, int pipe,
                         const GridClock& clock) { core.Acquire(Pipe(pipe), clock); })
      .def("settle", &BoundCore::Settle)
      .def("end_block", &BoundCore::Finish)
      .def("set_flag", [](BoundCore& core, Event event, int64_t id) { core.SetFlag(event, id); })
      .def("wait_flag", [](BoundCore& core, Event event, int64_t id) { core.WaitFlag(event, id); })
      .def("fetch_event_id", &BoundCore::FetchEventId)
      .def("alloc_event_id", &BoundCore::AllocEventId)
      .def("release_event_id", &BoundCore::ReleaseEventId)
      .def("release_all_event_ids", &BoundCore::ReleaseAllEventIds)
      .def("new_buffer",
           [](BoundCore& core, nb::handle label, int64_t start, int64_t end) {
             return core.NewBuffer(BytesOf(label), start, end).buffer;
           })
      .def("place_buffer",
           [](BoundCore& core, nb::handle label, int64_t start, int64_t end) {
             return core.PlaceBuffer(BytesOf(label), start, end).buffer;
           })
      .def("release_buffer", &BoundCore::ReleaseBuffer)
      .def("describe_buffer",
           [](BoundCore& core, int64_t handle) {
             const Buffer& buffer = core.BufferOf(handle);
             return nb::make_tuple(Text(buffer.label), buffer.start, buffer.end);
           })
      .def("buffer_around",
           [](BoundCore& core, int64_t address) { return core.HandleAround(address); })
      .def("new_queue",
           [](BoundCore& core, Event event, int64_t depth, nb::handle label, int64_t start,
              int64_t buffers, int64_t size) {
             return core.NewQueue(event, depth, BytesOf(label), start, buffers, size);
           })
      .def("drop_queue", &BoundCore::DropQueue)
      .def("free_all_events", &BoundCore::FreeAllEvents)
      .def("enqueued", &BoundCore::Enqueued)
      .def("has_idle_buffer", &BoundCore::HasIdleBuffer)
      .def("set_store_use", [](BoundCore& core, int use) { core.store_use = Use(use); })
      .def_rw("watches_ub", &BoundCore::watches_ub)
      .def_rw("pad_register", &BoundCore::pad_register, nb::arg().none())
      .def("set_copy_loops",
           [](BoundCore& core, bool into_ub, const Loops& loops) {
             auto& chosen = into_ub ? core.load_loops : core.store_loops;
             core.InRange("The number of loops", loops.size(), 0, Transfer::kMaxLoops - 1);
             chosen.clear();
             for (const auto& [count, dst, src] : loops) chosen.push_back({count, dst, src});
           })
      .def("ub_memory", [](BoundCore& core) {
        const auto view = [&](uint8_t* start) {
          return nb::steal(
              PyMemoryView_FromMemory(reinterpret_cast<char*>(start), core.ub.size, PyBUF_WRITE));
        };
        return nb::make_tuple(view(core.ub.bytes), view(core.ub.marks));
      });
}

}  // namespace ascot::machine
