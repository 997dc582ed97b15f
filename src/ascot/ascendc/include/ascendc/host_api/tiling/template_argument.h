// Declares how a tiling key packs the arguments of a kernel template: from bit 0, in their order.
//
// An operator folder's host code encodes keys with these macros. In its kernel they leave marks,
// from which cann/folder/keys.py decodes a key. In any other file they do nothing, and the caller
// picks an instance with load(..., template_args=[...]).
#pragma once

#include <stdint.h>

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

// A RANGE is a count and that many pairs of bounds. A MIX is that, and then a list.
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7

#if defined(ASCOT_FOLDER_HOST)

#include <vector>

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

// CANN's header opens this namespace, and so tilings may name it.
namespace AscendC {}

namespace ascot {

struct KeyField {
  // Returns a UINT's place among its declared values, and any other value as it is.
  uint64_t Code(uint64_t value) const {
    if (declared.empty()) return value;
    const bool has_ranges = declared[0] != ASCENDC_TPL_UI_LIST;
    const size_t list_start = has_ranges ? 2 + 2 * declared[1] : 1;
    uint64_t place = 0;
    for (size_t i = 1 + has_ranges; i < declared.size(); ++i) {
      const uint64_t low = declared[i], high = i < list_start ? declared[++i] : low;
      if (low <= value && value <= high) return place + value - low;
      place += high - low + 1;
    }
    return INVALID_TILING_KEY;
  }

  unsigned bits;
  std::vector<uint64_t> declared;
};

inline uint64_t EncodeKey(const std::vector<KeyField>& fields,
                          const std::vector<uint64_t>& values) {
  uint64_t key = 0;
  unsigned shift = 0;
  for (size_t i = 0; i < fields.size() && i < values.size(); shift += fields[i++].bits) {
    const uint64_t code = fields[i].Code(values[i]);
    if (code == INVALID_TILING_KEY || shift + fields[i].bits > 64) return INVALID_TILING_KEY;
    key |= code << shift;
  }
  return key;
}

}  // namespace ascot

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
  ::ascot::KeyField {                          \
    bits, { __VA_ARGS__ }                      \
  }
#define ASCENDC_TPL_BOOL_DECL(...) ::ascot::KeyField{1}
#define ASCENDC_TPL_DTYPE_DECL(...) ::ascot::KeyField{8}
#define ASCENDC_TPL_DATATYPE_DECL(...) ::ascot::KeyField{8}
#define ASCENDC_TPL_FORMAT_DECL(...) ::ascot::KeyField{8}
#define ASCENDC_TPL_KERNEL_TYPE_DECL(...) ::ascot::KeyField{8}
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  static const std::vector<::ascot::KeyField> ascot_key_fields { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::ascot::EncodeKey(ascot_key_fields, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#elif defined(ASCOT_FOLDER_KERNEL)

// clang-format off
#define ASCENDC_TPL_ARGS_DECL(op, ...) ascot_key_fields @__VA_ARGS__@
#define ASCENDC_TPL_SEL(...) ascot_key_choices @__VA_ARGS__@
// clang-format on

#else

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#endif
