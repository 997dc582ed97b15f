#include "native/arrays.h"

#include <sys/mman.h>

#define ASCOT_IMPORTS_NUMPY
#include "native/numpy.h"
#include "native/operands.h"

namespace ascot {

int bfloat16_type = NPY_NOTYPE;

namespace {

PyArrayObject* as_array(nb::handle object) {
  if (!PyArray_Check(object.ptr())) throw nb::type_error("expected a NumPy array");
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

// Describes `data` over the shape of `like`; stride_of(axis) gives its strides.
template <class StrideOf>
void describe_like(PyArrayObject* like, void* data, int itemsize, StrideOf stride_of,
                   Operand& operand) {
  if (itemsize != 1 && itemsize != 2 && itemsize != 4 && itemsize != 8) {
    throw nb::type_error("expected elements of 1, 2, 4 or 8 bytes");
  }
  int64_t shape[MAX_RANK], strides[MAX_RANK];
  for (int axis = 0; axis < PyArray_NDIM(like); ++axis) {
    shape[axis] = PyArray_DIM(like, axis);
    strides[axis] = stride_of(axis);
  }
  describe(operand, data, itemsize, PyArray_NDIM(like), shape, strides);
}

struct Extent {
  char *begin, *end;
};

Extent extent_of(PyArrayObject* array) {
  Extent extent = {PyArray_BYTES(array), PyArray_BYTES(array) + PyArray_ITEMSIZE(array)};
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) == 0) return {nullptr, nullptr};
    const npy_intp reach = (PyArray_DIM(array, axis) - 1) * PyArray_STRIDE(array, axis);
    (reach < 0 ? extent.begin : extent.end) += reach;
  }
  return extent;
}

bool same_elements(PyArrayObject* a, PyArrayObject* b) {
  if (PyArray_DATA(a) != PyArray_DATA(b) || !PyArray_SAMESHAPE(a, b)) return false;
  for (int axis = 0; axis < PyArray_NDIM(a); ++axis) {
    if (PyArray_DIM(a, axis) > 1 && PyArray_STRIDE(a, axis) != PyArray_STRIDE(b, axis)) {
      return false;
    }
  }
  return true;
}

int numpy_type(const dlpack::Tensor& tensor) {
  using namespace dlpack;
  const struct {
    Code code;
    int bits, type;
  } types[] = {
      {FLOAT, 32, NPY_FLOAT32}, {BOOL, 8, NPY_BOOL},          {BFLOAT, 16, bfloat16_type},
      {FLOAT, 16, NPY_FLOAT16}, {FLOAT, 64, NPY_FLOAT64},     {INT, 8, NPY_INT8},
      {INT, 16, NPY_INT16},     {INT, 32, NPY_INT32},         {INT, 64, NPY_INT64},
      {UINT, 8, NPY_UINT8},     {UINT, 16, NPY_UINT16},       {UINT, 32, NPY_UINT32},
      {UINT, 64, NPY_UINT64},   {COMPLEX, 64, NPY_COMPLEX64}, {COMPLEX, 128, NPY_COMPLEX128}};
  for (const auto& row : types) {
    if (tensor.code == row.code && tensor.bits == row.bits && tensor.lanes == 1) return row.type;
  }
  throw nb::type_error("its dtype is not supported");
}

const dlpack::Exchange* find_exchange(nb::handle type) {
  constexpr const char* NAME = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), NAME)) return nullptr;
  const auto* found = static_cast<dlpack::Exchange*>(PyCapsule_GetPointer(capsule.ptr(), NAME));
  return found->major == 1 && found->describe ? found : nullptr;
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  const nb::object bfloat16 = nb::module_::import_("ml_dtypes").attr("bfloat16");
  bfloat16_type = nb::cast<int>(nb::module_::import_("numpy").attr("dtype")(bfloat16).attr("num"));
}

void require_output(nb::handle out, nb::handle like) {
  PyArrayObject *array = as_array(out), *model = as_array(like);
  if (!PyArray_ISWRITEABLE(array) || !PyArray_SAMESHAPE(array, model) ||
      PyArray_ITEMSIZE(array) != PyArray_ITEMSIZE(model)) {
    throw nb::value_error("expected a writable output of the input's shape and dtype");
  }
}

bool read_values(nb::handle object, Operand& operand) {
  constexpr int64_t SHORTEST_ROW = 16;
  PyArrayObject* array = as_array(object);
  const auto stride_of = [&](int axis) { return PyArray_STRIDE(array, axis); };
  describe_like(array, PyArray_DATA(array), PyArray_ITEMSIZE(array), stride_of, operand);
  if (operand.size == 0) return true;
  return PyArray_ISNOTSWAPPED(array) && operand.strides[0] == operand.itemsize &&
         (operand.rank == 1 || operand.shape[0] >= SHORTEST_ROW);
}

void read_mask(nb::handle object, nb::handle like, Operand& operand) {
  PyArrayObject *mask = as_array(object), *model = as_array(like);
  const int missing = PyArray_NDIM(model) - PyArray_NDIM(mask);
  const auto stride_of = [&](int axis) -> int64_t {
    if (axis < missing || PyArray_DIM(mask, axis - missing) == 1) return 0;
    if (PyArray_DIM(mask, axis - missing) < PyArray_DIM(model, axis)) {
      throw nb::value_error("expected a mask that covers the input");
    }
    return PyArray_STRIDE(mask, axis - missing);
  };
  if (missing < 0) throw nb::value_error("expected a mask of no more dimensions than the input");
  describe_like(model, PyArray_DATA(mask), PyArray_ITEMSIZE(mask), stride_of, operand);
}

