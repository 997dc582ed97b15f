"""Vector instructions that fill or rearrange UB without computing."""

from typing import Any

import numpy as np

from ascot.asc.context import current, instance, integer, not_modelled, scalar_of
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UINT8, BrcbRepeatParams, CopyRepeatParams, UnaryRepeatParams, checked
from ascot.asc.vector.elementwise import Operation, apply
from ascot.asc.vector.lanes import Lanes, Mask, count_lanes, count_or_repeats
from ascot.asc.vector.operands import Operand, check_overlap, destination, dtype_of, forbid_overlap
from ascot.asc.vector.patterns import dense
from ascot.sim.pipes import V
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES, REPEAT_BYTES

_BLOCKS_PER_REPEAT = REPEAT_BYTES // BLOCK_BYTES
_TRANSPOSE_SIDE = 16

COPY = Operation("copy", lambda x: x, lambda marks, x: marks)


def duplicate(
    dst: LocalTensor,
    scalar: Any,
    count: Mask | None = None,
    repeat_times: int | None = None,
    dst_block_stride: int = 1,
    dst_repeat_stride: int = 8,
    is_set_mask: bool = True,
    *,
    mask: Mask | None = None,
) -> None:
    """Fill `count` elements with `scalar`, or the lanes of `mask, repeat_times` and two strides."""
    core = current()
    dtype = dtype_of(core, "duplicate", dst=dst)
    params = None
    if repeat_times is not None:
        params = UnaryRepeatParams(dst_block_stride, 0, dst_repeat_stride, 0)
    lanes = count_or_repeats(
        core, dtype.size, UnaryRepeatParams, count, repeat_times, params, is_set_mask, mask=mask
    )
    scalar = scalar_of(core, scalar, dtype)
    if lanes.total:
        core.issue(V, "duplicate", lanes.repeats)
        destination(core, dst, lanes).store(scalar)


def create_vec_index(dst: LocalTensor, first_value: Any, count: int) -> None:
    """dst[i] = first_value + i."""
    core = current()
    dtype = dtype_of(core, "create_vec_index", dst=dst)
    first, lanes = scalar_of(core, first_value, dtype), count_lanes(core, dtype.size, count)
    if lanes.total:
        core.issue(V, "create_vec_index", lanes.repeats)
        destination(core, dst, lanes).store((first + np.arange(lanes.total)).astype(dtype.numpy))


def copy(
    dst: LocalTensor,
    src: LocalTensor,
    mask: Mask,
    repeat_time: int,
    repeat_params: CopyRepeatParams,
    is_set_mask: bool = True,
) -> None:
    """Copy the masked lanes of each repeat within UB."""
    core = current()
    size = dtype_of(core, "copy", dst=dst, src=src).size
    lanes = count_or_repeats(
        core, size, CopyRepeatParams, mask, repeat_time, repeat_params, is_set_mask
    )
    apply(core, COPY, lanes, dst, (src,))


def brcb(
    dst: LocalTensor, src0: LocalTensor, repeat_times: int, repeat_params: BrcbRepeatParams
) -> None:
    """In each repeat, take the next 8 elements of `src0` and fill one block with each."""
    core = current()
    size = dtype_of(core, "brcb", dst=dst, src0=src0).size
    strides = checked(core, instance(core, "repeat_params", repeat_params, BrcbRepeatParams))
    repeats = integer(core, "The repeat count", repeat_times, 0, UINT8)
    lanes = Lanes(0, REPEAT_BYTES // size, repeats, strides=strides).unmasked()
    if not lanes.total:
        return
    if core.architecture is ARCH_310P:
        core.require_free_ub(core.architecture.select_ub_bytes, "brcb")
    core.issue(V, "brcb", lanes.repeats)
    source = Operand(core, src0, dense(lanes.repeats * _BLOCKS_PER_REPEAT))
    output = destination(core, dst, lanes)
    forbid_overlap(core, output, source, "src0")
    per_block = BLOCK_BYTES // size
    output.store(source.values.repeat(per_block), source.marks.repeat(per_block))


def transpose(dst: LocalTensor, src: LocalTensor, *args: Any, **kwargs: Any) -> None:
    """Transpose a 16 by 16 matrix of 16-bit elements, in place if `dst` is `src`."""
    core = current()
    if args or kwargs:
        not_modelled(core, "the enhanced transpose, with a buffer and parameters")
    dtype_of(core, "transpose", dst=dst, src=src)
    core.issue(V, "transpose", 2)
    pattern = dense(_TRANSPOSE_SIDE**2)
    source, output = Operand(core, src, pattern), Operand(core, dst, pattern, writes=True)
    check_overlap(core, output, source)
    order = np.arange(pattern.lanes).reshape(_TRANSPOSE_SIDE, -1).T.ravel()
    output.store(source.values[order], source.marks[order])
