"""Arithmetic and logic between a tensor and a scalar.

A 950 also takes the scalar on the left, and takes either operand's first element as the scalar.
`config.scalar_tensor_index` then says which operand that is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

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
from ascot.asc.vector.operands import Operand, check_overlap, destination
from ascot.asc.vector.patterns import dense
from ascot.asc.vector.precision import settled
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950


@record(aggregate=True)
@dataclass
class BinaryConfig:
    """Which of two tensors stands for a scalar: 0 is the left one, and 1 the right one."""

    scalar_tensor_index: Annotated[int, "int8_t"] = 1


CONFIG = Struct("config", BinaryConfig, default=BinaryConfig(), template=True)
_UNARY_STRIDES = 4
# The template parameters of such forms in calls that have two dtypes.
FLEXIBLE = ["class D = void, class E = void, is_set_mask, config, T, U"]
FLEXIBLE_COUNT = ["class D = void, class E = void, config, T, U"]
_SPELLING = ["class D = void, is_set_mask, config, T"]
_FLEXIBLE = [
    Form(DST, *operands, extent, CONFIG, template=_SPELLING, chips=[ARCH_950])
    for operands in ((Scalar("left_scalar"), SRC), (SRC0, SRC1))
    for extent in (COUNT_OR_REGISTER, UNARY_REPEATS)
]


class Constant(NamedTuple):
    """A scalar in the place of an operand."""

    values: Any
    marks: Any = 0


def read_sides(
    core: Core, lanes: Lanes, sides: tuple[Any, Any], config: BinaryConfig | None
) -> list[Operand | Constant]:
    """Read a left and a right operand. With a `config`, one of two tensors gives one element."""
    single = None
    if config and all(isinstance(each, LocalTensor) for each in sides):
        single = integer(core, api("scalar_tensor_index"), config.scalar_tensor_index, 0, 1)
    has_one_stride = len(lanes.strides) == _UNARY_STRIDES
    found: list[Operand | Constant] = []
    for side, each in enumerate(sides):
        if not isinstance(each, LocalTensor):
            found.append(Constant(each))
        elif side == single:
            found.append(Operand(core, each, dense(1), False, each.dtype.size))
        else:
            pattern = lanes.pattern(1 if has_one_stride else side + 1, each.dtype.size)
            found.append(Operand(core, each, pattern))
    return found


def check_overlaps(
    core: Core, output: Operand, sides: list[Operand | Constant], shrinks: bool = False
) -> None:
    """Apply the rule on overlap to each side that is in UB."""
    for each in sides:
        if not isinstance(each, Constant):
            check_overlap(core, output, each, shrinks)


def flexibly(
    core: Core,
    call: Instruction,
    compute: Callable[[Any, Any], Any],
    lanes: Lanes,
    dst: LocalTensor,
    sides: tuple[Any, Any],
    config: BinaryConfig,
) -> None:
    """Compute `dst` from two sides, either of which may be the scalar."""
    if not lanes.total:
        return
    call.issue(core, lanes.repeats, lanes.width)
    left, right = inputs = read_sides(core, lanes, sides, config)
    output = destination(core, dst, lanes)
    check_overlaps(core, output, inputs)
    result = compute(*np.broadcast_arrays(left.values, right.values))
    output.store(settled(core, result), (left.marks | right.marks) != 0)


def _declare(
    c_name: str, compute: Callable[[Any, Any], Any], dtypes: DtypesByChip, doc: str
) -> Any:
    on_the_right = Operation(compute)

    def meaning(
        core: Core,
        call: Instruction,
        lanes: Lanes,
        dst: LocalTensor,
        src: LocalTensor | None,
        scalar: Any,
        left_scalar: Any,
        src0: LocalTensor,
        src1: LocalTensor,
        config: BinaryConfig,
    ) -> None:
        if src is not None and scalar is not None:
            apply(core, call, on_the_right, lanes, dst, (src,), (scalar,))
        else:
            sides = (src0, src1) if src is None else (left_scalar, src)
            flexibly(core, call, compute, lanes, dst, sides, config)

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