void read_positions(nb::handle out, nb::handle strides, Operand& operand) {
  if (strides.is_none()) {
    const int64_t size = PyArray_SIZE(as_array(out)), step = 1;
    return describe(operand, nullptr, 1, 1, &size, &step);
  }
  const auto stride_of = [&](int axis) { return nb::cast<int64_t>(strides[axis]); };
  describe_like(as_array(out), nullptr, 1, stride_of, operand);
  make_runs_contiguous(operand);
}

char* read_packed(nb::handle object, int itemsize, int64_t& size) {
  PyArrayObject* array = as_array(object);
  if (PyArray_ITEMSIZE(array) != itemsize) throw nb::type_error("expected the input's dtype");
  size = PyArray_SIZE(array);
  const bool packed = PyArray_IS_C_CONTIGUOUS(array) && PyArray_ISNOTSWAPPED(array);
  return packed ? PyArray_BYTES(array) : nullptr;
}

Number read_number(nb::handle array) {
  const int type = PyArray_TYPE(as_array(array));
  if (type == NPY_FLOAT32) return Number::Float32;
  if (type == NPY_FLOAT16) return Number::Float16;
  if (type == NPY_FLOAT64) return Number::Float64;
  if (type == bfloat16_type) return Number::BFloat16;
  return PyTypeNum_ISSIGNED(type) ? Number::Signed : Number::Unsigned;
}

bool describe_tensor(nb::handle tensor, dlpack::Tensor& described) {
  static const dlpack::Exchange* const exchange = find_exchange(tensor.type());
  if (exchange && exchange->describe(tensor.ptr(), &described) == 0) return true;
  PyErr_Clear();
  return false;
}

nb::object view_dlpack(const dlpack::Tensor& tensor, bool writable) {
  if (tensor.device != dlpack::CPU && tensor.device != dlpack::CUDA_HOST) {
    throw nb::type_error("it is not in CPU memory");
  }
  if (tensor.rank > NPY_MAXDIMS) throw nb::type_error("it has more than 64 dimensions");

  npy_intp shape[NPY_MAXDIMS], strides[NPY_MAXDIMS];
  bool empty = false;
  for (int axis = 0; axis < tensor.rank; ++axis) {
    shape[axis] = tensor.shape[axis];
    strides[axis] = tensor.strides ? tensor.strides[axis] * (tensor.bits / 8) : 0;
    empty |= shape[axis] == 0;
  }
  if (!tensor.data && !empty) throw nb::type_error("it has no data");
  // Given null, NumPy would allocate.
  alignas(16) static char nothing;
  char* data = empty ? &nothing : tensor.data + tensor.byte_offset;
  nb::object array = nb::steal(PyArray_New(&PyArray_Type, tensor.rank, shape, numpy_type(tensor),
                                           tensor.strides ? strides : nullptr, data, 0,
                                           writable ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  if (!array.is_valid()) throw nb::python_error();
  return array;
}

nb::object from_dlpack(nb::capsule capsule, bool writable) {
  const dlpack::Tensor* tensor;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor")) {
    tensor = static_cast<const dlpack::Tensor*>(capsule.data());
  } else {
    const auto* versioned = static_cast<const dlpack::VersionedTensor*>(capsule.data());
    if (!PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") || versioned->major != 1) {
      throw nb::type_error("it gave no capsule of DLPack 0 or 1");
    }
    tensor = &versioned->tensor;
    writable = !(versioned->flags & (dlpack::READ_ONLY | dlpack::COPIED));
  }
  nb::object array = view_dlpack(*tensor, writable);
  // The capsule stays unconsumed, so its own destructor releases the producer's memory.
  if (PyArray_SetBaseObject(as_array(array), capsule.release().ptr()) < 0) {
    throw nb::python_error();
  }
  return array;
}

bool fits_storage(nb::handle tensor, int64_t span, int itemsize) {
  static const nb::handle OFFSET = intern("storage_offset"), STORAGE = intern("untyped_storage"),
                          BYTES = intern("nbytes");
  if (span == 0) return true;
  const auto offset = nb::cast<int64_t>(tensor.attr(OFFSET)());
  return offset + span <= nb::cast<int64_t>(tensor.attr(STORAGE)().attr(BYTES)()) / itemsize;
}

int64_t span_of(nb::handle array) {
  const Extent extent = extent_of(as_array(array));
  return (extent.end - extent.begin) / PyArray_ITEMSIZE(as_array(array));
}

bool clobbers(nb::handle out, nb::handle input, bool in_place) {
  const Extent a = extent_of(as_array(out)), b = extent_of(as_array(input));
  return a.begin < b.end && b.begin < a.end &&
         !(in_place && same_elements(as_array(out), as_array(input)));
}

uint64_t find_clobbered(nb::handle out, nb::tuple inputs, int in_place) {
  uint64_t clobbered = 0;
  for (int index = 0; index < int(inputs.size()); ++index) {
    const nb::handle input = inputs[index];
    if (PyArray_Check(input.ptr()) && clobbers(out, input, index == in_place)) {
      clobbered |= uint64_t{1} << index;
    }
  }
  return clobbered;
}

void advise_huge_pages([[maybe_unused]] nb::handle array) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t HUGE_PAGE_BYTES = 2 << 20;
  const Extent extent = extent_of(as_array(array));
  const uintptr_t begin = (uintptr_t(extent.begin) + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
  const uintptr_t end = uintptr_t(extent.end) & -HUGE_PAGE_BYTES;
  // Only advice: a kernel without huge pages refuses it, and nothing is lost.
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
#endif
}

}  // namespace ascot
