"""Comparisons, which give one bit for each lane, and `select`, which chooses by such bits."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.declare import Bits, Choice, Form, Instruction, Scalar, instruction
from ascot.asc.dtypes import int32
from ascot.asc.enums import CMPMODE, SelMode
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import ALL, FLOATS, by_chip
from ascot.asc.vector.elementwise import BINARY_REPEATS, DST, SRC0, SRC1, UNARY_REPEATS
from ascot.asc.vector.lanes import COUNT, Lanes
from ascot.asc.vector.operands import Operand, check_overlap, destination, forbid_overlap
from ascot.asc.vector.patterns import dense
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950, REPEAT_BYTES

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


def _whole_repeats(core: Core, name: str, lanes: Lanes) -> Lanes:
    if lanes.strides:
        return lanes.unmasked()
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


def _compare(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor | None,
    src1_scalar: Any,
    cmp_mode: CMPMODE,
) -> None:
    dtype, asked = src0.dtype, lanes
    if dtype is int32 and cmp_mode is not CMPMODE.EQ and core.architecture is not ARCH_950:
        message = f"The {core.soc.family} compares int32 only with EQ, not with {cmp_mode.name}."
        fix = f"{api('cast')} to float32, or use {api('mins')} and {api('maxs')}."
        core.fail("unsupported", message, fix)
    lanes = _whole_repeats(core, call.api, asked)
    if not lanes.total:
        return
    call.issue(core, lanes.repeats)
    sources = (src0,) if src1 is None else (src0, src1)
    inputs = [Operand(core, src, lanes.pattern(i, dtype.size)) for i, src in enumerate(sources, 1)]
    output = Operand(core, dst, dense(lanes.total // 8, lanes.width // 8), writes=True)
    arbitrary = np.zeros(lanes.total, bool)
    if asked.strides and core.architecture is ARCH_950:  # only this one honours the mask
        arbitrary[:] = True
        arbitrary[asked.positions()] = False
    for operand in inputs:
        check_overlap(core, output, operand, shrinks=True)
        arbitrary |= operand.marks != 0
    other = src1_scalar if src1 is None else inputs[1].values
    output.store(pack(_relation(core, cmp_mode, inputs[0].values, other)), pack(arbitrary))


_RESULT, _RELATION = Bits("dst", "U"), Choice("cmp_mode", CMPMODE)
_COMPARED = by_chip(f"{FLOATS} int32", FLOATS, ALL)
_SOURCE_TYPE_FIRST = ["T, U, is_set_mask"]

compare = instruction(
    "Compare",
    Form(_RESULT, SRC0, SRC1, _RELATION, COUNT, template=["T, U"]),
    Form(_RESULT, SRC0, SRC1, _RELATION, BINARY_REPEATS, template=_SOURCE_TYPE_FIRST),
    dtypes=_COMPARED,
    partly=[ARCH_950],
    name="compare",
    doc="""Set bit i of `dst` to whether src0[i] and src1[i] are so related.

    With a NaN no relation holds, except for NE on a 950. Only whole repeats are compared.
    """,
)(_compare)

compare_scalar = instruction(
    "CompareScalar",
    Form(_RESULT, SRC0, Scalar("src1_scalar"), _RELATION, COUNT, template=["T, U"]),
    Form(
        _RESULT, SRC0, Scalar("src1_scalar"), _RELATION, UNARY_REPEATS, template=_SOURCE_TYPE_FIRST
    ),
    dtypes=_COMPARED,
    partly=[ARCH_950],
    aliases=["Compares"],
    name="compare_scalar",
    doc="""Set bit i of `dst` to whether src0[i] and the scalar are so related.

    With a NaN no relation holds, except for NE on a 950. Only whole repeats are compared.
    """,
)(_compare)


@instruction(
    "Select",
    *(
        Form(DST, Bits("sel_mask", "U"), SRC0, other, Choice("sel_mode", SelMode), extent)
        for other in (SRC1, Scalar("src1"))
        for extent in (COUNT, BINARY_REPEATS)
    ),
    dtypes=by_chip(FLOATS, a950=ALL),
)
def select(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    src1: Any,
    sel_mode: SelMode,
) -> None:
    """dst = src0 where the lane's bit of `sel_mask` is 1, else `src1`, a tensor or a scalar."""
    mode, size = sel_mode, dst.dtype.size
    with_scalar = not isinstance(src1, LocalTensor)
    if with_scalar != (mode is SelMode.VSEL_TENSOR_SCALAR_MODE):
        wanted = "a tensor" if with_scalar else "a scalar"
        core.fail("invalid-argument", f"With {mode.name}, src1 must be {wanted}.")
    if not lanes.total:
        return
    where: slice | Array = lanes.positions() if lanes.strides else slice(lanes.total)
    bit_count = lanes.total if isinstance(where, slice) else int(where[-1]) + 1
    if mode is SelMode.VSEL_CMPMASK_SPR:
        bit_count = min(bit_count, lanes.width)
    else:
        core.require_free_ub(core.architecture.select_ub_bytes, call.api)

    call.issue(core, lanes.repeats)
    bits = Operand(core, sel_mask, dense(-(-bit_count // 8)))
    inputs = [
        Operand(core, src, lanes.pattern(number, size))
        for number, src in enumerate((src0,) if with_scalar else (src0, src1), 1)
    ]
    output = destination(core, dst, lanes)
    forbid_overlap(core, output, bits, api("sel_mask"))
    for operand in inputs:
        check_overlap(core, output, operand)
    if mode is SelMode.VSEL_CMPMASK_SPR:
        where = lanes.positions() % lanes.width
    chosen = unpack(bits.values)[where]
    other, other_marks = (src1, 0) if with_scalar else (inputs[1].values, inputs[1].marks)
    marks = np.where(chosen, inputs[0].marks, other_marks)
    marks[unpack(bits.marks)[where]] = np.iinfo(marks.dtype).max
    output.store(np.where(chosen, inputs[0].values, other), marks)
