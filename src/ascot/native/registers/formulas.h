// What each lanewise instruction computes, on whole registers of plain numbers.
#pragma once

#include <cstdint>

#include "ascendc/include/ascot/reg/unit.h"

namespace ascot::reg {

// The bytes of three registers. `old` is the destination, which multiply-adds read.
struct Sources {
  const uint8_t *a, *b, *old;
};

struct Arithmetic {
  bool keeps_subnormals, saturates_halves, saturates_integers;
};

// The type must be one that the instruction takes.
void Evaluate(Op op, Type type, Arithmetic arithmetic, uint8_t* result, Sources sources);

// Works out which bits of the result are never-written.
void EvaluateMarks(Op op, Type type, uint8_t* result, Sources values, Sources marks);

}  // namespace ascot::reg
