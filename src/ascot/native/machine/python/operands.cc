// A vector instruction's checked access to some lanes of a tensor.
#include "tensors.h"

namespace ascot::machine {
namespace {

// Element offsets as runs: in the order of the lanes, and sorted with no element twice.
struct Runs {
  explicit Runs(nb::handle offsets) {
    const nb::object array = nb::steal(
        PyArray_FROMANY(offsets.ptr(), NPY_INT64, 1, 1, NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST));
    if (!array.is_valid()) throw nb::python_error();
    auto* const raw = reinterpret_cast<PyArrayObject*>(array.ptr());
    const auto* const first = static_cast<const int64_t*>(PyArray_DATA(raw));
    bool ascending = true;
    for (const int64_t* at = first; at < first + PyArray_SIZE(raw); ++at) {
      ascending &= by_lane.empty() || *at >= by_lane.back().end;
      Append(by_lane, *at);
    }
    sorted = ascending ? by_lane : Sorted();
    int64_t elements = 0;
    for (const Extent& run : sorted) elements += run.end - run.start;
    distinct = elements == PyArray_SIZE(raw);
  }

  static void Append(std::vector<Extent>& runs, int64_t offset) {
    if (runs.empty() || runs.back().end != offset) runs.push_back({offset, offset});
    ++runs.back().end;
  }

  std::vector<Extent> Sorted() const {
    Extent all = by_lane[0];
    for (const Extent& run : by_lane)
      all = {std::min(all.start, run.start), std::max(all.end, run.end)};
    // No buffer is this large, so the access is out of bounds whatever lies between.
    if (all.end - all.start > Memory::kLargest) return {all};
    std::vector<uint8_t> used(all.end - all.start);
    for (const Extent& run : by_lane) memset(&used[run.start - all.start], 1, run.end - run.start);
    std::vector<Extent> runs;
    for (int64_t at = all.start; at < all.end; ++at) {
      if (used[at - all.start]) Append(runs, at);
    }
    return runs;
  }

  std::vector<Extent> by_lane, sorted;
  bool distinct;
};

PyArrayObject* Raw(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }
uint8_t* DataOf(nb::handle array) { return static_cast<uint8_t*>(PyArray_DATA(Raw(array))); }

class Operand {
 public:
  Operand(BoundCore& core, const LocalTensor& tensor, nb::tuple layout, bool writes,
          int64_t alignment)
      : pattern(std::move(layout)),
        address(tensor.local.address),
        size(tensor.dtype->size),
        dtype_(*tensor.dtype),
        lanes_(nb::cast<int64_t>(pattern[0])),
        runs_(pattern[3].is_none() ? nullptr : nb::cast<const Runs*>(pattern[3])) {
    core.CheckAligned(tensor.local, alignment, size);
    if (runs_ && runs_->sorted.empty()) runs_ = nullptr;
    start = address + (runs_ ? runs_->sorted.front().start * size : 0);
    end = address + (runs_ ? runs_->sorted.back().end : lanes_) * size;
    window_ = core.CheckLocal(tensor.local, start, end, core.now.origin.name());
    core.InRange("The number of lanes", lanes_, 0, Memory::kLargest);
    const Buffer& buffer = core.BufferOf(tensor.local.buffer);
    if (!runs_) {
      core.TouchLocal(buffer, start, end, writes);
    } else {
      core.TouchRuns(buffer, address, size, runs_->sorted, writes);
    }
  }

  nb::object Values() const { return Read(dtype_.values, window_.bytes, 0); }
  nb::object Marks() const { return Read(dtype_.marks, window_.marks, kNeverWritten); }

  bool Stale() const {
    if (window_.Holds(start, end) && !AnySet(window_.marks + start, end - start)) return false;
    bool stale = !window_.Holds(start, end);
    ForEachRun(
        [&](int64_t, int64_t at, int64_t bytes) { stale |= AnySet(window_.marks + at, bytes); });
    return stale;
  }

  void Store(nb::handle values, nb::handle marks) const {
    nb::object bits = nb::borrow(marks);
    if (PyArray_Check(marks.ptr())) {
      // A bool stands for a whole lane. The copy also keeps marks that are a view of UB apart.
      const bool whole_lanes = PyArray_TYPE(Raw(marks)) == NPY_BOOL;
      bits = marks.attr("astype")(nb::handle(reinterpret_cast<PyObject*>(dtype_.marks)));
      if (whole_lanes) bits = -bits;
    }
    Write(dtype_.values, window_.bytes, values);
    if (!PyLong_CheckExact(bits.ptr()) || PyObject_IsTrue(bits.ptr())) {
      return Write(dtype_.marks, window_.marks, bits);
    }
    ForEachRun([&](int64_t, int64_t at, int64_t bytes) { memset(window_.marks + at, 0, bytes); });
  }

