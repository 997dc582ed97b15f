// printf, DumpTensor and assertions. A failed assertion is a finding at its line.
#pragma once

#include <assert.h>

#include <cstdio>

#include "tensors.h"

namespace ascot {

struct Format {
  Format(const char* text, ASCOT_SITE) : text(text), site(site) {}
  const char* text;
  Site site;
};

template <class T>
auto Printable(T value) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<int64_t>(value);
  } else if constexpr (std::is_pointer_v<T> && !std::is_convertible_v<T, const char*>) {
    return reinterpret_cast<uintptr_t>(value);
  } else {
    return value;
  }
}

template <class Tensor, class T>
T Printable(Element<Tensor, T> element) {
  return element;
}

[[noreturn]] inline void FailAssertion(Site site, const char* message) {
  if (running) Fail(site, "invalid-argument", message);
  ascot_fail({site.file, uintptr_t(site.line), "invalid-argument", message, ""});
}

}  // namespace ascot

// The loader puts this in place of `printf` in kernels. The host may call a kernel's function too.
template <class... Args>
void AscotPrintf(ascot::Format format, const Args&... args) {
  if (!ascot::running) return void(printf(format.text, ascot::Printable(args)...));
  ascot::Call(format.site, "printf", format.text, ascot::Printable(args)...);
}

namespace std {
using ::AscotPrintf;
}

namespace AscendC {

using ::AscotPrintf;
using ::printf;

template <template <class> class Tensor, class T>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, int64_t count, ASCOT_SITE) {
  ascot::Call(site, "DumpTensor", tensor, label, count);
}

template <template <class> class Tensor, class T>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, int64_t count, const ShapeInfo& info,
                ASCOT_SITE) {
  ascot::Call(site, "DumpTensor", tensor, label, count,
              ascot::List<uint32_t>{info.shape, info.shapeDim});
}

template <class Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t label, int64_t offset, int64_t count,
                     ASCOT_SITE) {
  ascot::Call(site, "DumpAccChkPoint", tensor, label, offset, count);
}

// Marks for Huawei's profiler, which change no result.
template <auto pipe, uint16_t index>
void MarkStamp() {}
template <auto pipe>
void MarkStamp(uint16_t) {}

}  // namespace AscendC

template <class T>
void asc_dump(T* pointer, uint32_t label, int64_t count, ASCOT_SITE) {
  const uintptr_t in_ub = uintptr_t(pointer) - uintptr_t(ascot::running->block.ub);
  if (in_ub < 1 << 24) {
    return void(ascot::Call(site, "DumpUb", ascot::Dtype<T>(), in_ub, label, count));
  }
  AscendC::GlobalTensor<std::remove_const_t<T>> tensor;
  tensor.SetGlobalBuffer(const_cast<std::remove_const_t<T>*>(pointer), count);
  AscendC::DumpTensor(tensor, label, count, site);
}
#define asc_dump_gm asc_dump
#define asc_dump_ubuf asc_dump

template <auto... pipe_and_index>
void asc_mark_stamp(uint16_t = 0) {}
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
inline void asc_time_stamp(uint32_t) {}
#define TRACE_START(...)
#define TRACE_STOP(...)

// Printing and assertions are always on here.
#define ENABLE_PRINTF()
#define ENABLE_PRINTF_DUMP_SIZE()
#define ENABLE_ASSERT()
#define ENABLE_ASSERT_DUMP_SIZE()

#define PRINTF(...) AscotPrintf(__VA_ARGS__)
#define KERNEL_LOG(...)  // prints nothing on a chip

#define ASCOT_ASSERT(text, ...) \
  ((__VA_ARGS__) ? void() : ::ascot::FailAssertion(::ascot::Site(), "Assertion failed: " text))
#define ASSERT(...) ASCOT_ASSERT(#__VA_ARGS__, __VA_ARGS__)
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASCOT_ASSERT(#condition, condition)
#define ASCENDC_ASSERT(condition, ...) ASCOT_ASSERT(#condition, condition)
#define ascendc_assert(condition, ...) ASCOT_ASSERT(#condition, condition)
