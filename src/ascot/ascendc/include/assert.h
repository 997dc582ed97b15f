// Stands in for the C library's header, so that a failed assertion is a finding at its line.
// Like that header, it may be included again with another NDEBUG.
#include "ascot/host.h"

#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(condition, ...)                                       \
  ((condition) ? void()                                              \
               : ascot_fail({__FILE__, __LINE__, "invalid-argument", \
                             "Assertion failed: " #condition, ""}))
#endif
