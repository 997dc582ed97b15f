#pragma once

#include "opdev/common_types.h"

namespace op {

// Whether the format is one of the chip's own blocked layouts, such as NC1HWC0.
inline bool IsPrivateFormat(Format format) { return ascot::Host("aclnnIsPrivateFormat", format); }
inline ge::AscendString ToString(Format format) { return ge::GetFormatName(format); }
inline Format GetPrimaryFormat(Format format) { return static_cast<Format>(format & 0xFF); }
inline Format ToOpFormat(aclFormat format) { return static_cast<Format>(format); }
inline aclFormat ToAclFormat(Format format) { return static_cast<aclFormat>(format); }

}  // namespace op
