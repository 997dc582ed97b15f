// Prints tiling data as JSON. fields.py lists the members of each struct.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstring>
#include <string>
#include <type_traits>

namespace ascot {

template <class T>
struct Printer {
  static std::string Json(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      return value ? "true" : "false";
    } else if constexpr (std::is_enum_v<T>) {
      return std::to_string(static_cast<int64_t>(value));
    } else if constexpr (std::is_integral_v<T>) {
      return std::to_string(+value);
    } else if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) return "NaN";
      if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
      char text[32];
      snprintf(text, sizeof text, "%.17e", double{value});
      return text;
    } else if constexpr (std::is_array_v<T>) {
      std::string items;
      for (const auto& item : value) items += "," + Printer<std::remove_extent_t<T>>::Json(item);
      return "[" + items.substr(1) + "]";
    } else {  // The members of this struct are not known.
      using Words =
          std::conditional_t<sizeof(T) % 4 == 0, uint32_t[(sizeof(T) + 3) / 4], uint8_t[sizeof(T)]>;
      return Printer<Words>::Json(reinterpret_cast<const Words&>(value));
    }
  }
};

}  // namespace ascot

#define ASCOT_FIELD(name) \
  fields += ",\"" #name "\":" + Printer<std::remove_cv_t<decltype(value.name)>>::Json(value.name);

// The body is a template, so that it is compiled only if it is used, and after all the others.
#define ASCOT_STRUCT(Struct, statements)                \
  template <>                                           \
  struct ascot::Printer<::Struct> {                     \
    template <class T>                                  \
    static std::string Json(const T& value) {           \
      std::string fields;                               \
      statements return "{" + fields.erase(0, 1) + "}"; \
    }                                                   \
  };

#define ASCOT_PRINTER(Struct)                                                                 \
  extern "C" __attribute__((visibility("default"))) const char* ascot_print(const char* data, \
                                                                            size_t size) {    \
    alignas(::Struct) static char bytes[sizeof(::Struct)];                                    \
    static std::string json;                                                                  \
    memset(bytes, 0, sizeof bytes);                                                           \
    memcpy(bytes, data, size < sizeof bytes ? size : sizeof bytes);                           \
    json = ascot::Printer<::Struct>::Json(reinterpret_cast<const ::Struct&>(bytes));          \
    return json.c_str();                                                                      \
  }
