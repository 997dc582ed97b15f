"""Gathers and scatters, by byte offsets."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascot.asc.context import integer
from ascot.asc.declare import (
    Flag,
    Form,
    Group,
    Instruction,
    Int,
    Local,
    Scratch,
    Struct,
    instruction,
    per_lane,
    per_repeat,
)
from ascot.asc.dtypes import uint32
from ascot.asc.memory.tensors import UNWRITTEN_FIX, LocalTensor
from ascot.asc.params import UINT8, UINT16, UINT32, Record, checked
from ascot.asc.registry import ALL, WORDS, by_chip, record
from ascot.asc.vector.elementwise import DST, SRC, SRC0, SRC1
from ascot.asc.vector.lanes import (
    BLOCKS_PER_REPEAT,
    LANE_MASK,
    PLAIN_COUNT,
    Lanes,
    masked_lanes,
)
from ascot.asc.vector.operands import Operand, check_overlap, destination, forbid_overlap
from ascot.asc.vector.patterns import dense, scattered
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_910B, ARCH_950, BLOCK_BYTES, REPEAT_BYTES


def _gathered_lanes(core: Core, size: int, mask: Any, times: Any, stride: Any) -> Lanes:
    """Offsets lie densely, a full repeat's worth for each repeat."""
    stride = integer(core, api("dst_rep_stride"), stride, 0, UINT16)
    strides = 1, 1, stride, REPEAT_BYTES // size * uint32.size // BLOCK_BYTES
    return masked_lanes(core, size, mask, times, strides)


def _elements(core: Core, call: Instruction, offsets: Array, base: int, size: int) -> Array:
    """Turn byte offsets into the numbers of elements of `size` bytes."""
    addresses = offsets.astype(np.int64) + base
    if (odd := addresses[addresses % size != 0]).size:
        message = f"{call.api}'s byte offset {odd[0]} is not a multiple of {size}."
        core.fail("misaligned", message, "multiply element indices by the element size.")
    if core.architecture is ARCH_950 and size < uint32.size:
        integer(core, "Each offset", offsets.max(initial=0), 0, (size << 16) - 1)
    return addresses // size


_GATHERED = DST, SRC, Local("src_offset", uint32), Int("src_base", 0, UINT32)
_REPEATS = LANE_MASK, Int("repeat_times"), Int("dst_rep_stride", default=BLOCKS_PER_REPEAT)


@instruction(
    "Gather",
    Form(*_GATHERED, PLAIN_COUNT),
    Form(*_GATHERED, Group("lanes", _gathered_lanes, *_REPEATS)),
    dtypes=by_chip(f"{WORDS} bfloat16", WORDS, ALL),
    cycles=per_lane(1 / 5),
)
def gather(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    src_offset: LocalTensor,
    src_base: int,
) -> None:
    """dst[i] = the element of `src` at byte `src_base + src_offset[i]`."""
    size = dst.dtype.size
    if not lanes.total:
        return
    call.issue(core, lanes.repeats, lanes.width)
    offsets = Operand(core, src_offset, lanes.pattern(1, uint32.size))
    known = offsets.marks == 0  # an arbitrary offset gives an arbitrary lane
    elements = _elements(core, call, offsets.values[known], src_base, size)
    source = Operand(core, src, scattered(elements)) if elements.size else None
    output = destination(core, dst, lanes)
    check_overlap(core, output, offsets, shrinks=size < uint32.size)
    values = np.zeros(lanes.total, dst.dtype.numpy)
    marks = np.full(lanes.total, -1).astype(f"u{size}")
    if source:
        forbid_overlap(core, output, source, "src")
        values[known], marks[known] = source.values, source.marks
    output.store(values, marks)


def _scattered_lanes(core: Core, size: int, mask: Any, times: Any, stride: Any) -> Lanes:
    return _gathered_lanes(
        core, size, mask, times, integer(core, api("src_rep_stride"), stride, 0, UINT8)
    )


_SCATTERED = DST, SRC, Local("dst_offset", uint32), Int("dst_base", 0, UINT32)


@instruction(
    "Scatter",
    Form(*_SCATTERED, PLAIN_COUNT),
    Form(*_SCATTERED, Group("lanes", _scattered_lanes, *_REPEATS[:2], Int("src_rep_stride"))),
    dtypes=by_chip("", "float16 float32 uint16 uint32", ALL),
    cycles=per_lane(1 / 5),
)
def scatter(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    dst_offset: LocalTensor,
    dst_base: int,
) -> None:
    """Store src[i] at byte `dst_base + dst_offset[i]` of `dst`.

    An element that several lanes are stored in is left with an arbitrary value.
    """
    if not lanes.total:
        return
    call.issue(core, lanes.repeats, lanes.width)
    offsets = Operand(core, dst_offset, lanes.pattern(1, uint32.size))
    if offsets.marks.any():
        message = f"{call.api} stores at offsets that were never written."
        core.fail("uninitialized", message, UNWRITTEN_FIX)
    source = Operand(core, src, lanes.pattern(0, src.dtype.size))
    elements = _elements(core, call, offsets.values, dst_base, dst.dtype.size)
    output = Operand(core, dst, scattered(elements), True)
    forbid_overlap(core, output, source, "src")
    marks = source.marks.copy()
    marks[np.bincount(elements)[elements] > 1] = np.iinfo(marks.dtype).max
    output.store(source.values, marks)


