"""Instructions that fill or copy UB without computing."""

from typing import Any

from ascot.asc.context import integer
from ascot.asc.declare import Form, Group, Instruction, Int, Local, Scalar, Struct, instruction
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UINT8, UINT16, BrcbRepeatParams, CopyRepeatParams, checked
from ascot.asc.registry import ALL, FLOATS, WORDS, by_chip
from ascot.asc.vector.elementwise import DST, SRC, Operation, apply
from ascot.asc.vector.footprints import footprint
from ascot.asc.vector.lanes import (
    BLOCKS_PER_REPEAT,
    COUNT,
    COUNT_OR_REGISTER,
    LANE_MASK,
    MAX_LANES,
    PLAIN_COUNT,
    SET_MASK,
    Lanes,
    masked_lanes,
    repeats,
)
from ascot.asc.vector.operands import Operand, destination, forbid_overlap
from ascot.asc.vector.patterns import dense
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, ARCH_950, BLOCK_BYTES, REPEAT_BYTES

COPY = Operation(lambda x: x, lambda marks, x: marks)


def _filled_lanes(
    core: Core, size: int, mask: Any, times: Any, block: Any, repeat: Any, is_set_mask: Any = True
) -> Lanes:
    strides = (
        integer(core, api("dst_block_stride"), block, 0, UINT16),
        integer(core, api("dst_repeat_stride"), repeat, 0, UINT8),
    )
    return masked_lanes(core, size, mask, times, strides, UINT8, is_set_mask)


_FILLED = (
    LANE_MASK,
    Int("repeat_times"),
    Int("dst_block_stride", default=1),
    Int("dst_repeat_stride", default=BLOCKS_PER_REPEAT),
)


@instruction(
    "Duplicate",
    Form(DST, Scalar("scalar"), PLAIN_COUNT),
    Form(DST, Scalar("scalar"), Group("lanes", _filled_lanes, *_FILLED, SET_MASK)),
    Form(DST, Scalar("scalar"), COUNT, only="python"),
    Form(DST, SRC, PLAIN_COUNT, chips=[ARCH_950]),
    dtypes=by_chip(f"{WORDS} bfloat16", a950=ALL),
)
def duplicate(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    scalar: Any,
    src: LocalTensor | None,
) -> None:
    """Fill the lanes with `scalar`. A 950 also takes a tensor, and uses its first element."""
    if not lanes.total:
        return
    call.issue(core, lanes.repeats, 0, footprint(lanes, dst))
    marks = 0
    if src is not None:
        element = Operand(core, src, dense(1), False, src.dtype.size)
        scalar, marks = element.values[0], element.marks[0]
    destination(core, dst, lanes).store(scalar, marks)


@instruction(
    "CreateVecIndex",
    Form(DST, Scalar("first_value"), PLAIN_COUNT),
    Form(DST, Scalar("first_value"), Group("lanes", _filled_lanes, *_FILLED)),
    dtypes=by_chip(f"{FLOATS} int16 int32", a950=f"{FLOATS} int16 int32 int8 int64"),
)
def create_vec_index(
    core: Core, call: Instruction, lanes: Lanes, dst: LocalTensor, first_value: Any
) -> None:
    """dst[i] = first_value + i, where i counts the masked lanes too."""
    if lanes.total:
        call.issue(core, lanes.repeats)
        values = first_value + lanes.positions()
        destination(core, dst, lanes).store(values.astype(dst.dtype.numpy))


@instruction(
    "Copy",
    Form(DST, SRC, repeats(CopyRepeatParams, "repeat_time")),
    Form(DST, SRC, COUNT_OR_REGISTER, chips=[ARCH_950]),
    dtypes=by_chip(f"{WORDS} bfloat16", "", ALL),
)
def copy(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    repeat_time: int,
) -> None:
    """Copy the lanes within UB.

    In the counter mode, unlike in other calls, the mask is the number of elements in each repeat.
    """
    if lanes.counted and lanes.total:
        times = integer(core, api("repeat_time"), repeat_time, 0, UINT8)
        total = integer(core, "The number of elements", lanes.total * times, 0, MAX_LANES)
        lanes = Lanes(total, lanes.total, times, (1 << lanes.total) - 1, lanes.strides)
    apply(core, call, COPY, lanes, dst, (src,))


@instruction(
    "Brcb",
    Form(
        DST, Local("src0"), Int("repeat_times", 0, UINT8), Struct("repeat_params", BrcbRepeatParams)
    ),
    dtypes=by_chip(f"{WORDS} bfloat16", WORDS, ALL),
)
def brcb(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    repeat_times: int,
    repeat_params: BrcbRepeatParams,
) -> None:
    """In each repeat, take the next 8 elements of `src0` and fill one block with each.

    A block stride of 0 counts as 1.
    """
    size, (block_stride, repeat_stride) = dst.dtype.size, checked(core, repeat_params)
    strides = block_stride or 1, repeat_stride
    lanes = Lanes(0, REPEAT_BYTES // size, repeat_times, strides=strides).unmasked()
    if not lanes.total:
        return
    if core.architecture is ARCH_310P:
        core.require_free_ub(core.architecture.select_ub_bytes, call.api)
    call.issue(core, lanes.repeats, 0, footprint(lanes, dst))
    source = Operand(core, src0, dense(lanes.repeats * BLOCKS_PER_REPEAT))
    output = destination(core, dst, lanes)
    forbid_overlap(core, output, source, "src0")
    per_block = BLOCK_BYTES // size
    output.store(source.values.repeat(per_block), source.marks.repeat(per_block))
