// Linked with a folder's host code: keeps what that registers, and runs it for host.py.
// Every answer is JSON.
#include <setjmp.h>

#include <cmath>
#include <exception>
#include <list>

#include "op_common/log/log.h"
#include "register/op_def.h"
#include "register/tilingdata_base.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

using std::string;

string Json(const string& text) {
  string quoted;
  for (unsigned char c : text) {
    char escaped[8];
    snprintf(escaped, sizeof escaped, c < ' ' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
    quoted += escaped;
  }
  return '"' + quoted + '"';
}

string Json(const char* text) { return Json(string(text ? text : "")); }
string Json(bool flag) { return flag ? "true" : "false"; }

string Json(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  char text[32];
  snprintf(text, sizeof text, "%.17e", number);
  return text;
}

string Json(float number) { return Json(double{number}); }

template <class Integer>
auto Json(Integer number) -> decltype(std::to_string(+number)) {
  return std::to_string(+number);
}

// Adds one more item to the JSON text of a list or an object.
void Insert(string& container, const string& item) {
  container.insert(container.size() - 1, (container.size() > 2 ? "," : "") + item);
}

template <class T>
string Json(const std::vector<T>& items) {
  string list = "[]";
  for (const T& item : items) Insert(list, Json(item));
  return list;
}

struct Object {
  Object& Raw(const string& key, const string& json) {
    Insert(text, Json(key) + ":" + json);
    return *this;
  }
  template <class T>
  Object& operator()(const string& key, const T& value) {
    return Raw(key, Json(value));
  }

  string text = "{}";
};

struct Definition {
  const char *type, *file;
  ops::OpDef* (*make)();
};

std::vector<Definition>& Definitions() {
  static std::vector<Definition> definitions;
  return definitions;
}

string Layout(const optiling::TilingDef& data) {
  string fields = "[]";
  for (const auto& field : data.Fields()) {
    Object one;
    one("name", field.name)("type", field.type)("count", field.count)("offset", field.offset);
    if (field.is_struct) one.Raw("struct", Layout(data.NestedTiling(field)));
    Insert(fields, one.text);
  }
  return Object()("name", data.GetTilingClassName())("file", data.DefiningFile())(
             "size", data.GetDataSize())
      .Raw("fields", fields)
      .text;
}

Object answer;
jmp_buf after_fault;

// Runs the folder's code. If that faults, the answer says how and where.
template <class Function>
const char* Answer(Function function) {
  answer = {};
  ascot::logged_errors.clear();
  if (!_setjmp(after_fault)) {
    try {
      function();
    } catch (const std::exception& error) {
      answer("fault", string("This throws an exception: ") + error.what() + ".");
    } catch (...) {
      answer("fault", "This throws an exception.");
    }
  }
  return answer("errors", ascot::logged_errors).text.c_str();
}

// What -fsanitize passes to a handler starts with this.
struct Location {
  const char* file;
  uint32_t line;
};

[[noreturn]] void Fault(const Location* location, const char* message) {
  answer("fault", message)("file", location->file)("line", location->line);
  _longjmp(after_fault, 1);
}

// host.py fills these two.
struct TensorRecord {
  int64_t is_output, ir_index, dtype, format, rank;
  const int64_t* sizes;
  void* data;
};

struct CallRecord {
  const char* type;
  int64_t ir_inputs, ir_outputs, tensor_count;
  const TensorRecord* tensors;
  int64_t attribute_count;
  const void* const* attributes;
};

gert::ComputeNodeInfo Node(const CallRecord& call) {
  gert::ComputeNodeInfo node;
  node.type = call.type;
  node.attributes.values.assign(call.attributes, call.attributes + call.attribute_count);
  node.inputs.declared.resize(call.ir_inputs);
  node.outputs.declared.resize(call.ir_outputs);
  for (int64_t i = 0; i < call.tensor_count; ++i) {
    const TensorRecord& record = call.tensors[i];
    gert::StorageShape shape;
    for (int64_t axis = 0; axis < record.rank; ++axis)
      shape.MutableShape().AppendDim(record.sizes[axis]);
    shape.MutableStorageShape() = shape.GetShape();
    const auto format = static_cast<ge::Format>(record.format);
    ascot::CallTensors& side = record.is_output ? node.outputs : node.inputs;
    side.tensors.push_back(
        {shape, {format, format}, static_cast<ge::DataType>(record.dtype), record.data});
    ++side.declared[record.ir_index].count;
    for (size_t later = record.ir_index + 1; later < side.declared.size(); ++later)
      ++side.declared[later].start;
  }
  return node;
}

}  // namespace

namespace ascot {

Implementation& Implementation::Of(const char* type) {
  static std::map<string, Implementation> implementations;
  return implementations[type];
}

bool AddDefinition(const char* type, const char* file, ops::OpDef* (*make)()) {
  Definitions().push_back({type, file, make});
  return true;
}

struct Notes::Contents {
  struct Named {
    string kind, name;
    Notes notes;
  };

