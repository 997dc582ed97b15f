// The bindings, which _native.pyi describes.
#include <nanobind/nanobind.h>
#include <nanobind/stl/tuple.h>

#include <tuple>

#include "native/calls.h"
#include "native/intercept.h"
#include "native/parallel.h"
#include "native/plain.h"

NB_MODULE(_native, m) {
  using namespace ascot;
  import_numpy();
  m.def("masked_scatter", masked_scatter);
  m.def("masked_compact", masked_compact);
  m.def("select", ascot::select);
  m.def("sign", sign);
  m.def("uniform", uniform, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
        nb::arg());

  const auto any = nb::arg().none();
  m.def("plain_scatter", plain_scatter, any, any, any, any, any);
  m.def("plain_select", plain_select, any, any, any, any, any);
  m.def("plain_sign", plain_sign, any, any, any);
  m.def("plain_uniform", plain_uniform, any, any, any);

  m.def("intercept", intercept);
  m.def("start_intercepting", start_intercepting);
  m.def("stop_intercepting", stop_intercepting);
  m.def("take_small_calls", take_small_calls);

  m.def("fits_storage", fits_storage);
  m.def("from_dlpack", from_dlpack);
  m.def("find_clobbered", find_clobbered);
  m.def("advise_huge_pages", advise_huge_pages);

  m.def("instruction_sets", instruction_sets);
  m.def("get_instruction_set", get_instruction_set);
  m.def("set_instruction_set", set_instruction_set);
  m.def("get_num_threads", thread_count);
  m.def("set_num_threads", set_thread_count);
  m.def("limit_num_threads", limit_thread_count);
  m.def("get_tuning", [] {
    return std::tuple(tuning.thread_bytes, tuning.task_bytes, tuning.streaming_bytes,
                      tuning.interleaves);
  });
  m.def("set_tuning", [](int64_t thread, int64_t task, int64_t streaming, bool interleaves) {
    tuning = {thread, task, streaming, interleaves};
  });
  m.attr("ACCEPTED") = ACCEPTED;
  m.attr("MAX_THREADS") = MAX_THREADS;
}
