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
from ascot.asc.vector.footprints import footprint
from ascot.asc.vector.lanes import COUNT, PLAIN_COUNT, Lanes, masked_lanes, strides_reader
from ascot.asc.vector.operands import Operand, destination, forbid_overlap
from ascot.asc.vector.patterns import dense
from ascot.asc.vector.scalar_operands import (
    CONFIG,
    FLEXIBLE,
    FLEXIBLE_COUNT,
    BinaryConfig,
    check_overlaps,
    read_sides,
)
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950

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
    *(
        Form(DST, _BITS, *items, template=spelling, chips=[ARCH_950])
        for extent, spelling in ((PLAIN_COUNT, FLEXIBLE_COUNT), (BINARY_REPEATS, FLEXIBLE))
        for items in (
            (Scalar("src0"), SRC1, _MODE, extent, CONFIG),
            (SRC0, SRC1, _MODE, Struct("config", BinaryConfig, template=True), extent),
        )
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
    src0: Any,
    src1: Any,
    config: BinaryConfig | None,
    sel_mode: SelMode = SelMode.VSEL_TENSOR_SCALAR_MODE,
) -> None:
    """dst = src0 where the lane's bit of `sel_mask` is 1, else `src1`, a tensor or a scalar.

    The last two forms take their lanes from the mask register, and the missing operand from the
    compare register. That holds the scalar, the bits (VSEL_CMPMASK_SPR), or the address of the bits
    (VSEL_TENSOR_TENSOR_MODE). But for VSEL_CMPMASK_SPR, a 910B and a 310P need the top 8 KB of UB
    left free. A 950 also takes the scalar as `src0`, or from the tensor that `config` names.
    """
    size, reuses_bits = dst.dtype.size, sel_mode is SelMode.VSEL_CMPMASK_SPR
    with_scalar = config is not None or not isinstance(src1, LocalTensor)
    if with_scalar != (sel_mode is SelMode.VSEL_TENSOR_SCALAR_MODE):
        wanted = "a tensor" if with_scalar else "a scalar"
        core.fail("invalid-argument", f"With {sel_mode.name}, src1 must be {wanted}.")
    if not lanes.total:
        return
    scalar_marks = 0
    if src1 is None:
        octets, marks = compare_register(core, call)
        src1, scalar_marks = octets.view(dst.dtype.numpy)[0], marks.view(f"u{size}")[0]
    elif sel_mask is None and not reuses_bits:
        sel_mask = _addressed_bits(core, call)
    where: slice | Array = lanes.positions() if lanes.strides else slice(lanes.total)
    bit_count = lanes.total if isinstance(where, slice) else int(where[-1]) + 1
    if reuses_bits:
        bit_count, where = min(bit_count, lanes.width), lanes.positions() % lanes.width
    else:
        core.require_free_ub(core.architecture.select_ub_bytes, call.api)

    sources = (src0,) if with_scalar else (src0, src1)
    call.issue(core, lanes.repeats, 0, () if config else footprint(lanes, dst, *sources))
    bits = None if sel_mask is None else Operand(core, sel_mask, dense(-(-bit_count // 8)))
    left, right = inputs = read_sides(core, lanes, (src0, src1), config)
    output = destination(core, dst, lanes)
    if bits:
        forbid_overlap(core, output, bits, api("sel_mask"))
    check_overlaps(core, output, inputs)
    octets, marks = (bits.values, bits.marks) if bits else compare_register(core, call)
    chosen, unknown = unpack(octets)[where], unpack(marks)[where]
    marks = np.where(chosen, left.marks, right.marks | scalar_marks)
    marks[unknown] = np.iinfo(marks.dtype).max
    output.store(np.where(chosen, left.values, right.values), marks)
