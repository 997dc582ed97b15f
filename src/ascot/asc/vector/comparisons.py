"""Comparisons, which give one bit for each lane, and the compare register."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.declare import Bits, Choice, Form, Group, Instruction, Scalar, Struct, instruction
from ascot.asc.dtypes import DataType, int32, uint8
from ascot.asc.enums import CMPMODE
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import BinaryRepeatParams
from ascot.asc.registry import ALL, FLOATS, by_chip
from ascot.asc.vector.elementwise import BINARY_REPEATS, DST, SRC, SRC0, SRC1, UNARY_REPEATS
from ascot.asc.vector.footprints import footprint
from ascot.asc.vector.lanes import (
    COUNT,
    COUNT_OR_REGISTER,
    LANE_MASK,
    SET_MASK,
    Lanes,
    masked_lanes,
    strides_reader,
)
from ascot.asc.vector.operands import Operand
from ascot.asc.vector.patterns import dense
from ascot.asc.vector.scalar_operands import (
    CONFIG,
    FLEXIBLE,
    BinaryConfig,
    check_overlaps,
    read_sides,
)
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950, REPEAT_BYTES

_COMPARE_REGISTER, _REGISTER_BYTES = "compare register", 16
_RELATIONS: dict[CMPMODE, Callable[[Any, Any], Array]] = {
    CMPMODE.LT: operator.lt,
    CMPMODE.GT: operator.gt,
    CMPMODE.EQ: operator.eq,
    CMPMODE.LE: operator.le,
    CMPMODE.GE: operator.ge,
    CMPMODE.NE: operator.ne,
}


def pack(bits: Array) -> Array:
    """Turn a bool for each lane into bytes, lowest bit first."""
    return np.packbits(bits, bitorder="little")


def unpack(octets: Array) -> Array:
    """Turn bytes into a bool for each lane, lowest bit first."""
    return np.unpackbits(octets, bitorder="little").view(bool)


def _compared_lanes(core: Core, name: str, lanes: Lanes) -> Lanes:
    if lanes.strides:
        return lanes.unmasked()
    if core.architecture is ARCH_950:
        return lanes
    kept = lanes.total - lanes.total % lanes.width
    if kept != lanes.total:
        core.warn(
            "truncated",
            f"{name} works in whole repeats of {REPEAT_BYTES} bytes, so it compares only {kept} "
            f"of {lanes.total} elements.",
            f"round the count up to a multiple of {lanes.width}, and size the buffers for that.",
        )
    return Lanes(kept, lanes.width, kept // lanes.width)


def _relation(core: Core, mode: CMPMODE, a: Array, b: Any) -> Array:
    if mode is CMPMODE.NE and core.architecture is not ARCH_950:
        result: Array = (a < b) | (a > b)  # false with NaN, like all the rest
        return result
    return _RELATIONS[mode](a, b)


def _tensors(sides: tuple[Any, Any]) -> tuple[Any, ...]:
    return sides if isinstance(sides[1], LocalTensor) else sides[:1]


def _compare(
    core: Core,
    call: Instruction,
    T: DataType,
    lanes: Lanes,
    dst: LocalTensor | None,
    src0: Any,
    src1: LocalTensor | None,
    src1_scalar: Any,
    cmp_mode: CMPMODE,
    config: BinaryConfig | None,
) -> None:
    if T is int32 and cmp_mode is not CMPMODE.EQ and core.architecture is not ARCH_950:
        message = f"The {core.soc.family} compares int32 only with EQ, not with {cmp_mode.name}."
        fix = f"{api('cast')} to float32, or use {api('mins')} and {api('maxs')}."
        core.fail("unsupported", message, fix)
    if dst is None and T.name not in FLOATS.split():
        core.fail("unsupported", f"{call.api} with no dst takes float16 and float32, not {T}.")
    asked, lanes = lanes, _compared_lanes(core, call.api, lanes)
    if not lanes.total:
        return
    sides = src0, src1_scalar if src1 is None else src1
    call.issue(core, lanes.repeats, 0, () if config else footprint(lanes, None, *_tensors(sides)))
    left, right = inputs = read_sides(core, lanes, sides, config)
    holds, arbitrary = np.zeros((2, lanes.repeats * lanes.width), bool)
    # Only a 950 honours the mask where there is a dst.
    if asked.strides and (core.architecture is ARCH_950 or dst is None):
        arbitrary[:] = True
        arbitrary[asked.positions()] = False
    arbitrary[: lanes.total] |= (left.marks | right.marks) != 0
    holds[: lanes.total] = _relation(core, cmp_mode, left.values, right.values)
    bits = pack(holds), pack(arbitrary)
    if dst is None:
        register = np.zeros((2, _REGISTER_BYTES), np.uint8)
        register[:, : lanes.width // 8] = [each[-lanes.width // 8 :] for each in bits]
        core.registers[_COMPARE_REGISTER] = tuple(register)
        return
    output = Operand(core, dst, dense(holds.size // 8, lanes.width // 8), True)
    check_overlaps(core, output, inputs, shrinks=True)
    output.store(*bits)


_read_strides = strides_reader(BinaryRepeatParams)


def _one_repeat(core: Core, size: int, mask: Any, params: Any, is_set_mask: Any) -> Lanes:
    return masked_lanes(core, size, mask, 1, _read_strides(core, params), 1, is_set_mask)


_ONE_REPEAT = Group(
    "lanes", _one_repeat, LANE_MASK, Struct("repeat_params", BinaryRepeatParams), SET_MASK
)
_RESULT, _RELATION = Bits("dst", "U"), Choice("cmp_mode", CMPMODE)
_COMPARED = by_chip(f"{FLOATS} int32", FLOATS, f"{ALL} float64")
_SOURCE_TYPE_FIRST = ["T, U, is_set_mask"]

compare = instruction(
    "Compare",
    Form(_RESULT, SRC0, SRC1, _RELATION, COUNT, template=["T, U"]),
    Form(_RESULT, SRC0, SRC1, _RELATION, BINARY_REPEATS, template=_SOURCE_TYPE_FIRST),
    Form(SRC0, SRC1, _RELATION, _ONE_REPEAT),
    dtypes=_COMPARED,
    name="compare",
    doc="""Set bit i of `dst` to whether src0[i] and src1[i] are so related.

    With a NaN no relation holds, except for NE on a 950. A count that ends inside a repeat is
    rounded down. A 950 compares that part too, against its page, and clears the other bits.
    The form with no `dst` compares one repeat, and leaves its bits in the compare register.
    """,
)(_compare)

compare_scalar = instruction(
    "CompareScalar",
    Form(_RESULT, SRC0, Scalar("src1_scalar"), _RELATION, COUNT, template=["T, U"]),
    Form(
        _RESULT, SRC0, Scalar("src1_scalar"), _RELATION, UNARY_REPEATS, template=_SOURCE_TYPE_FIRST
    ),
    *(
        Form(_RESULT, left, SRC1, _RELATION, extent, CONFIG, template=FLEXIBLE, chips=[ARCH_950])
        for left in (Scalar("src0"), SRC0)
        for extent in (COUNT_OR_REGISTER, UNARY_REPEATS)
    ),
    dtypes=_COMPARED,
    aliases=["Compares"],
    name="compare_scalar",
    doc="""Set bit i of `dst` to whether src0[i] and the scalar are so related.

    NaN and the count are treated as in `compare`. A 950 also takes the scalar on the left, or from
    the first element of the tensor that `config` names.
    """,
)(_compare)


def compare_register(core: Core, call: Instruction) -> tuple[Array, Array]:
    """Return the compare register's bytes and their marks."""
    if _COMPARE_REGISTER not in core.registers:
        core.fail(
            "uninitialized",
            f"{call.api} reads the compare register, which the kernel has not written.",
            f"call {api('set_cmp_mask')}, or {api('compare')} with no dst, first.",
        )
    register: tuple[Array, Array] = core.registers[_COMPARE_REGISTER]
    return register


@instruction("GetCmpMask", Form(DST))
def get_cmp_mask(core: Core, call: Instruction, dst: LocalTensor) -> None:
    """Store the 16 bytes of the compare register."""
    register = compare_register(core, call)
    call.issue(core, 1)
    octets = dst.reinterpret_cast(uint8)
    Operand(core, octets, dense(_REGISTER_BYTES), True, _REGISTER_BYTES).store(*register)


@instruction("SetCmpMask", Form(SRC))
def set_cmp_mask(core: Core, call: Instruction, src: LocalTensor) -> None:
    """Load 16 bytes into the compare register, for the forms of `select` that have no mask."""
    call.issue(core, 1)
    octets = src.reinterpret_cast(uint8)
    source = Operand(core, octets, dense(_REGISTER_BYTES), False, _REGISTER_BYTES)
    core.registers[_COMPARE_REGISTER] = source.values.copy(), source.marks.copy()
