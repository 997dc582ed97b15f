// An operator's definition. These classes only write down what they are told, as JSON, and
// cann/folder/prototype.py works out what it means.
#pragma once

#include <iostream>

#include "../graph/operator.h"
#include "op_impl_registry.h"

namespace ascot {

// The methods that were called on one part of a definition. Defined in cann/folder/driver.cc.
class Notes {
 public:
  std::string Json() const;

 protected:
  void Note(const char* key, const char* text);
  void Note(const char* key, int64_t number);
  void Note(const char* key, double number);
  void Note(const char* key, bool flag);
  void Note(const char* key, const std::vector<ge::DataType>& dtypes);
  void Note(const char* key, const std::vector<ge::Format>& formats);
  void Note(const char* key, const std::vector<bool>& flags);
  void Note(const char* key, const std::vector<float>& numbers);
  void Note(const char* key, const std::vector<int64_t>& numbers);
  void Note(const char* key, const std::vector<std::vector<int64_t>>& rows);

  // Returns the part of that kind and name, which is made at its first mention.
  template <class T>
  T& Part(const char* kind, const char* name) {
    return static_cast<T&>(Find(kind, name));
  }

  Notes();
  Notes(const Notes& other);
  Notes& operator=(const Notes& other);
  ~Notes();

 private:
  struct Contents;
  Notes& Find(const char* kind, const char* name);

  Contents* contents_;
};

}  // namespace ascot

// Defines a method that writes down its argument under its own name.
#define ASCOT_NOTED(Name, Type) \
  auto& Name(Type value) {      \
    Note(#Name, value);         \
    return *this;               \
  }
#define ASCOT_FLAG(Name) \
  auto& Name() {         \
    Note(#Name, true);   \
    return *this;        \
  }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope : uint32_t { ALL, TILING };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class CommentSection : uint32_t {
  CATEGORY,
  BRIEF,
  CONSTRAINTS,
  RESTRICTIONS,
  SEE,
  THIRDPARTYFWKCOMPAT
};
enum class ScalarType : uint32_t {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};

struct ScalarVar {
  template <class T>
  ScalarVar(ScalarType, T number) : value(number) {}
  double value;
};

struct OpParamDef : ascot::Notes {
  ASCOT_NOTED(ParamType, int64_t)
  ASCOT_NOTED(DataType, const std::vector<ge::DataType>&)
  ASCOT_NOTED(DataTypeList, const std::vector<ge::DataType>&)
  ASCOT_NOTED(Format, const std::vector<ge::Format>&)
  ASCOT_NOTED(FormatList, const std::vector<ge::Format>&)
  ASCOT_NOTED(UnknownShapeFormat, const std::vector<ge::Format>&)
  ASCOT_NOTED(DataTypeForBinQuery, const std::vector<ge::DataType>&)
  ASCOT_NOTED(FormatForBinQuery, const std::vector<ge::Format>&)
  ASCOT_NOTED(To, int64_t)
  ASCOT_NOTED(To, const char*)
  ASCOT_NOTED(InitValue, int64_t)
  ASCOT_FLAG(Scalar)
  ASCOT_FLAG(ScalarList)
  ASCOT_FLAG(OutputShapeDependOnCompute)
  ASCOT_IGNORED(AutoContiguous)
  ASCOT_IGNORED(IgnoreContiguous)
  ASCOT_IGNORED(Version)
  ASCOT_IGNORED(Comment)

  OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL) {
    Note("ValueDepend", true);
    return *this;
  }

  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
    Note("Follow", input);
    Note("FollowType", static_cast<int64_t>(what));
    return *this;
  }

  OpParamDef& InitValue(const ScalarVar& value) {
    Note("InitValue", value.value);
    return *this;
  }

  // There is one value for each column of the definition.
  OpParamDef& InitValue(const std::vector<ScalarVar>& values) {
    std::vector<float> numbers;
    for (const ScalarVar& each : values) numbers.push_back(each.value);
    Note("InitValue", numbers);
    return *this;
  }
};

