// The calls on tensors. Python's wrappers check the types of their arguments first.
#include "tensors.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace ascot::machine {
namespace {

template <class Tensor>
nb::object WrapAs(nb::handle type, Tensor&& tensor) {
  nb::object object = nb::inst_alloc(type);
  new (nb::inst_ptr<Tensor>(object)) Tensor(std::move(tensor));
  nb::inst_mark_ready(object);
  return object;
}

// An integer is read as a Python int, and a float as a NumPy scalar that keeps its bits.
nb::object Loaded(const Dtype& dtype, uint64_t bits) {
  if (dtype.kind == 'u') return nb::int_(bits);
  if (dtype.kind != 'i') return NumpyScalar(dtype, &bits);
  const int unused = 64 - 8 * dtype.size;
  return nb::int_(static_cast<int64_t>(bits << unused) >> unused);
}

// Converts a scalar as C does.
uint64_t BitsOf(const Dtype& dtype, nb::handle value) {
  if (PyLong_CheckExact(value.ptr()) && (dtype.kind == 'i' || dtype.kind == 'u')) {
    return PyLong_AsUnsignedLongLongMask(value.ptr());
  }
  const bool is_element = Py_TYPE(value.ptr()) == dtype.values->typeobj;
  const nb::object element =
      is_element ? nb::borrow(value) : Registered("scalar_of")(Current().self, value, dtype.object);
  uint64_t bits[2] = {};
  if (PyArray_Pack(dtype.values, bits, element.ptr()) < 0) throw nb::python_error();
  return bits[0];
}

Transfer::End EndOf(nb::handle tensor) {
  if (nb::isinstance<LocalTensor>(tensor)) return {&nb::inst_ptr<LocalTensor>(tensor)->local, {}};
  return {nullptr, nb::cast<GlobalTensor&>(tensor).pointer()};
}

void Copy(nb::handle dst, nb::handle src, nb::handle dtype, int form, int64_t bursts,
          int64_t length, int64_t src_gap, int64_t dst_gap, bool is_pad, int64_t left,
          int64_t right, uint64_t pad_bits) {
  const Dtype& element = DtypeOf(dtype);
  Current().Copy(EndOf(dst), EndOf(src),
                 {CopyForm(form), element.name.c_str(), element.bits, bursts, length, src_gap,
                  dst_gap, is_pad, left, right, pad_bits});
}

// This is the commonest call of all. It returns false, having done nothing, unless it is plain.
bool CopyCount(nb::handle dst, nb::handle src, int64_t count) {
  static const nb::handle local = Registered("LocalTensor"), global = Registered("GlobalTensor");
  const auto read = [](nb::handle tensor, Transfer::End& end) -> const Dtype* {
    if (tensor.type().is(local)) {
      end.local = &nb::inst_ptr<LocalTensor>(tensor)->local;
      return nb::inst_ptr<LocalTensor>(tensor)->dtype;
    }
    if (!tensor.type().is(global)) return nullptr;
    end.global = nb::inst_ptr<GlobalTensor>(tensor)->pointer();
    return nb::inst_ptr<GlobalTensor>(tensor)->dtype;
  };
  Transfer::End to{}, from{};
  const Dtype* const dtype = read(dst, to);
  if (!dtype || dtype != read(src, from) || !(to.local || from.local)) return false;
  Current().Copy(to, from, {CopyForm::kCount, dtype->name.c_str(), dtype->bits, 1, count});
  return true;
}

void MoveInLoops(std::string_view name, nb::handle dst, nb::handle src, int64_t element_bytes,
                 int64_t length, const std::vector<std::tuple<int64_t, int64_t, int64_t>>& loops,
                 int64_t alignment) {
  BoundCore& core = Current();
  Transfer transfer{core.grid.origins.Name(name), EndOf(dst), EndOf(src), element_bytes, length};
  transfer.alignment = alignment;
  core.InRange("The number of loops", loops.size(), 0, Transfer::kMaxLoops);
  for (const auto& [count, dst_step, src_step] : loops) {
    transfer.loops[transfer.depth++] = {count, dst_step, src_step};
  }
  core.Move(transfer);
}

Pointer ElementOf(const GlobalTensor& tensor, int64_t index) {
  if (!tensor.dtype) Current().Fail("null_tensor", {});
  return {tensor.pointer().array, tensor.offset + index * tensor.dtype->size};
}

template <class Tensor>
void BindShapeInfo(nb::class_<Tensor>& tensor) {
  tensor.def_prop_rw(
      "_shape_info",
      [](const Tensor& self) { return self.shape_info.is_valid() ? self.shape_info : nb::none(); },
      [](Tensor& self, nb::object info) { self.shape_info = std::move(info); });
}

}  // namespace