@record()
@dataclass(slots=True)
class GatherRepeatParams(Record):
    """The destination strides of `gatherb`, in blocks. A block stride of 0 counts as 1."""

    limits = (UINT8, UINT8)
    dst_blk_stride: int = 1
    dst_rep_stride: int = 8


def _gathered_blocks(
    core: Core, call: Instruction, src: LocalTensor, offset: LocalTensor, blocks: int
) -> Operand:
    """Return the elements of the blocks of `src` that start at these byte offsets."""
    offsets = Operand(core, offset, dense(blocks))
    if offsets.marks.any():
        message = f"{call.api} reads at offsets that were never written."
        core.fail("uninitialized", message, UNWRITTEN_FIX)
    per_block = BLOCK_BYTES // src.dtype.size
    starts = _elements(core, call, offsets.values, 0, BLOCK_BYTES) * per_block
    return Operand(core, src, scattered(starts[:, None] + np.arange(per_block)))


@instruction(
    "Gatherb",
    Form(
        DST,
        SRC0,
        Local("offset", uint32),
        Int("repeat_times", 0, UINT8),
        Struct("repeat_params", GatherRepeatParams),
    ),
    dtypes=by_chip("uint16 uint32", "", ALL),
    cycles=per_repeat(3),
)
def gatherb(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    offset: LocalTensor,
    repeat_times: int,
    repeat_params: GatherRepeatParams,
) -> None:
    """In each repeat, gather the 8 blocks of `src0` that start at the next 8 byte offsets."""
    block_stride, repeat_stride = checked(core, repeat_params)
    strides = block_stride or 1, repeat_stride
    lanes = Lanes(0, REPEAT_BYTES // dst.dtype.size, repeat_times, strides=strides).unmasked()
    if not lanes.total:
        return
    call.issue(core, repeat_times)
    source = _gathered_blocks(core, call, src0, offset, repeat_times * BLOCKS_PER_REPEAT)
    output = destination(core, dst, lanes)
    forbid_overlap(core, output, source, "src0")
    output.store(source.values, source.marks)


@instruction(
    "BilinearInterpolation",
    Form(
        DST,
        SRC0,
        Local("src0_offset", uint32),
        SRC1,
        LANE_MASK,
        Int("h_repeat", 1, UINT8),
        Flag("repeat_mode"),
        Int("dst_blk_stride", 0, UINT16),
        Int("v_r_offset", 128, UINT16),
        Int("v_repeat", 1, UINT8),
        Scratch("shared_tmp_buffer"),
    ),
    dtypes=by_chip("float16"),
    cycles=per_repeat(5),
)
def bilinear_interpolation(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    src0_offset: LocalTensor,
    src1: LocalTensor,
    mask: Any,
    h_repeat: int,
    repeat_mode: bool,
    dst_blk_stride: int,
    v_r_offset: int,
    v_repeat: int,
    shared_tmp_buffer: LocalTensor,
) -> None:
    """Gather rows of 8 blocks, multiply them by weights, and add each `h_repeat` rows together.

    `src1` has a weight for each row, or with `repeat_mode`, for each block. The `v_repeat` sums are
    stored `v_r_offset` elements apart. On a 910B the gathered rows overwrite the scratch.
    """
    rows, size = v_repeat * h_repeat, dst.dtype.size
    strides = dst_blk_stride, v_r_offset * size // BLOCK_BYTES
    lanes = masked_lanes(core, size, mask, v_repeat, strides)
    if not lanes.total:
        return
    call.issue(core, rows)
    source = _gathered_blocks(core, call, src0, src0_offset, rows * BLOCKS_PER_REPEAT)
    weights = Operand(core, src1, dense(rows * (BLOCKS_PER_REPEAT if repeat_mode else 1)))
    each = rows * lanes.width // weights.values.size
    shape = v_repeat, h_repeat, lanes.width
    products = (source.values * weights.values.repeat(each)).reshape(shape)
    arbitrary = (source.marks | weights.marks.repeat(each)).reshape(shape).any(axis=1)
    sums, used = np.add.accumulate(products, axis=1)[:, -1], rows * REPEAT_BYTES
    if core.architecture is ARCH_910B:
        Operand(core, shared_tmp_buffer, dense(used), True).store(0, np.ones(used, bool))
    active = lanes.positions()
    destination(core, dst, lanes).store(sums.ravel()[active], np.ravel(arbitrary)[active])