  Object values;
  std::list<Named> parts;
};

Notes::Notes() : contents_(new Contents) {}
Notes::Notes(const Notes& other) : contents_(new Contents(*other.contents_)) {}
Notes::~Notes() { delete contents_; }

Notes& Notes::operator=(const Notes& other) {
  *contents_ = *other.contents_;
  return *this;
}

#define NOTE(Type) \
  void Notes::Note(const char* key, Type value) { contents_->values(key, value); }
NOTE(const char*)
NOTE(int64_t)
NOTE(double)
NOTE(bool)
NOTE(const std::vector<ge::DataType>&)
NOTE(const std::vector<ge::Format>&)
NOTE(const std::vector<bool>&)
NOTE(const std::vector<float>&)
NOTE(const std::vector<int64_t>&)
NOTE(const std::vector<std::vector<int64_t>>&)

Notes& Notes::Find(const char* kind, const char* name) {
  for (auto& part : contents_->parts) {
    if (part.kind == kind && part.name == name) return part.notes;
  }
  contents_->parts.push_back({kind, name, {}});
  return contents_->parts.back().notes;
}

string Notes::Json() const {
  std::map<string, Object> kinds;
  for (const auto& part : contents_->parts) kinds[part.kind].Raw(part.name, part.notes.Json());
  Object all = contents_->values;
  for (const auto& [kind, parts] : kinds) all.Raw(kind, parts.text);
  return all.text;
}

}  // namespace ascot

extern "C" {
void __ubsan_handle_divrem_overflow(Location* at, void*, void*) {
  Fault(at, "This divides an integer by zero.");
}
void __ubsan_handle_type_mismatch_v1(Location* at, void*) {
  Fault(at, "This uses a null pointer.");
}
void __ubsan_handle_out_of_bounds(Location* at, void*) {
  Fault(at, "This index is outside its C array.");
}
void __ubsan_handle_missing_return(Location* at) {
  Fault(at, "This function ends without returning its value.");
}
}

EXPORT const char* ascot_describe() {
  return Answer([] {
    Object definitions, layouts;
    for (const Definition& each : Definitions()) {
      ops::OpDef* definition = each.make();
      const auto& registered = ascot::Implementation::Of(each.type);
      Object one;
      one("file", each.file)("infers_shape", registered.infer_shape != nullptr)(
          "tiles", registered.tiling != nullptr);
      one("value_dependent", registered.value_dependent)("shape_from_data",
                                                         registered.shape_from_data);
      one.Raw("notes", definition->Json()).Raw("core", definition->AICore().Json());
      definitions.Raw(each.type, one.text);
    }
    for (auto* each = ascot::TilingClass::last; each; each = each->previous) {
      layouts.Raw(each->user, Layout(*each->make()));
    }
    answer.Raw("definitions", definitions.text).Raw("layouts", layouts.text);
  });
}

EXPORT const char* ascot_infer_dtypes(const CallRecord* call) {
  return Answer([&] {
    const gert::ComputeNodeInfo node = Node(*call);
    gert::InferDataTypeContext context(node);
    const auto infer = ascot::Implementation::Of(call->type).infer_dtype;
    answer("status", infer ? infer(&context) : ge::GRAPH_SUCCESS);
    std::vector<ge::DataType> dtypes;
    for (const gert::Tensor& output : node.outputs.tensors) dtypes.push_back(output.GetDataType());
    answer("dtypes", dtypes);
  });
}

EXPORT const char* ascot_infer_shapes(const CallRecord* call) {
  return Answer([&] {
    const gert::ComputeNodeInfo node = Node(*call);
    gert::InferShapeContext context(node);
    answer("status", ascot::Implementation::Of(call->type).infer_shape(&context));
    std::vector<std::vector<int64_t>> shapes;
    for (const gert::Tensor& output : node.outputs.tensors) {
      const gert::Shape& shape = output.GetOriginShape();
      shapes.emplace_back(&shape[0], &shape[0] + std::min(shape.GetDimNum(), shape.kMaxDimNum));
    }
    answer("shapes", shapes);
  });
}

EXPORT const char* ascot_tile(const CallRecord* call, fe::PlatFormInfos* platform, void* data,
                              int64_t capacity) {
  return Answer([&] {
    const gert::ComputeNodeInfo node = Node(*call);
    const auto& registered = ascot::Implementation::Of(call->type);
    std::unique_ptr<void, void (*)(void*)> compile_info(
        registered.parse ? registered.make_compile_info() : nullptr, registered.drop_compile_info);
    gert::TilingParseContext parsing(node, platform, compile_info.get());
    gert::TilingContext context(node, platform, compile_info.get(), {data, size_t(capacity)});
    const ge::graphStatus status =
        registered.parse ? registered.parse(&parsing) : ge::GRAPH_SUCCESS;
    answer("status", status ? status : registered.tiling(&context));
    const size_t count = context.GetWorkspaceNum(), *sizes = context.GetWorkspaceSizes(count);
    answer("blocks", context.GetBlockDim())("key", context.GetTilingKey());
    answer("workspaces", std::vector<size_t>(sizes, sizes + count));
    answer("size", context.GetRawTilingData()->GetDataSize())("data_type", context.data_type);
  });
}
