// The C library's functions with a size for the destination, as CANN's host code calls them.
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;

#ifndef EOK
#define EOK 0
#endif
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

namespace ascot {

// The codes are the C library's EINVAL and ERANGE.
inline errno_t CheckRoom(const void* dst, size_t room, size_t count) {
  if (room == 0 || room > SECUREC_MEM_MAX_LEN) return 34;
  return !dst ? 22 : count > room ? 34 : EOK;
}

}  // namespace ascot

#ifndef __APPLE__  // which has its own
inline errno_t memset_s(void* dst, size_t room, int byte, size_t count) {
  const errno_t error = ascot::CheckRoom(dst, room, count);
  if (!error) memset(dst, byte, count);
  return error;
}
#else
extern "C" errno_t memset_s(void* dst, size_t room, int byte, size_t count);
#endif

inline errno_t memmove_s(void* dst, size_t room, const void* src, size_t count) {
  const errno_t error = ascot::CheckRoom(src ? dst : nullptr, room, count);
  if (!error) memmove(dst, src, count);
  return error;
}

inline errno_t memcpy_s(void* dst, size_t room, const void* src, size_t count) {
  return memmove_s(dst, room, src, count);
}

inline errno_t strcpy_s(char* dst, size_t room, const char* src) {
  return memcpy_s(dst, room, src, src ? strlen(src) + 1 : 0);
}

// Returns -1 if the text was cut short.
inline int vsnprintf_s(char* dst, size_t room, size_t count, const char* format, va_list values) {
  const size_t size = count < room ? count + 1 : room;
  const int length = vsnprintf(dst, size, format, values);
  return static_cast<size_t>(length) < size ? length : -1;
}

inline int snprintf_s(char* dst, size_t room, size_t count, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(dst, room, count, format, values);
  va_end(values);
  return length;
}

#define sprintf_s(dst, room, ...) snprintf_s(dst, room, room, __VA_ARGS__)
