"""Arithmetic and logic between a tensor and a scalar.

A 950 also takes the scalar on the left, and takes either operand's first element as the scalar.
`config.scalar_tensor_index` then says which operand that is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ascot.asc.context import integer
from ascot.asc.declare import Form, Instruction, Scalar, Struct, instruction
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, INT16, DtypesByChip, by_chip, record
from ascot.asc.vector.arithmetic import BASIC, maximum, minimum, quotient
from ascot.asc.vector.elementwise import (
    DST,
    SRC,
    SRC0,
    SRC1,
    UNARY_REPEATS,
    WITH_SCALAR,
    Operation,
    apply,
)
from ascot.asc.vector.lanes import COUNT_OR_REGISTER, Lanes
from ascot.asc.vector.operands import Operand
from ascot.asc.vector.patterns import dense
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950


@record(aggregate=True)
@dataclass
class BinaryConfig:
    """Which of two tensors stands for a scalar: 0 is the left one, and 1 the right one."""

    scalar_tensor_index: Annotated[int, "int8_t"] = 1


_CONFIG = Struct("config", BinaryConfig, default=BinaryConfig(), template=True)
_SPELLING = ["class D = void, is_set_mask, config, T"]
_FLEXIBLE = [
    Form(DST, *operands, extent, _CONFIG, template=_SPELLING, chips=[ARCH_950])
    for operands in ((Scalar("left_scalar"), SRC), (SRC0, SRC1))
    for extent in (COUNT_OR_REGISTER, UNARY_REPEATS)
]


def _with_first_element(
    core: Core,
    call: Instruction,
    compute: Callable[[Any, Any], Any],
    lanes: Lanes,
    dst: LocalTensor,
    operands: tuple[LocalTensor, LocalTensor],
    config: BinaryConfig,
) -> None:
    side = integer(core, api("scalar_tensor_index"), config.scalar_tensor_index, 0, 1)
    if not lanes.total:
        return
    call.issue(core, lanes.repeats, lanes.width)
    size = dst.dtype.size
    element = Operand(core, operands[side], dense(1), False, size)
    source = Operand(core, operands[1 - side], lanes.pattern(1, size))
    values = [source.values, source.values]
    values[side] = element.values[0]
    arbitrary = (source.marks != 0) | element.marks.any()
    Operand(core, dst, lanes.pattern(0, size), True).store(compute(*values), arbitrary)


def _declare(
    c_name: str, compute: Callable[[Any, Any], Any], dtypes: DtypesByChip, doc: str
) -> Any:
    on_the_right = Operation(compute)
    on_the_left = Operation(lambda x, scalar: compute(np.full_like(x, scalar), x))

    def meaning(
        core: Core,
        call: Instruction,
        lanes: Lanes,
        dst: LocalTensor,
        src: LocalTensor,
        scalar: Any,
        left_scalar: Any,
        src0: LocalTensor,
        src1: LocalTensor,
        config: BinaryConfig,
    ) -> None:
        if scalar is not None:
            apply(core, call, on_the_right, lanes, dst, (src,), (scalar,))
        elif left_scalar is not None:
            apply(core, call, on_the_left, lanes, dst, (src,), (left_scalar,))
        else:
            _with_first_element(core, call, compute, lanes, dst, (src0, src1), config)

    forms = *WITH_SCALAR, *_FLEXIBLE
    return instruction(c_name, *forms, dtypes=dtypes, name=c_name.lower(), doc=doc)(meaning)


def _divide(x: Array, scalar: Any) -> Any:
    return quotient(x, np.full_like(x, scalar) if np.ndim(scalar) == 0 else scalar)


_WIDE = f"{BASIC} bfloat16 int64 uint64"
_ANY_WIDTH = by_chip(BASIC, a950=f"{_WIDE} int8 uint8")
_LOGICAL = by_chip("", "", f"{INT16} int64 uint64")
_NAN_WINS = "NaN wins, and -0 is less than +0."

adds = _declare("Adds", np.add, _ANY_WIDTH, "dst = src + scalar.")
subs = _declare("Subs", np.subtract, by_chip("", "", _WIDE), "dst = src - scalar.")
muls = _declare("Muls", np.multiply, by_chip(BASIC, a950=_WIDE), "dst = src * scalar.")
divs = _declare("Divs", _divide, by_chip("", "", f"{FLOATS} int64 uint64"), "dst = src / scalar.")
maxs = _declare("Maxs", maximum, _ANY_WIDTH, f"dst = the greater of src and scalar. {_NAN_WINS}")
mins = _declare("Mins", minimum, _ANY_WIDTH, f"dst = the lesser of src and scalar. {_NAN_WINS}")
ands = _declare("Ands", np.bitwise_and, _LOGICAL, "dst = src & scalar.")
ors = _declare("Ors", np.bitwise_or, _LOGICAL, "dst = src | scalar.")
