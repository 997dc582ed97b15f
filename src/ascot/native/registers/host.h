// What the register unit needs from the core that it belongs to.
#pragma once

#include <memory>
#include <vector>

#include "ascendc/include/ascot/reg/unit.h"

namespace ascot::reg {

struct Span {
  int64_t start, end;
};

// Neighbouring bytes of one buffer that one line has read or written.
struct Touch {
  Where where;
  Span bytes;
  int64_t buffer_start;
  bool writes;
};

// A call that leads to an error does not return, and runs no destructors.
class Host {
 public:
  Host(uint8_t* ub_bytes, uint8_t* ub_marks, int64_t ub_size)
      : ub_bytes(ub_bytes), ub_marks(ub_marks), ub_size(ub_size) {}
  virtual ~Host() = default;

  // The result is empty if no buffer has this address.
  virtual Span BufferAround(int64_t address) = 0;
  // Issues one instruction of the V pipe, and checks its accesses against the other pipes.
  virtual void Issue(const Where&, double cycles, const std::vector<Touch>&) = 0;
  // Checks an access of the S pipe, which is inside a buffer.
  virtual void AccessScalar(const Where&, Span bytes, bool writes) = 0;
  virtual void Report(const Where&, const char* kind, const char* message, const char* fix) = 0;

  uint8_t *const ub_bytes, *const ub_marks;
  const int64_t ub_size;
};

std::unique_ptr<Unit> NewUnit(std::unique_ptr<Host> host);

}  // namespace ascot::reg