const Dtype& DtypeOf(nb::handle given) {
  static auto& known = *new std::deque<Dtype>;
  for (const Dtype& dtype : known) {
    if (dtype.object.is(given)) return dtype;
  }
  nb::object object = Registered("DataType")(given);
  if (!object.is(given)) return DtypeOf(object);
  const auto size = nb::cast<int64_t>(object.attr("size"));
  const auto bits = nb::cast<int64_t>(nb::getattr(object, "bits", nb::int_(8 * size)));
  auto* const values =
      reinterpret_cast<PyArray_Descr*>(nb::object(object.attr("numpy")).release().ptr());
  const int marks = size == 1   ? NPY_UINT8
                    : size == 2 ? NPY_UINT16
                    : size == 4 ? NPY_UINT32
                                : NPY_UINT64;
  const nb::str name(object.attr("name"));
  return known.emplace_back(Dtype{object.release(), values, PyArray_DescrFromType(marks),
                                  name.c_str(), bits, size, values->kind});
}

nb::object NumpyScalar(const Dtype& dtype, const void* bits) {
  // A type from outside NumPy reads its scalars through an array.
  const nb::object array = nb::steal(
      PyArray_NewFromDescr(&PyArray_Type, reinterpret_cast<PyArray_Descr*>(Py_NewRef(dtype.values)),
                           0, nullptr, nullptr, const_cast<void*>(bits), 0, nullptr));
  if (!array.is_valid()) throw nb::python_error();
  return nb::steal(PyArray_Scalar(const_cast<void*>(bits), dtype.values, array.ptr()));
}

nb::object Wrap(LocalTensor tensor) {
  static const nb::handle type = Registered("LocalTensor");
  return WrapAs(type, std::move(tensor));
}

nb::object Wrap(GlobalTensor tensor) {
  static const nb::handle type = Registered("GlobalTensor");
  return WrapAs(type, std::move(tensor));
}

