#include "native/plain.h"

#include <cmath>

#include "native/calls.h"
#include "native/numpy.h"

namespace ascot {
namespace {

PyArrayObject* array_of(nb::handle array) { return reinterpret_cast<PyArrayObject*>(array.ptr()); }

int type_of(nb::handle array) { return PyArray_TYPE(array_of(array)); }

bool is_integer(int type) { return type == NPY_BOOL || PyTypeNum_ISINTEGER(type); }

bool is_float(int type) {
  return type == NPY_FLOAT32 || type == NPY_FLOAT16 || type == bfloat16_type || type == NPY_FLOAT64;
}

nb::object new_array(int rank, const npy_intp* shape, int type) {
  PyObject* array = PyArray_SimpleNew(rank, shape, type);
  if (!array) throw nb::python_error();
  return nb::steal(array);
}

// Reads one call's arguments as NumPy arrays. A null object means that one is not plain.
class PlainCall {
 public:
  explicit PlainCall(nb::handle find_torch) : find_torch_(find_torch) {}

  nb::object values(nb::handle argument) {
    nb::object array = view(argument);
    const bool plain = array && PyArray_IS_C_CONTIGUOUS(array_of(array)) &&
                       PyArray_ISNOTSWAPPED(array_of(array)) &&
                       (is_float(type_of(array)) || is_integer(type_of(array)));
    return plain ? array : nb::object();
  }

  nb::object mask(nb::handle argument, nb::handle values) {
    nb::object array = view(argument, true);
    if (!array || !is_integer(type_of(array))) return {};
    PyArrayObject *mask = array_of(array), *whole = array_of(values);
    const int missing = PyArray_NDIM(whole) - PyArray_NDIM(mask);
    if (missing < 0) return {};
    for (int axis = 0; axis < PyArray_NDIM(mask); ++axis) {
      const npy_intp size = PyArray_DIM(mask, axis);
      if (size != 1 && size != PyArray_DIM(whole, axis + missing)) return {};
    }
    return array;
  }

  // Finds where the result goes, and calls kernel(target), which says whether it wrote there.
  // `values` views `x`, and `others` are the arrays that the result must not overlap.
  template <class Kernel>
  nb::object fill(nb::handle x, nb::handle values, std::initializer_list<nb::handle> others,
                  nb::handle out, Kernel kernel) {
    static const nb::handle EMPTY_LIKE = intern("empty_like"), INFERENCE = intern("is_inference"),
                            AUTOGRAD = intern("autograd"), GRAPH = intern("graph"),
                            INCREMENT_VERSION = intern("increment_version");
    PyArrayObject* like = array_of(values);
    if (out.is_none() && x.is(values)) {
      nb::object result = new_array(PyArray_NDIM(like), PyArray_DIMS(like), type_of(values));
      return kernel(result) ? result : nb::none();
    }
    if (out.is_none()) {
      nb::object result = torch_.attr(EMPTY_LIKE)(x), target = this->values(result);
      if (target) advise_huge_pages(target);
      return target && kernel(target) ? result : nb::none();
    }

    const nb::object target = out.is(x) ? nb::borrow(values) : this->values(out);
    if (!target || !PyArray_ISWRITEABLE(array_of(target)) || type_of(target) != type_of(values) ||
        !PyArray_SAMESHAPE(array_of(target), like) || clobbers(target, values, true)) {
      return nb::none();
    }
    for (const nb::handle other : others) {
      if (clobbers(target, other, false)) return nb::none();
    }
    const bool is_tensor = !out.is(target);
    const bool is_inference = is_tensor && nb::cast<bool>(out.attr(INFERENCE)());
    if (is_inference && !nb::cast<bool>(torch_.attr("is_inference_mode_enabled")())) {
      return nb::none();
    }
    if (!kernel(target)) return nb::none();
    // Autograd must learn of the write, in case it saved the old values.
    if (is_tensor && !is_inference) torch_.attr(AUTOGRAD).attr(GRAPH).attr(INCREMENT_VERSION)(out);
    return nb::borrow(out);
  }

 private:
  nb::object view(nb::handle argument, bool is_mask = false) {
    if (PyArray_CheckExact(argument.ptr())) return nb::borrow(argument);
    static const nb::handle TENSOR = intern("Tensor");
    if (!torch_) torch_ = find_torch_();
    if (torch_.is_none() || !argument.type().is(torch_.attr(TENSOR))) return {};
    try {
      return view_tensor(argument, is_mask);
    } catch (const nb::builtin_exception&) {
      return {};
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      return {};
    }
  }

  static nb::object view_tensor(nb::handle tensor, bool is_mask) {
    static const nb::handle REQUIRES_GRAD = intern("requires_grad"), IS_NEG = intern("is_neg");
    dlpack::Tensor described;
    if (!describe_tensor(tensor, described) || described.device != dlpack::CPU) return {};
    nb::object array = view_dlpack(described, true);
    const int64_t span = span_of(array);
    // Each question costs a call. An integer has no gradient, and negation keeps a mask's zeros.
    if (!is_integer(type_of(array)) && nb::cast<bool>(tensor.attr(REQUIRES_GRAD))) return {};
    if (span && !is_mask && nb::cast<bool>(tensor.attr(IS_NEG)())) return {};
    return fits_storage(tensor, span, described.bits / 8) ? array : nb::object();
  }