// Defines the two methods that give an attribute's type, without and with a default.
#define ASCOT_ATTRIBUTE_TYPE(Name, Type) \
  OpAttrDef& Name() {                    \
    Note("type", #Name);                 \
    return *this;                        \
  }                                      \
  OpAttrDef& Name(Type value) {          \
    Note("default", value);              \
    return Name();                       \
  }

struct OpAttrDef : ascot::Notes {
  ASCOT_NOTED(AttrType, int64_t)
  ASCOT_ATTRIBUTE_TYPE(Bool, bool)
  ASCOT_ATTRIBUTE_TYPE(Int, int64_t)
  ASCOT_ATTRIBUTE_TYPE(Float, double)
  ASCOT_ATTRIBUTE_TYPE(String, const char*)
  ASCOT_ATTRIBUTE_TYPE(ListBool, const std::vector<bool>&)
  ASCOT_ATTRIBUTE_TYPE(ListInt, const std::vector<int64_t>&)
  ASCOT_ATTRIBUTE_TYPE(ListFloat, const std::vector<float>&)
  ASCOT_ATTRIBUTE_TYPE(ListListInt, const std::vector<std::vector<int64_t>>&)
  ASCOT_IGNORED(Version)
  ASCOT_IGNORED(Comment)
};

// What one chip has differently.
struct OpAICoreConfig : ascot::Notes {
  OpAICoreConfig(const char* = nullptr) {}
  OpParamDef& Input(const char* name) { return Part<OpParamDef>("inputs", name); }
  OpParamDef& Output(const char* name) { return Part<OpParamDef>("outputs", name); }

  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    Note(key, value);
    return *this;
  }

  ASCOT_IGNORED(DynamicCompileStaticFlag)
  ASCOT_IGNORED(DynamicFormatFlag)
  ASCOT_IGNORED(DynamicRankSupportFlag)
  ASCOT_IGNORED(DynamicShapeSupportFlag)
  ASCOT_IGNORED(NeedCheckSupportFlag)
  ASCOT_IGNORED(PrecisionReduceFlag)
};

struct OpAICoreDef : ascot::Notes {
  OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& config = {}) {
    Part<OpAICoreConfig>("chips", chip) = config;
    return *this;
  }

  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
    gert::OpImplRegisterV2(type).Tiling(function);
    return *this;
  }

  ASCOT_NOTED(LaunchWithZeroEleOutputTensors, bool)
  ASCOT_IGNORED(SetCheckSupport)
  ASCOT_IGNORED(SetOpSelectFormat)
  ASCOT_IGNORED(SetOpSupportInfo)
  ASCOT_IGNORED(SetOpSpecInfo)
  ASCOT_IGNORED(SetParamGeneralize)

  const char* type;
};

class OpDef : public ascot::Notes {
 public:
  explicit OpDef(const char* type) { core_.type = type; }

  OpParamDef& Input(const char* name) { return Part<OpParamDef>("inputs", name); }
  OpParamDef& Output(const char* name) { return Part<OpParamDef>("outputs", name); }
  OpAttrDef& Attr(const char* name) { return Part<OpAttrDef>("attributes", name); }
  OpAICoreDef& AICore() { return core_; }

  OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
    gert::OpImplRegisterV2(core_.type).InferShape(function);
    return *this;
  }

  OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
    gert::OpImplRegisterV2(core_.type).InferDataType(function);
    return *this;
  }

  ASCOT_IGNORED(SetInferShapeRange)
  ASCOT_IGNORED(FormatMatchMode)
  ASCOT_IGNORED(EnableFallBack)
  ASCOT_IGNORED(Comment)

 private:
  OpAICoreDef core_;
};

}  // namespace ops

#undef ASCOT_ATTRIBUTE_TYPE
#undef ASCOT_FLAG
#undef ASCOT_NOTED

namespace ascot {

// Keeps the function that makes a definition, to be called once the library has loaded.
bool AddDefinition(const char* type, const char* file, ops::OpDef* (*make)());

}  // namespace ascot

#define OP_ADD(Type, ...)                \
  static const bool ascot_added_##Type = \
      ::ascot::AddDefinition(#Type, __FILE__, []() -> ::ops::OpDef* { return new Type(#Type); })
