// What generated and hand-written aclnn functions call. This header is ascot's own, not CANN's.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "aclnn/acl_meta.h"

// How a generated function is linked. A program that declares one for itself needs it to be weak.
#ifndef ASCOT_ACLNN
#define ASCOT_ACLNN extern "C" inline
#endif

namespace ascot::aclnn {

// An input, output or attribute of an operator. cann/aclnn/objects.py has the same layout.
struct Argument {
  enum Kind : int64_t { kObject, kText, kInt, kUnsigned, kFloat, kBool };

  // A tensor, a scalar, an array or a list.
  Argument(const void* object) : kind(kObject), pointer(object) {}
  Argument(decltype(nullptr)) : kind(kObject) {}
  Argument(const char* text) : kind(kText), pointer(text) {}
  template <class Text, class = decltype(&Text::c_str)>
  Argument(const Text& text) : Argument(text.c_str()) {}
  template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
  Argument(T value) : kind(kFloat), real(value) {}
  template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
  Argument(T value)
      : kind(std::is_same_v<T, bool> ? kBool
             : std::is_unsigned_v<T> ? kUnsigned
                                     : kInt),
        integer(static_cast<int64_t>(value)) {}

  Kind kind;
  const void* pointer = nullptr;
  int64_t integer = 0;
  double real = 0;
};

// These point into the caller's braced lists, so they last until the end of its statement.
struct Arguments {
  Arguments(std::initializer_list<Argument> list = {}) : first(list.begin()), count(list.size()) {}

  const Argument* first;
  size_t count;
};

struct Call {
  Arguments inputs, attributes, outputs;
};

// The body of a generated aclnnXGetWorkspaceSize. It checks the call and plans one launch.
inline aclnnStatus PhaseOne(const char* phaseTwo, const char* name, const Call& call,
                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return Host("aclnnPhaseOne", phaseTwo, name, &call, workspaceSize, executor);
}

inline aclnnStatus PhaseTwo(const char* function, void* workspace, uint64_t workspaceSize,
                            aclOpExecutor* executor, aclrtStream stream) {
  return Host("aclnnPhaseTwo", function, workspace, workspaceSize, executor, stream);
}

}  // namespace ascot::aclnn

#define ASCOT_PHASE_TWO(function)                                                         \
  ASCOT_ACLNN aclnnStatus function(void* workspace, uint64_t workspaceSize,               \
                                   aclOpExecutor* executor, aclrtStream stream) {         \
    return ascot::aclnn::PhaseTwo(#function, workspace, workspaceSize, executor, stream); \
  }
