"""Logic and shifts, lane by lane.

These follow single bits, so a bit that was never written spoils only the bits that depend on it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.context import integer
from ascot.asc.declare import Flag, Form, Instruction, Int, instruction
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import INT16, INT32, INTEGERS, by_chip
from ascot.asc.vector.arithmetic import bits_of
from ascot.asc.vector.elementwise import (
    BINARY,
    DST,
    SCALAR_TEMPLATES,
    SRC,
    UNARY,
    UNARY_REPEATS,
    Operation,
    apply,
    lanewise,
)
from ascot.asc.vector.lanes import COUNT_OR_REGISTER, Lanes
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.soc import ARCH_950

_BITWISE = by_chip(INT16, a950=INTEGERS)
_SHIFTED = by_chip(f"{INT16} {INT32}", "", INTEGERS)
_AMOUNT = Int("scalar", -(2**63), 2**63 - 1)


def _and_marks(a_marks: Array, b_marks: Array, a: Array, b: Array) -> Any:
    """A bit that is known to be 0 on one side makes the other side irrelevant."""
    return (a_marks | b_marks) & (a_marks | bits_of(a)) & (b_marks | bits_of(b))


def _or_marks(a_marks: Array, b_marks: Array, a: Array, b: Array) -> Any:
    return _and_marks(a_marks, b_marks, ~a, ~b)


@lanewise("And", BINARY, dtypes=_BITWISE, trace=_and_marks)
def bitwise_and(a: Array, b: Array) -> Any:
    """dst = src0 & src1."""
    return a & b


@lanewise("Or", BINARY, dtypes=_BITWISE, trace=_or_marks)
def bitwise_or(a: Array, b: Array) -> Any:
    """dst = src0 | src1."""
    return a | b


@lanewise("Not", UNARY, dtypes=_BITWISE, partly=[ARCH_950], trace=lambda marks, x: marks)
def bitwise_not(x: Array) -> Any:
    """dst = ~src."""
    return ~x


def _shifting(shift: Callable[[Array, int], Array]) -> Operation:
    def trace(marks: Array, x: Array, amount: int) -> Array:
        return shift(marks.view(x.dtype), amount).view(marks.dtype)

    return Operation(shift, trace)


def _rounding_shift(x: Array, amount: int) -> Any:
    return (x >> amount) + (x >> amount - 1 & 1) if amount else x


_LEFT, _RIGHT = _shifting(np.left_shift), _shifting(np.right_shift)


def _amount(core: Core, scalar: int, dst: LocalTensor) -> tuple[int]:
    return (integer(core, "The shift", scalar, 0, 8 * dst.dtype.size),)


@instruction(
    "ShiftLeft",
    Form(DST, SRC, _AMOUNT, COUNT_OR_REGISTER, template=SCALAR_TEMPLATES),
    Form(DST, SRC, _AMOUNT, UNARY_REPEATS, template=SCALAR_TEMPLATES),
    dtypes=_SHIFTED,
)
def shift_left(
    core: Core, call: Instruction, lanes: Lanes, dst: LocalTensor, src: LocalTensor, scalar: int
) -> None:
    """dst = src << scalar.

    Huawei's page says that a signed element keeps its sign bit. Working operators rely on a plain
    shift, and so that is what is modelled.
    """
    apply(core, call, _LEFT, lanes, dst, (src,), _amount(core, scalar, dst))


@instruction(
    "ShiftRight",
    Form(DST, SRC, _AMOUNT, COUNT_OR_REGISTER, template=SCALAR_TEMPLATES),
    Form(
        DST, SRC, _AMOUNT, UNARY_REPEATS, Flag("round_en", default=False), template=SCALAR_TEMPLATES
    ),
    dtypes=_SHIFTED,
)
def shift_right(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    scalar: int,
    round_en: bool = False,
) -> None:
    """dst = src >> scalar. A signed element keeps its sign.

    With `round_en`, the last bit that is shifted out of a signed element is added to it.
    """
    rounds = round_en and dst.dtype.numpy.kind == "i"
    operation = Operation(_rounding_shift) if rounds else _RIGHT
    apply(core, call, operation, lanes, dst, (src,), _amount(core, scalar, dst))
