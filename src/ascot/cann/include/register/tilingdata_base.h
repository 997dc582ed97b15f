// Tiling data that is defined by macros. The class records its fields, so that the matching struct
// can be generated for the kernel.
#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "../graph/types.h"
#include "../securec.h"

namespace optiling {

// As in CANN, the values are in a buffer, which a copy of the object shares. Operators rely on that
// when they let another operator's tiling fill in a copy.
class TilingDef {
 public:
  struct Field {
    const char* name;
    const char* type;  // a fixed-width type for a number, whatever alias declared it
    size_t count;      // 0 unless it is an array
    size_t bytes;      // of the whole field
    size_t offset;     // in the saved data
    ptrdiff_t member;  // from this object to the member, if that is a struct
    bool is_struct;
  };

  // Numbers lie at multiples of their size, and structs start and end at multiples of 8.
  size_t GetDataSize() const { return RoundUp(end_, 8); }
  const char* GetTilingClassName() const { return name_; }
  const char* DefiningFile() const { return file_; }
  const std::vector<Field>& Fields() const { return fields_; }
  const TilingDef& NestedTiling(const Field& field) const {
    return *reinterpret_cast<const TilingDef*>(reinterpret_cast<const char*>(this) + field.member);
  }
  char* SavedValues() const { return values_.get(); }

  void SaveToBuffer(void* buffer, size_t capacity) const {
    if (buffer != SavedValues()) memcpy_s(buffer, capacity, SavedValues(), GetDataSize());
  }

  // From here on the values are in `buffer`, with no SaveToBuffer.
  void SetDataPtr(void* buffer) { PlaceValues({values_, static_cast<char*>(buffer)}); }

 protected:
  TilingDef(const char* name, const char* file) : name_(name), file_(file) {}

  // The constructor calls this once all the fields are known.
  void AllocateValues(void* buffer) {
    if (buffer) return SetDataPtr(buffer);
    PlaceValues(std::shared_ptr<char[]>(new char[GetDataSize()]()));
  }

  template <class T>
  T* ValueAt(size_t offset) const {
    return reinterpret_cast<T*>(SavedValues() + offset);
  }

  // These two return the field's offset.
  template <class T>
  size_t AddNumbers(const char* name, size_t count) {
    constexpr const char* kIntegers[][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                            {"int8_t", "int16_t", "int32_t", "int64_t"}};
    const char* type = kIntegers[T(-1) < T(0)][__builtin_ctz(sizeof(T))];
    if (__is_same(T, bool)) type = "bool";
    if (__is_same(T, float)) type = "float";
    if (__is_same(T, double)) type = "double";
    return Add({name, type, count, sizeof(T) * (count ? count : 1)}, sizeof(T));
  }

  size_t AddStruct(const char* name, const TilingDef& inner) {
    const ptrdiff_t member = reinterpret_cast<const char*>(&inner) - reinterpret_cast<char*>(this);
    return Add({name, inner.name_, 0, inner.GetDataSize(), 0, member, true}, 8);
  }

 private:
  static size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

  size_t Add(Field field, size_t alignment) {
    field.offset = RoundUp(end_, alignment);
    end_ = field.offset + field.bytes;
    fields_.push_back(field);
    return field.offset;
  }

  void PlaceValues(std::shared_ptr<char[]> values) {
    values_ = values;
    for (const Field& field : fields_) {
      if (field.is_struct)
        const_cast<TilingDef&>(NestedTiling(field))
            .PlaceValues({values, values.get() + field.offset});
    }
  }

  const char *name_, *file_;
  std::shared_ptr<char[]> values_;
  size_t end_ = 0;
  std::vector<Field> fields_;
};

}  // namespace optiling

namespace ascot {

// What REGISTER_TILING_DATA_CLASS adds to. `user` is an operator's type, or that and "_KEY".
struct TilingClass {
  static inline const TilingClass* last = nullptr;

  const char* user;
  const optiling::TilingDef* (*make)();
  const TilingClass* previous = last;
  const TilingClass* self = last = this;
};

}  // namespace ascot

#define BEGIN_TILING_DATA_DEF(Name)           \
  class Name : public ::optiling::TilingDef { \
   public:                                    \
    Name() : Name(nullptr) {}                 \
    explicit Name(void* buffer) : TilingDef(#Name, __FILE__) { AllocateValues(buffer); }

#define TILING_DATA_FIELD_DEF(Type, name)                                 \
  void set_##name(Type value) { *ValueAt<Type>(name##_offset_) = value; } \
  Type get_##name() const { return *ValueAt<Type>(name##_offset_); }      \
  size_t name##_offset_ = AddNumbers<Type>(#name, 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                             \
  void set_##name(const Type* values) { memmove(get_##name(), values, sizeof(Type) * (count)); } \
  Type* get_##name() { return ValueAt<Type>(name##_offset_); }                                   \
  size_t name##_offset_ = AddNumbers<Type>(#name, count);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  Type name;                                     \
  size_t name##_offset_ = AddStruct(#name, name);

// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

#define REGISTER_TILING_DATA_CLASS(user, Name)                 \
  static const ::ascot::TilingClass ascot_tiling_##user##Name{ \
      #user, []() -> const ::optiling::TilingDef* { return new Name; }};
