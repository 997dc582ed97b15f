"""Choosing between two operands by one bit for each lane."""

from typing import Any

import numpy as np

from ascot.asc.declare import (
    Bits,
    Choice,
    Form,
    Group,
    Instruction,
    Int,
    Scalar,
    Struct,
    instruction,
)
from ascot.asc.dtypes import uint8
from ascot.asc.enums import SelMode
from ascot.asc.memory.tensors import UNWRITTEN_FIX, LocalTensor, tensor_at
from ascot.asc.params import BinaryRepeatParams
from ascot.asc.registry import ALL, FLOATS, by_chip
from ascot.asc.vector.comparisons import compare_register, unpack
from ascot.asc.vector.elementwise import BINARY_REPEATS, DST, SRC0, SRC1
from ascot.asc.vector.lanes import COUNT, Lanes, masked_lanes, strides_reader
from ascot.asc.vector.operands import Operand, check_overlap, destination, forbid_overlap
from ascot.asc.vector.patterns import dense
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api

_read_strides = strides_reader(BinaryRepeatParams)


def _register_lanes(core: Core, size: int, repeats: Any, params: Any) -> Lanes:
    return masked_lanes(core, size, 0, repeats, _read_strides(core, params), is_set_mask=False)


_BITS, _MODE = Bits("sel_mask", "U"), Choice("sel_mode", SelMode)
_FROM_REGISTERS = Group(
    "lanes", _register_lanes, Int("repeat_times"), Struct("repeat_params", BinaryRepeatParams)
)


def _addressed_bits(core: Core, call: Instruction) -> LocalTensor:
    address, marks = (each.view(np.uint32)[0] for each in compare_register(core, call))
    if marks:
        message = f"{call.api} takes its bits from an address that was never written."
        core.fail("uninitialized", message, UNWRITTEN_FIX)
    return tensor_at(core, int(address), uint8)


@instruction(
    "Select",
    *(
        Form(DST, _BITS, SRC0, other, _MODE, extent)
        for other in (SRC1, Scalar("src1"))
        for extent in (COUNT, BINARY_REPEATS)
    ),
    Form(DST, _BITS, SRC0, _FROM_REGISTERS),
    Form(DST, SRC0, SRC1, _FROM_REGISTERS, Choice("sel_mode", SelMode, template=True)),
    dtypes=by_chip(FLOATS, a950=ALL),
)
def select(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    sel_mask: LocalTensor | None,
    src0: LocalTensor,
    src1: Any,
    sel_mode: SelMode = SelMode.VSEL_TENSOR_SCALAR_MODE,
) -> None:
    """dst = src0 where the lane's bit of `sel_mask` is 1, else `src1`, a tensor or a scalar.

    The last two forms take their lanes from the mask register, and the missing operand from the
    compare register. That holds the scalar, the bits (VSEL_CMPMASK_SPR), or the address of the bits
    (VSEL_TENSOR_TENSOR_MODE). But for VSEL_CMPMASK_SPR, a 910B and a 310P need the top 8 KB of UB
    left free.
    """
    size, reuses_bits = dst.dtype.size, sel_mode is SelMode.VSEL_CMPMASK_SPR
    with_scalar = not isinstance(src1, LocalTensor)
    if with_scalar != (sel_mode is SelMode.VSEL_TENSOR_SCALAR_MODE):
        wanted = "a tensor" if with_scalar else "a scalar"
        core.fail("invalid-argument", f"With {sel_mode.name}, src1 must be {wanted}.")
    if not lanes.total:
        return
    other, other_marks = src1, 0
    if src1 is None:
        octets, marks = compare_register(core, call)
        other, other_marks = octets.view(dst.dtype.numpy)[0], marks.view(f"u{size}")[0]
    elif sel_mask is None and not reuses_bits:
        sel_mask = _addressed_bits(core, call)
    where: slice | Array = lanes.positions() if lanes.strides else slice(lanes.total)
    bit_count = lanes.total if isinstance(where, slice) else int(where[-1]) + 1
    if reuses_bits:
        bit_count, where = min(bit_count, lanes.width), lanes.positions() % lanes.width
    else:
        core.require_free_ub(core.architecture.select_ub_bytes, call.api)

    call.issue(core, lanes.repeats)
    bits = None if sel_mask is None else Operand(core, sel_mask, dense(-(-bit_count // 8)))
    sources = (src0,) if with_scalar else (src0, src1)
    inputs = [Operand(core, src, lanes.pattern(i, size)) for i, src in enumerate(sources, 1)]
    output = destination(core, dst, lanes)
    if bits:
        forbid_overlap(core, output, bits, api("sel_mask"))
    for operand in inputs:
        check_overlap(core, output, operand)
    if not with_scalar:
        other, other_marks = inputs[1].values, inputs[1].marks
    octets, marks = (bits.values, bits.marks) if bits else compare_register(core, call)
    chosen, unknown = unpack(octets)[where], unpack(marks)[where]
    marks = np.where(chosen, inputs[0].marks, other_marks)
    marks[unknown] = np.iinfo(marks.dtype).max
    output.store(np.where(chosen, inputs[0].values, other), marks)
