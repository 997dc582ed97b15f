"""Logic and shifts, lane by lane.

These follow single bits, so a bit that was never written spoils only the bits that depend on it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.context import integer
from ascot.asc.declare import Flag, Form, Instruction, Int, Local, instruction
from ascot.asc.dtypes import DataType, uint16
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, INT16, INT32, INTEGERS, by_chip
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
from ascot.asc.vector.lanes import COUNT_OR_REGISTER, PLAIN_COUNT, Lanes, count_lanes
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.soc import ARCH_910B, ARCH_950

_SHIFTED = by_chip(f"{INT16} {INT32}", "", INTEGERS)
_AMOUNT = Int("scalar", -(2**63), 2**63 - 1)


def _and_marks(a_marks: Array, b_marks: Array, a: Array, b: Array) -> Any:
    """A bit that is known to be 0 on one side makes the other side irrelevant."""
    return (a_marks | b_marks) & (a_marks | bits_of(a)) & (b_marks | bits_of(b))


def _or_marks(a_marks: Array, b_marks: Array, a: Array, b: Array) -> Any:
    return _and_marks(a_marks, b_marks, ~a, ~b)


def _bitwise(c_name: str, symbol: str, operation: Operation) -> Any:
    def meaning(
        core: Core,
        call: Instruction,
        lanes: Lanes,
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
    ) -> None:
        if dst.dtype.size == 4 and core.architecture is ARCH_910B:
            if lanes.strides:
                message = f"The {core.soc.family} has no repeat form of {call.api} for {dst.dtype}."
                core.fail("unsupported", message, "view the tensors as uint16.")
            lanes = count_lanes(core, uint16.size, lanes.total)
            dst, src0, src1 = (each.reinterpret_cast(uint16) for each in (dst, src0, src1))
        apply(core, call, operation, lanes, dst, (src0, src1))

    doc = f"""dst = src0 {symbol} src1.

    On a 910B, 32-bit tensors have only the count form, and `count` is a number of 16-bit halves.
    """
    dtypes = by_chip(f"{INT16} {INT32}", INT16, INTEGERS)
    name = f"bitwise_{c_name.lower()}"
    return instruction(c_name, *BINARY, dtypes=dtypes, name=name, doc=doc)(meaning)


bitwise_and = _bitwise("And", "&", Operation(np.bitwise_and, _and_marks))
bitwise_or = _bitwise("Or", "|", Operation(np.bitwise_or, _or_marks))


@lanewise(
    "Not", UNARY, dtypes=by_chip(INT16, a950=f"{INTEGERS} {FLOATS}"), trace=lambda marks, x: marks
)
def bitwise_not(x: Array) -> Any:
    """dst = ~src."""
    return (~bits_of(x)).view(x.dtype)


def _shifting(shift: Callable[[Array, int], Array]) -> Operation:
    def trace(marks: Array, x: Array, amount: int) -> Array:
        return shift(marks.view(x.dtype), amount).view(marks.dtype)

    return Operation(shift, trace)


def _rounding_shift(x: Array, amount: int) -> Any:
    return (x >> amount) + (x >> amount - 1 & 1) if amount else x


_LEFT, _RIGHT = _shifting(np.left_shift), _shifting(np.right_shift)


_BY_LANE = Form(DST, SRC, Local("amounts", "U"), PLAIN_COUNT, chips=[ARCH_950])


def _shift(
    core: Core,
    call: Instruction,
    operation: Operation,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    by: LocalTensor | int,
) -> None:
    if not isinstance(by, LocalTensor):
        most = _AMOUNT.high if core.architecture is ARCH_950 else dst.dtype.bits
        amount = min(integer(core, "The shift", by, 0, most), dst.dtype.bits)
        apply(core, call, operation, lanes, dst, (src,), (amount,))
        return
    Local("amounts", DataType(f"int{dst.dtype.bits}")).read(core, by)
    by_lane = Operation(lambda x, amounts: operation.compute(x, amounts.view(x.dtype)))
    apply(core, call, by_lane, lanes, dst, (src, by))


@instruction(
    "ShiftLeft",
    Form(DST, SRC, _AMOUNT, COUNT_OR_REGISTER, template=SCALAR_TEMPLATES),
    Form(DST, SRC, _AMOUNT, UNARY_REPEATS, template=SCALAR_TEMPLATES),
    _BY_LANE,
    dtypes=_SHIFTED,
)
def shift_left(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    scalar: int,
    amounts: LocalTensor | None,
) -> None:
    """dst = src << scalar. A 950 also takes a tensor with an amount for each lane.

    Huawei's page says that a signed element keeps its sign bit. Working operators rely on a plain
    shift, and so that is what is modelled.
    """
    _shift(core, call, _LEFT, lanes, dst, src, scalar if amounts is None else amounts)


@instruction(
    "ShiftRight",
    Form(DST, SRC, _AMOUNT, COUNT_OR_REGISTER, template=SCALAR_TEMPLATES),
    Form(
        DST, SRC, _AMOUNT, UNARY_REPEATS, Flag("round_en", default=False), template=SCALAR_TEMPLATES
    ),
    _BY_LANE,
    dtypes=_SHIFTED,
)
def shift_right(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    scalar: int,
    amounts: LocalTensor | None,
    round_en: bool = False,
) -> None:
    """dst = src >> scalar. A signed element keeps its sign. A 950 also takes a tensor of amounts.

    With `round_en`, the last bit that is shifted out of a signed element is added to it. A 950 does
    not have that.
    """
    if round_en and core.architecture is ARCH_950:
        core.fail("unsupported", f"The {core.soc.family} has no {call.api} that rounds.")
    rounds = round_en and dst.dtype.numpy.kind == "i"
    operation = Operation(_rounding_shift) if rounds else _RIGHT
    _shift(core, call, operation, lanes, dst, src, scalar if amounts is None else amounts)