  nb::handle find_torch_;
  nb::object torch_;
};

bool is_number(nb::handle value) {
  return PyFloat_CheckExact(value.ptr()) || PyLong_CheckExact(value.ptr());
}

// A Python float or int as a 0-d array, if it is well inside the range of the dtype of `values`.
nb::object plain_scalar(nb::handle number, nb::handle values) {
  const int type = type_of(values), bits = 8 * PyArray_ITEMSIZE(array_of(values));
  nb::object item = nb::borrow(number);
  if (PyLong_CheckExact(number.ptr())) {
    int64_t whole;
    if (!nb::try_cast(number, whole)) return {};
    const int magnitude_bits = type == NPY_BOOL ? 1 : PyTypeNum_ISSIGNED(type) ? bits - 1 : bits;
    if (is_float(type)) {
      item = nb::float_(double(whole));
    } else if (whole < 0 ? !PyTypeNum_ISSIGNED(type) || ~whole >> magnitude_bits
                         : magnitude_bits < 64 && whole >> magnitude_bits) {
      return {};
    }
  } else if (!is_float(type)) {
    return {};
  }
  if (is_float(type) && type != NPY_FLOAT64) {
    const double magnitude = std::fabs(PyFloat_AS_DOUBLE(item.ptr()));
    const double largest = type == NPY_FLOAT16     ? 0x1.FFCp15
                           : type == bfloat16_type ? 0x1.FEp127
                                                   : 0x1.FFFFFEp127;
    if (std::isfinite(magnitude) && magnitude > largest) return {};
  }
  nb::object scalar = new_array(0, nullptr, type);
  PyArrayObject* cell = array_of(scalar);
  if (PyArray_Pack(PyArray_DESCR(cell), PyArray_DATA(cell), item.ptr()) < 0) {
    throw nb::python_error();
  }
  return scalar;
}

bool read_unsigned(nb::handle number, uint64_t& value) {
  return PyLong_CheckExact(number.ptr()) && nb::try_cast(number, value);
}

}  // namespace

nb::object plain_scatter(nb::handle x, nb::handle mask, nb::handle updates, nb::handle out,
                         nb::handle find_torch) {
  PlainCall call(find_torch);
  nb::object values, flags, source;
  if (!(values = call.values(x)) || !(flags = call.mask(mask, values)) ||
      !(source = call.values(updates)) || type_of(source) != type_of(values)) {
    return nb::none();
  }
  return call.fill(x, values, {flags, source}, out, [&](nb::handle target) {
    const int64_t available = PyArray_SIZE(array_of(source));
    const nb::object outcome = masked_scatter(values, flags, source, target, 0, available);
    return !outcome.is_none() && nb::cast<int64_t>(outcome) == ACCEPTED;
  });
}

nb::object plain_select(nb::handle src0, nb::handle src1, nb::handle mask, nb::handle out,
                        nb::handle find_torch) {
  const bool scalar_is_second = is_number(src1);
  if (scalar_is_second == is_number(src0)) return nb::none();
  const nb::handle x = scalar_is_second ? src0 : src1;
  PlainCall call(find_torch);
  nb::object values, flags, scalar;
  if (!(values = call.values(x)) || !(flags = call.mask(mask, values)) ||
      !(scalar = plain_scalar(scalar_is_second ? src1 : src0, values))) {
    return nb::none();
  }
  return call.fill(x, values, {flags}, out, [&](nb::handle target) {
    return select(values, flags, scalar, scalar_is_second, target);
  });
}

nb::object plain_sign(nb::handle x, nb::handle out, nb::handle find_torch) {
  PlainCall call(find_torch);
  const nb::object values = call.values(x);
  if (!values) return nb::none();
  return call.fill(x, values, {}, out, [&](nb::handle target) { return sign(values, target); });
}

nb::object plain_uniform(nb::handle shape, nb::handle seed, nb::handle offset) {
  // Far below every limit that has an error of its own.
  constexpr uint64_t LARGEST = uint64_t{1} << 31;
  uint64_t key, counter, elements = 1;
  if (!read_unsigned(seed, key) || !read_unsigned(offset, counter)) return nb::none();
  const bool is_tuple = PyTuple_CheckExact(shape.ptr());
  const Py_ssize_t rank = is_tuple ? PyTuple_GET_SIZE(shape.ptr()) : 1;
  if (rank > MAX_RANK) return nb::none();
  npy_intp sizes[MAX_RANK];
  for (int axis = 0; axis < rank; ++axis) {
    uint64_t size;
    if (!read_unsigned(is_tuple ? PyTuple_GET_ITEM(shape.ptr(), axis) : shape, size) || size == 0 ||
        size > LARGEST || (elements *= size) > LARGEST) {
      return nb::none();
    }
    sizes[axis] = size;
  }
  nb::object result = new_array(rank, sizes, NPY_FLOAT32);
  return uniform(key, counter, 0, 0, nb::none(), result) ? result : nb::none();
}

}  // namespace ascot
