// Tiling data that is defined by macros. The class records its fields, so that the matching struct
// can be generated for the kernel.
#pragma once

#include <cstring>
#include <vector>

#include "../graph/types.h"
#include "../securec.h"

namespace optiling {

class TilingDef {
 public:
  struct Field {
    const char* name;
    const char* type;  // a fixed-width type for a number, whatever alias declared it
    size_t count;      // 0 unless it is an array
    size_t bytes;      // of the whole field
    size_t offset;     // in the saved data
    ptrdiff_t member;  // from this object to the member that holds it
    bool is_struct;
  };

  // Numbers lie at multiples of their size, and structs start and end at multiples of 8.
  size_t GetDataSize() const { return RoundUp(end_, 8); }
  const char* GetTilingClassName() const { return name_; }
  const char* DefiningFile() const { return file_; }
  const std::vector<Field>& Fields() const { return fields_; }
  const void* Member(const Field& field) const {
    return reinterpret_cast<const char*>(this) + field.member;
  }

  void SaveToBuffer(void* buffer, size_t capacity) const {
    if (memset_s(buffer, capacity, 0, GetDataSize()) != EOK) return;
    for (const Field& field : fields_) {
      char* target = static_cast<char*>(buffer) + field.offset;
      if (field.is_struct) {
        static_cast<const TilingDef*>(Member(field))->SaveToBuffer(target, field.bytes);
      } else {
        memcpy(target, Member(field), field.bytes);
      }
    }
  }

  // From here on the values also go to `buffer`, with no SaveToBuffer.
  void SetDataPtr(void* buffer) { mirror_ = buffer; }

 protected:
  TilingDef(const char* name, const char* file, void* buffer)
      : name_(name), file_(file), mirror_(buffer) {}

  void Mirror() const {
    if (mirror_) SaveToBuffer(mirror_, GetDataSize());
  }

  template <class T>
  bool AddNumbers(const char* name, const T* member, size_t count) {
    constexpr const char* kIntegers[][4] = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                                            {"int8_t", "int16_t", "int32_t", "int64_t"}};
    const char* type = kIntegers[T(-1) < T(0)][__builtin_ctz(sizeof(T))];
    if (__is_same(T, bool)) type = "bool";
    if (__is_same(T, float)) type = "float";
    if (__is_same(T, double)) type = "double";
    return Add({name, type, count, sizeof(T) * (count ? count : 1)}, member, sizeof(T));
  }

  bool AddStruct(const char* name, const TilingDef* member) {
    return Add({name, member->name_, 0, member->GetDataSize(), 0, 0, true}, member, 8);
  }

 private:
  static size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

  bool Add(Field field, const void* member, size_t alignment) {
    field.offset = RoundUp(end_, alignment);
    field.member = static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
    end_ = field.offset + field.bytes;
    fields_.push_back(field);
    return true;
  }

  const char *name_, *file_;
  void* mirror_;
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

#define BEGIN_TILING_DATA_DEF(Name)                                     \
  class Name : public ::optiling::TilingDef {                           \
   public:                                                              \
    Name() : Name(nullptr) {}                                           \
    explicit Name(void* buffer) : TilingDef(#Name, __FILE__, buffer) {} \
    ~Name() { Mirror(); }

#define TILING_DATA_FIELD_DEF(Type, name)          \
  void set_##name(Type value) {                    \
    name##_value = value;                          \
    Mirror();                                      \
  }                                                \
  Type get_##name() const { return name##_value; } \
  Type name##_value{};                             \
  bool name##_added = AddNumbers(#name, &name##_value, 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)    \
  void set_##name(const Type* values) {                 \
    memmove(name##_value, values, sizeof name##_value); \
    Mirror();                                           \
  }                                                     \
  Type* get_##name() { return name##_value; }           \
  Type name##_value[count]{};                           \
  bool name##_added = AddNumbers(#name, name##_value, count);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  Type name;                                     \
  bool name##_added = AddStruct(#name, &name);

// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on

#define REGISTER_TILING_DATA_CLASS(user, Name)                 \
  static const ::ascot::TilingClass ascot_tiling_##user##Name{ \
      #user, []() -> const ::optiling::TilingDef* { return new Name; }};
