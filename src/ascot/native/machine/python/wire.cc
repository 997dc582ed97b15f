// A value is a tag, which is a letter, and then the words that the tag's reader takes.
#include "wire.h"

#include <unordered_map>

namespace ascot::machine {
namespace {

constexpr int kResults = 4;

nb::object TextAt(int64_t address) {
  const char* const text = address ? reinterpret_cast<const char*>(address) : "(null)";
  return nb::steal(PyUnicode_DecodeFSDefault(text));
}

class Reader {
 public:
  Reader(BoundCore& core, const int64_t* words) : at(words), core_(core) {}

  // Asks the bridge what a string literal names, once. Libraries are never unloaded, so the
  // address of a literal identifies it for good.
  template <char kind, class... More>
  nb::handle Named(const char* method, int64_t literal, uint64_t number, More... more) {
    static auto& known = *new std::unordered_map<uint64_t, nb::handle>;
    const uint64_t key = literal ^ number << 48;
    if (const auto found = known.find(key); found != known.end()) return found->second;
    const nb::handle named = core_.bridge.attr(method)(TextAt(literal), more()...).release();
    return known[key] = named;
  }

  nb::object Value() {
    switch (*at++) {
      case 'n':
        return nb::none();
      case 'b':
        return nb::bool_(*at++ != 0);
      case 'i':
        return nb::int_(*at++);
      case 'u':
        return nb::int_(static_cast<uint64_t>(*at++));
      case 's':
        return TextAt(*at++);
      case 'd':
        return nb::borrow(ReadDtype().object);
      case 'f': {
        const Dtype& dtype = ReadDtype();
        return NumpyScalar(dtype, at++);
      }
      case 'h':
        return core_.bridge.attr("object_of")(*at++);
      case 'l':
        return List();
      case 'r': {
        const nb::handle record = Named<'r'>("type_named", *at++, 0);
        return record(*List());
      }
      case 'e': {
        const int64_t kind = *at++, members = *at++, number = *at++;
        return nb::borrow(Named<'e'>(
            "member_named", kind, number, [=] { return TextAt(members); }, [=] { return number; }));
      }
      case 'S': {
        const nb::object sizes = Value(), original_sizes = Value(), tensor = Value();
        tensor.attr("_shape_info") = Registered("ShapeInfo")(sizes, original_sizes);
        return tensor;
      }
      case 'L':
        return ReadLocal();
      case 'G':
        return ReadGlobal();
    }
    throw std::logic_error("a compiled kernel sent an unknown tag");
  }

  const int64_t* at;

 private:
  const Dtype& ReadDtype() { return DtypeOf(Named<'d'>("dtype_named", *at++, 0)); }

  nb::list List() {
    nb::list items;
    for (int64_t count = *at++; count > 0; --count) items.append(Value());
    return items;
  }

  nb::object ReadLocal() {
    const Dtype& dtype = ReadDtype();
    const int64_t* const words = std::exchange(at, at + 4);
    if (!words[0]) core_.Fail("no_buffer", {});
    return Wrap(LocalTensor{{words[0], words[1], words[2]}, &dtype, static_cast<int>(words[3])});
  }

  nb::object ReadGlobal() {
    const Dtype& dtype = ReadDtype();
    const int64_t* const words = std::exchange(at, at + 3);
    const Pointer pointer = PointerOf(core_, {words[0], words[1]});
    if (!pointer.array) return Wrap(GlobalTensor{});
    return Wrap(GlobalTensor{nb::find(*pointer.array), pointer.offset, words[2], &dtype});
  }

  BoundCore& core_;
};

void WriteResults(BoundCore& core, nb::handle result, int64_t* results) {
  if (PyLong_Check(result.ptr())) {
    results[0] = PyLong_AsUnsignedLongLongMask(result.ptr());
  } else if (nb::isinstance<LocalTensor>(result)) {
    const LocalTensor& tensor = *nb::inst_ptr<LocalTensor>(result);
    const int64_t words[] = {tensor.local.buffer, tensor.local.address, tensor.local.bytes,
                             tensor.position};
    std::copy(words, words + kResults, results);
  } else {
    const nb::object words = core.bridge.attr("words_of")(result);
    for (size_t i = 0; i < std::min<size_t>(nb::len(words), kResults); ++i) {
      results[i] = PyLong_AsUnsignedLongLongMask(nb::object(words[i]).ptr());
    }
  }
  if (PyErr_Occurred()) throw nb::python_error();
}

}  // namespace

Array* FindOwner(const BoundCore& core, intptr_t address) {
  const auto remoteness = [address](const Array* array) {
    const int64_t gap = std::max({array->start - address, address - array->end, int64_t{0}});
    return std::make_tuple(gap, address != array->start, -array->end);
  };
  const auto nearest = std::min_element(
      core.arrays.begin(), core.arrays.end(),
      [&](const Array* a, const Array* b) { return remoteness(a) < remoteness(b); });
  if (nearest == core.arrays.end()) return nullptr;
  return std::abs(address) <= std::get<0>(remoteness(*nearest)) ? nullptr : *nearest;
}

void CallPython(BoundCore& core, const int64_t* words, int64_t count, int64_t* results) {
  const nb::gil_scoped_acquire lock;
  core.site = core.grid.origins.Site(reinterpret_cast<const char*>(words[1]), words[2]);
  Reader reader(core, words + 3);
  const nb::handle function = reader.Named<'c'>("function_named", words[0], 0);
  nb::object owned[kMaxArguments];
  PyObject* arguments[kMaxArguments + 1] = {core.self.ptr()};
  size_t given = 0;
  for (; reader.at < words + count; ++given)
    arguments[given + 1] = (owned[given] = reader.Value()).ptr();
  const nb::object result =
      nb::steal(PyObject_Vectorcall(function.ptr(), arguments, given + 1, nullptr));
  if (!result.is_valid()) throw nb::python_error();
  if (!result.is_none()) WriteResults(core, result, results);
}

}  // namespace ascot::machine
