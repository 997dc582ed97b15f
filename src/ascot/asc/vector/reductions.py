"""Sums, maxima and minima: of each block, of each repeat, and of a whole tensor."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.context import current, integer, member, not_modelled
from ascot.asc.dtypes import uint32
from ascot.asc.enums import ReduceOrder
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UINT16
from ascot.asc.vector.lanes import Lanes, Mask, count_lanes, masked_lanes, require_set_mask
from ascot.asc.vector.operands import Operand, check_finite, check_overlap, dtype_of
from ascot.asc.vector.patterns import dense, scattered
from ascot.base.arrays import Array
from ascot.base.integers import round_up
from ascot.sim.core import Core
from ascot.sim.pipes import V
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, BLOCK_BYTES, REPEAT_BYTES

_BLOCKS_PER_REPEAT = REPEAT_BYTES // BLOCK_BYTES
_MAX_WHOLE_TENSOR_REPEATS = UINT16


def _repeat_form(
    core: Core,
    size: int,
    mask: Any,
    repeats: int,
    block_stride: int,
    repeat_stride: int,
    *most: int,
) -> Lanes:
    strides = [
        integer(core, "src_blk_stride", block_stride, 0, UINT16),
        integer(core, "src_rep_stride", repeat_stride, 0, UINT16),
    ]
    return masked_lanes(core, size, mask, repeats, strides, *most)


def _read(core: Core, name: str, src: LocalTensor, lanes: Lanes) -> Operand:
    core.issue(V, name, lanes.repeats)
    return Operand(core, src, lanes.pattern(0, src.dtype.size))


def _spread(values: Array, lanes: Lanes, width: int) -> Array:
    """Lay the active lanes out in rows of `width`, with 0 in the others."""
    spread = np.zeros(lanes.repeats * lanes.width, values.dtype)
    spread[slice(values.size) if not lanes.strides else lanes.positions()] = values
    return spread.reshape(-1, width)


def _tree_sum(rows: Array) -> Array:
    """Add each row's neighbours pairwise, rounding at every level as the hardware does."""
    while rows.shape[1] > 1:
        pairs = rows[:, :-1:2] + rows[:, 1::2]
        rows = np.hstack([pairs, rows[:, -1:]]) if rows.shape[1] % 2 else pairs
    return rows[:, 0]


def _write(
    core: Core, dst: LocalTensor, offsets: Array, source: Operand, values: Array, arbitrary: Any
) -> Operand:
    """Store one row of results for each repeat. `dst` must be aligned to a row."""
    row = offsets.shape[1]
    output = Operand(core, dst, scattered(offsets, row), True, row * dst.dtype.size)
    check_overlap(core, output, source, shrinks=True)
    output.store(values.ravel(), arbitrary.ravel())
    return output


def _row_offsets(core: Core, repeats: int, row: int, dst_rep_stride: int) -> Array:
    stride = integer(core, "dst_rep_stride", dst_rep_stride, 0, UINT16)
    offsets: Array = np.arange(repeats)[:, None] * (stride * row) + np.arange(row)
    return offsets


def whole_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
    is_set_mask: bool = True,
) -> None:
    """Store one sum for each repeat, `dst_rep_stride` elements apart."""
    core = current()
    require_set_mask(core, is_set_mask)
    size = dtype_of(core, "whole_reduce_sum", dst=dst, src=src).size
    lanes = _repeat_form(core, size, mask, repeat_time, src_blk_stride, src_rep_stride)
    if lanes.total:
        source = _read(core, "whole_reduce_sum", src, lanes)
        sums = _tree_sum(_spread(source.values, lanes, lanes.width))
        arbitrary = source.marks.reshape(lanes.repeats, -1).any(axis=1)
        offsets = _row_offsets(core, lanes.repeats, 1, dst_rep_stride)
        check_finite(core, _write(core, dst, offsets, source, sums, arbitrary))