  Operand Part(int64_t first, int64_t count) const {
    Operand part = *this;
    part.first_ = first_ + std::clamp<int64_t>(first, 0, lanes_);
    part.lanes_ = std::clamp<int64_t>(count, 0, first_ + lanes_ - part.first_);
    return part;
  }

  nb::tuple pattern;
  int64_t address, size, start, end;

 private:
  // Calls `visit(offset among the lanes, address, count)`, in bytes, for what lies in the buffer.
  template <class Visit>
  void ForEachRun(Visit visit) const {
    const auto clipped = [&](int64_t lane, Extent run) {
      const int64_t at = address + run.start * size, offset = (lane - first_) * size;
      const int64_t skipped = std::max({int64_t{0}, -offset, window_.start - at});
      const int64_t count =
          std::min({(run.end - run.start) * size, lanes_ * size - offset, window_.end - at});
      if (skipped < count) visit(offset + skipped, at + skipped, count - skipped);
    };
    if (!runs_) return clipped(0, {0, first_ + lanes_});
    int64_t lane = 0;
    for (const Extent& run : runs_->by_lane) {
      clipped(lane, run);
      lane += run.end - run.start;
    }
  }

  bool IsPlain() const { return !runs_ && window_.Holds(start, end); }

  nb::object NewArray(PyArray_Descr* type, uint8_t* data) const {
    npy_intp count = lanes_;
    Py_INCREF(type);
    PyObject* const array = PyArray_NewFromDescr(&PyArray_Type, type, 1, &count, nullptr, data,
                                                 data ? NPY_ARRAY_WRITEABLE : 0, nullptr);
    if (!array) throw nb::python_error();
    return nb::steal(array);
  }

  nb::object Read(PyArray_Descr* type, uint8_t* memory, uint8_t missing) const {
    if (IsPlain()) return NewArray(type, memory + start + first_ * size);
    nb::object array = NewArray(type, nullptr);
    uint8_t* const data = DataOf(array);
    if (!window_.Holds(start, end)) memset(data, missing, lanes_ * size);
    ForEachRun(
        [&](int64_t to, int64_t at, int64_t bytes) { memcpy(data + to, memory + at, bytes); });
    return array;
  }

  void Write(PyArray_Descr* type, uint8_t* memory, nb::handle source) const {
    const bool is_ready = PyArray_CheckExact(source.ptr()) && PyArray_DESCR(Raw(source)) == type &&
                          PyArray_NDIM(Raw(source)) == 1 && PyArray_SIZE(Raw(source)) == lanes_ &&
                          PyArray_CHKFLAGS(Raw(source), NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_OWNDATA);
    nb::object array = nb::borrow(source);
    if (!is_ready) {
      array = NewArray(type, IsPlain() ? memory + start + first_ * size : nullptr);
      if (PyArray_CopyObject(Raw(array), source.ptr()) < 0) throw nb::python_error();
      if (IsPlain()) return;
    }
    const uint8_t* const data = DataOf(array);
    ForEachRun(
        [&](int64_t from, int64_t at, int64_t bytes) { memcpy(memory + at, data + from, bytes); });
  }

  const Dtype& dtype_;
  int64_t first_ = 0, lanes_;
  const Runs* runs_;  // which `pattern` keeps alive
  Window window_;
};

}  // namespace

void BindOperands(nb::module_& module) {
  nb::class_<Runs>(module, "Runs").def(nb::init<nb::handle>()).def_ro("distinct", &Runs::distinct);
  nb::class_<Operand>(module, "Operand")
      .def(nb::init<BoundCore&, const LocalTensor&, nb::tuple, bool, int64_t>(), nb::arg("core"),
           nb::arg("tensor"), nb::arg("pattern"), nb::arg("writes") = false,
           nb::arg("alignment") = kBlockBytes)
      .def_ro("pattern", &Operand::pattern)
      .def_ro("address", &Operand::address)
      .def_ro("size", &Operand::size)
      .def_ro("start", &Operand::start)
      .def_ro("end", &Operand::end)
      .def_prop_ro("values", &Operand::Values)
      .def_prop_ro("marks", &Operand::Marks)
      .def_prop_ro("stale", &Operand::Stale)
      .def("store", &Operand::Store, nb::arg("values"), nb::arg("marks") = 0)
      .def("part", &Operand::Part);
}

}  // namespace ascot::machine