void BindTensors(nb::module_& module) {
  nb::class_<LocalTensor> local(module, "LocalTensor");
  local
      .def("__init__",
           [](LocalTensor* self, int64_t buffer, int64_t address, int64_t bytes, nb::handle dtype,
              int position) {
             new (self) LocalTensor{{buffer, address, bytes}, &DtypeOf(dtype), position};
           })
      .def_prop_ro("address", [](const LocalTensor& self) { return self.local.address; })
      .def_prop_ro("dtype", [](const LocalTensor& self) { return self.dtype->object; })
      .def_prop_ro("_buffer", [](const LocalTensor& self) { return self.local.buffer; })
      .def_ro("_position", &LocalTensor::position)
      .def_prop_rw(
          "_bytes", [](const LocalTensor& self) { return self.local.bytes; },
          [](LocalTensor& self, int64_t bytes) { self.local.bytes = bytes; })
      .def("_become", [](LocalTensor& self, const LocalTensor& other) { self = other; })
      .def("_from",
           [](LocalTensor self, int64_t start) {
             const int64_t skipped = start * self.dtype->bits / 8;
             self.local.address += skipped;
             self.local.bytes = std::max<int64_t>(self.local.bytes - skipped, 0);
             return Wrap(std::move(self));
           })
      .def("_as",
           [](LocalTensor self, nb::handle dtype) {
             self.dtype = &DtypeOf(dtype);
             return Wrap(std::move(self));
           })
      .def("_check",
           [](const LocalTensor& self, int64_t bytes, std::string_view user) {
             BoundCore& core = Current();
             const int64_t start = self.local.address;
             core.CheckLocal(self.local, start, start + bytes, core.grid.origins.Name(user));
           })
      .def("_load",
           [](const LocalTensor& self, int64_t index) {
             uint64_t bits = 0;
             Current().LoadLocal(self.local, index, self.dtype->size, &bits);
             return Loaded(*self.dtype, bits);
           })
      .def(
          "_store",
          [](const LocalTensor& self, int64_t index, nb::handle value) {
            const uint64_t bits = BitsOf(*self.dtype, value);
            Current().StoreLocal(self.local, index, self.dtype->size, &bits);
          },
          nb::arg(), nb::arg().none());
  BindShapeInfo(local);

  nb::class_<GlobalTensor> global(module, "GlobalTensor");
  global.def(nb::init<>())
      .def_prop_ro("_array",
                   [](const GlobalTensor& self) { return self.dtype ? self.array : nb::none(); })
      .def_prop_ro("_dtype",
                   [](const GlobalTensor& self) {
                     return self.dtype ? self.dtype->object : nb::handle(Py_None);
                   })
      .def_ro("_offset", &GlobalTensor::offset)
      .def_rw("_size", &GlobalTensor::size)
      .def("_point_at",
           [](GlobalTensor& self, nb::handle_t<Array> array, int64_t offset, nb::handle dtype) {
             self = {nb::borrow(array), offset, 0, &DtypeOf(dtype)};
           })
      .def("_point_nowhere", [](GlobalTensor& self) { self = {}; })
      .def("_from",
           [](GlobalTensor self, int64_t start) {
             if (!self.dtype) Current().Fail("null_tensor", {});
             self.offset += start * self.dtype->bits / 8;
             self.size = std::max<int64_t>(self.size - start, 0);
             return Wrap(std::move(self));
           })
      .def("_load",
           [](const GlobalTensor& self, int64_t index, bool cached) {
             BoundCore& core = Current();
             const Pointer element = ElementOf(self, index);
             uint64_t bits = 0;
             core.LoadGlobal(element, self.dtype->size, &bits, cached,
                             cached ? NameId::kGetValue : NameId::kReadPastCache);
             return Loaded(*self.dtype, bits);
           })
      .def(
          "_store",
          [](const GlobalTensor& self, int64_t index, nb::handle value, bool cached) {
            const Pointer element = ElementOf(self, index);
            const uint64_t bits = BitsOf(*self.dtype, value);
            Current().StoreGlobal(element, self.dtype->size, &bits, cached,
                                  cached ? NameId::kSetValue : NameId::kWritePastCache);
          },
          nb::arg(), nb::arg().none(), nb::arg())
      .def("_begin_atomic",
           [](const GlobalTensor& self, int use, std::string_view name) {
             BoundCore& core = Current();
             const Pointer element = ElementOf(self, 0);
             return core.BeginAtomic(element, self.dtype->size, Use(use),
                                     core.grid.origins.Name(name));
           })
      .def("_check", [](const GlobalTensor& self, int64_t bytes, std::string_view user) {
        BoundCore& core = Current();
        const Pointer pointer = ElementOf(self, 0);
        const int64_t start = pointer.array->start + pointer.offset;
        core.CheckGlobal(pointer, start, start + bytes, core.grid.origins.Name(user), true);
      });
  BindShapeInfo(global);

  module.def("local_tensor",
             [](int64_t buffer, int64_t address, int64_t bytes, nb::handle dtype, int position) {
               return Wrap(LocalTensor{{buffer, address, bytes}, &DtypeOf(dtype), position});
             });
  module.def("bits_of", [](nb::handle value, nb::handle dtype) {
    const Dtype& element = DtypeOf(dtype);
    return BitsOf(element, value) & ~uint64_t{0} >> (64 - 8 * element.size);
  });
  module.def(
      "alloc_tensor",
      [](int64_t queue, nb::handle dtype, int position) {
        const Dtype& element = DtypeOf(dtype);
        return Wrap(LocalTensor{Current().AllocTensor(queue), &element, position});
      },
      nb::arg(), nb::arg().none(), nb::arg());
  module.def("enque", [](int64_t queue, const LocalTensor& tensor, Event event) {
    Current().Enque(queue, tensor.local, event);
  });
  module.def(
      "deque",
      [](int64_t queue, nb::handle dtype, int position, Event event, int64_t wanted) {
        const Dtype& element = DtypeOf(dtype);
        return Wrap(LocalTensor{Current().Deque(queue, wanted, event), &element, position});
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  module.def("free_tensor", [](int64_t queue, const LocalTensor& tensor) {
    Current().FreeTensor(queue, tensor.local);
  });
  module.def("copy_count", CopyCount, nb::arg().none(), nb::arg().none(), nb::arg());
  module.def("copy", Copy);
  module.def("move", MoveInLoops);
  module.def("flush_line",
             [](const GlobalTensor& tensor) { Current().Flush(ElementOf(tensor, 0)); });
  module.def("flush_all", [] { Current().Flush({}); });
}

}  // namespace ascot::machine