def block_reduce_sum(
    dst: LocalTensor,
    src: LocalTensor,
    repeat: int,
    mask: Mask,
    dst_rep_stride: int,
    src_blk_stride: int,
    src_rep_stride: int,
) -> None:
    """Store one sum for each 32-byte block. `dst_rep_stride` counts rows of 8 sums."""
    core = current()
    size = dtype_of(core, "block_reduce_sum", dst=dst, src=src).size
    lanes = _repeat_form(core, size, mask, repeat, src_blk_stride, src_rep_stride)
    if not lanes.total:
        return
    source, per_block = _read(core, "block_reduce_sum", src, lanes), BLOCK_BYTES // size
    sums = _tree_sum(_spread(source.values, lanes, per_block))
    arbitrary: Any = _spread(source.marks, lanes, per_block).any(axis=1)
    offsets = _row_offsets(core, lanes.repeats, _BLOCKS_PER_REPEAT, dst_rep_stride).ravel()
    # A block with no active lane is skipped, except on a 950, where its sum is 0.
    used = np.arange(sums.size)
    if core.architecture is not ARCH_950:
        used = np.unique(lanes.positions() // per_block)
    pattern = scattered(offsets[used], used.size // lanes.repeats)
    output = Operand(core, dst, pattern, True, _BLOCKS_PER_REPEAT * size)
    check_overlap(core, output, source, shrinks=True)
    output.store(sums[used], arbitrary[used])
    check_finite(core, output)


def _with_index(values: Array, indices: Array) -> Array:
    """Pair each value with its index, whose integer bits are stored in the value's own dtype."""
    return np.stack([values, indices.astype(f"u{values.itemsize}").view(values.dtype)], axis=1)


def _whole_extreme(name: str, locate: Callable[..., Any]) -> Callable[..., None]:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        mask: Mask,
        repeat_time: int,
        dst_rep_stride: int,
        src_blk_stride: int,
        src_rep_stride: int,
        order: ReduceOrder = ReduceOrder.ORDER_VALUE_INDEX,
        is_set_mask: bool = True,
    ) -> None:
        """Store each repeat's extreme and its first lane number, `dst_rep_stride` results apart."""
        core = current()
        require_set_mask(core, is_set_mask)
        size = dtype_of(core, name, dst=dst, src=src).size
        order = member(core, "order", order, ReduceOrder)
        if order >= ReduceOrder.ORDER_ONLY_VALUE and core.architecture is ARCH_310P:
            core.fail("unsupported", f"The {core.soc.family} has no {name} with {order.name}.")
        lanes = _repeat_form(core, size, mask, repeat_time, src_blk_stride, src_rep_stride)
        if not lanes.total:
            return
        source = _read(core, name, src, lanes)
        rows = source.values.reshape(lanes.repeats, -1)
        best = locate(rows, axis=1)
        indices = lanes.positions()[best]
        pairs = _with_index(rows[np.arange(lanes.repeats), best], indices)
        results = {
            ReduceOrder.ORDER_VALUE_INDEX: pairs,
            ReduceOrder.ORDER_INDEX_VALUE: pairs[:, ::-1],
            ReduceOrder.ORDER_ONLY_VALUE: pairs[:, :1],
            ReduceOrder.ORDER_ONLY_INDEX: indices[:, None],
        }[order]
        if order is ReduceOrder.ORDER_ONLY_INDEX:
            dst = dst.reinterpret_cast(uint32)
        row = results.shape[1]
        arbitrary = source.marks.reshape(lanes.repeats, -1).any(axis=1).repeat(row)
        offsets = _row_offsets(core, lanes.repeats, row, dst_rep_stride)
        _write(core, dst, offsets, source, results, arbitrary)

    call.__name__ = call.__qualname__ = name
    return call


def _count_or_mask(
    core: Core,
    size: int,
    /,
    count: Any = None,
    repeat_time: Any = None,
    src_rep_stride: Any = None,
    cal_index: bool = False,
    *,
    mask: Mask | None = None,
) -> tuple[Lanes, bool]:
    """Read `count[, cal_index]` or `mask, repeat_time, src_rep_stride[, cal_index]`."""
    if src_rep_stride is None and mask is None:
        return count_lanes(core, size, count), bool(cal_index or repeat_time)
    mask = count if mask is None else mask
    lanes = _repeat_form(
        core, size, mask, repeat_time, 1, src_rep_stride, _MAX_WHOLE_TENSOR_REPEATS
    )
    return lanes, cal_index


def _finish(
    core: Core, dst: LocalTensor, source: Operand, results: Array, scratch: LocalTensor, used: int
) -> Operand:
    """Leave `used` elements of scratch arbitrary, and store the results, which may overlap it."""
    arbitrary = np.full(results.size, source.marks.any())
    if used:
        size = round_up(used, BLOCK_BYTES // scratch.dtype.size)
        Operand(core, scratch, dense(size), writes=True).store(0, np.ones(size, bool))
    output = Operand(core, dst, dense(results.size), True, results.nbytes)
    output.store(results, arbitrary)
    return output


def reduce_sum(
    dst: LocalTensor, src: LocalTensor, shared_tmp_buffer: LocalTensor, *args: Any, **kwargs: Any
) -> None:
    """dst[0] = the sum over `count` elements, or over `mask, repeat_time, src_rep_stride`."""
    core = current()
    size = dtype_of(core, "reduce_sum", dst=dst, src=src, shared_tmp_buffer=shared_tmp_buffer).size
    lanes, with_index = _count_or_mask(core, size, *args, **kwargs)
    if with_index:
        core.fail(
            "invalid-argument", "reduce_sum takes count, or mask, repeat_time, src_rep_stride."
        )
    if not lanes.total:
        return
    source = _read(core, "reduce_sum", src, lanes)
    sums = _tree_sum(_spread(source.values, lanes, lanes.width))
    if core.architecture is ARCH_910B and not lanes.strides:  # adds in order, with no scratch
        total, used = np.add.accumulate(sums)[-1:], 0
    else:
        total, used = _tree_sum(sums[None]), _full_repeats(lanes)
    check_finite(core, _finish(core, dst, source, total, shared_tmp_buffer, used))


def _full_repeats(lanes: Lanes) -> int:
    """The repeat count that Huawei's formulas for scratch start from."""
    return lanes.repeats if lanes.strides else max(lanes.total // lanes.width, 1)


def _extreme_scratch(lanes: Lanes, with_index: bool, per_block: int) -> int:
    """Each round leaves a value and an index for each repeat; finding the index keeps them all."""
    pairs = 2 * _full_repeats(lanes)
    elements = round_up(pairs, per_block)
    while with_index and pairs > 2:
        pairs = 2 * -(-pairs // lanes.width)
        elements += round_up(pairs, per_block)
    return elements


def _extreme(name: str, locate: Callable[..., Any]) -> Callable[..., None]:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        shared_tmp_buffer: LocalTensor,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        """dst[0] = the extreme, and with `cal_index`, dst[1] = the bits of its first index."""
        core = current()
        size = dtype_of(core, name, dst=dst, src=src, shared_tmp_buffer=shared_tmp_buffer).size
        lanes, with_index = _count_or_mask(core, size, *args, **kwargs)
        if with_index and lanes.strides and lanes.strides[1] != _BLOCKS_PER_REPEAT:
            not_modelled(core, f"{name}'s index where repeats are not contiguous")
        if not lanes.total:
            return
        source = _read(core, name, src, lanes)
        best = [locate(source.values)]
        pair = _with_index(source.values[best], lanes.positions()[best])[0]
        used = _extreme_scratch(lanes, with_index, BLOCK_BYTES // size)
        if core.architecture is ARCH_950:
            used = 0
        _finish(core, dst, source, pair if with_index else pair[:1], shared_tmp_buffer, used)

    call.__name__ = call.__qualname__ = name
    return call


whole_reduce_max = _whole_extreme("whole_reduce_max", np.argmax)
whole_reduce_min = _whole_extreme("whole_reduce_min", np.argmin)
reduce_max = _extreme("reduce_max", np.argmax)
reduce_min = _extreme("reduce_min", np.argmin)
