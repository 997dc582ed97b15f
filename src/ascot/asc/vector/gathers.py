"""Gathers: by byte offsets, and by a pattern of bits."""

from typing import Any

import numpy as np

from ascot.asc.context import current, instance, integer
from ascot.asc.dtypes import DataType, uint8, uint16, uint32
from ascot.asc.memory.tensors import UNWRITTEN_FIX, LocalTensor
from ascot.asc.params import UINT16, UINT32, GatherMaskParams, UnaryRepeatParams, checked
from ascot.asc.vector.comparisons import unpack
from ascot.asc.vector.lanes import Mask, count_or_repeats, masked_lanes
from ascot.asc.vector.operands import Operand, check_overlap, destination, dtype_of, forbid_overlap
from ascot.asc.vector.patterns import Pattern, dense, scattered, strided
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.pipes import S, V
from ascot.sim.soc import ARCH_310P, ARCH_950, BLOCK_BYTES, REPEAT_BYTES

# fixed pattern -> (period, phase) of the lanes that it keeps
_FIXED_PATTERNS = {1: (2, 0), 2: (2, 1), 3: (4, 0), 4: (4, 1), 5: (4, 2), 6: (4, 3), 7: (1, 0)}
_KEEP_ALL = 7
_MAX_GATHER_MASK_LANES = 1 << 24


def _require_dtype(core: Core, role: str, tensor: LocalTensor, dtype: DataType) -> None:
    if instance(core, role, tensor, LocalTensor).dtype is not dtype:
        message = f"{role} must be {dtype}, got {tensor.dtype}."
        core.fail("invalid-argument", message, f"view it with reinterpret_cast({dtype}).")


def gather(
    dst: LocalTensor,
    src: LocalTensor,
    src_offset: LocalTensor,
    src_base: int,
    count: Mask | None = None,
    repeat_times: int | None = None,
    dst_rep_stride: int = 8,
    *,
    mask: Mask | None = None,
) -> None:
    """dst[i] = the element of `src` at byte `src_base + src_offset[i]`. Offsets are uint32."""
    core = current()
    size = dtype_of(core, "gather", dst=dst, src=src).size
    _require_dtype(core, "src_offset", src_offset, uint32)
    base = integer(core, "src_base", src_base, 0, UINT32)
    if repeat_times is None:
        lanes = count_or_repeats(core, size, UnaryRepeatParams, count, mask=mask)
    else:  # offsets lie densely, a full repeat's worth for each repeat
        dst_stride = integer(core, "dst_rep_stride", dst_rep_stride, 0, UINT16)
        strides = 1, 1, dst_stride, REPEAT_BYTES // size * uint32.size // BLOCK_BYTES
        lanes = masked_lanes(core, size, count if mask is None else mask, repeat_times, strides)
    if not lanes.total:
        return
    core.issue(V, "gather", lanes.repeats, lanes.width)
    offsets = Operand(core, src_offset, lanes.pattern(1, uint32.size))
    known = offsets.marks == 0  # an arbitrary offset gives an arbitrary lane
    addresses = offsets.values[known].astype(np.int64) + base
    if (odd := addresses[addresses % size != 0]).size:
        message = f"gather's byte offset {odd[0]} is not a multiple of the element size, {size}."
        core.fail("misaligned", message, "multiply element indices by the element size.")
    if core.architecture is ARCH_950 and size < uint32.size:
        integer(core, "Each offset", offsets.values[known].max(initial=0), 0, (size << 16) - 1)
    source = Operand(core, src, scattered(addresses // size)) if addresses.size else None
    output = destination(core, dst, lanes)
    check_overlap(core, output, offsets, shrinks=size < uint32.size)
    values = np.zeros(lanes.total, dst.dtype.numpy)
    marks = np.full(lanes.total, -1).astype(output.all_marks.dtype)
    if source:
        forbid_overlap(core, output, source, "src")
        values[known], marks[known] = source.values, source.marks
    output.store(values, marks)


def _kept_by_tensor(
    core: Core, pattern: LocalTensor, size: int, lanes: Pattern, repeat_bytes: int
) -> tuple[Array, Operand]:
    _require_dtype(core, "src1_pattern", pattern, uint16 if size == 2 else uint32)
    repeat, lane = np.divmod(np.arange(lanes.lanes), lanes.per_repeat)
    octets = scattered(repeat * repeat_bytes + lane // 8)
    bits = Operand(core, pattern.reinterpret_cast(uint8), octets)
    bit = np.arange(lanes.lanes) * 8 + lane % 8
    if unpack(bits.marks)[bit].any():
        message = f"gather_mask counts bits of {pattern.buffer.label} that were never written."
        core.fail("uninitialized", message, UNWRITTEN_FIX)
    return unpack(bits.values)[bit], bits


def _kept_by_number(core: Core, pattern: Any, lanes: Pattern) -> Array:
    number = integer(core, "A fixed src1_pattern", pattern, 1, _KEEP_ALL)
    if number == _KEEP_ALL and core.architecture is ARCH_310P:
        core.fail("unsupported", f"The {core.soc.family} has no gather_mask pattern {_KEEP_ALL}.")
    period, phase = _FIXED_PATTERNS[number]
    kept: Array = np.arange(lanes.lanes) % lanes.per_repeat % period == phase
    return kept


def gather_mask(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_pattern: LocalTensor | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
) -> int:
    """Pack the elements of `src0` that the pattern keeps into `dst`, and return their number.

    The pattern is a tensor of bits or a number from 1 to 7. A repeat covers 256 bytes, or with
    `reduce_mode`, `mask` elements (on a 310P, `mask` is then the total).
    """
    core = current()
    size = dtype_of(core, "gather_mask", dst=dst, src0=src0).size
    block_stride, repeats, repeat_stride, pattern_stride = checked(
        core, instance(core, "params", params, GatherMaskParams)
    )
    width = per_repeat = REPEAT_BYTES // size
    if reduce_mode and core.architecture is ARCH_310P:
        total = integer(core, "mask", mask, 0, UINT32)
        repeats = -(-total // width)
    else:
        per_repeat = integer(core, "mask", mask, 0, UINT32) if reduce_mode else width
        total = per_repeat * repeats
    if not total:
        return 0
    core.issue(V, "gather_mask", repeats * -(-per_repeat // width))
    core.pipes.stall(S, V, core.instruction.tick)  # S reads the number kept
    if total > _MAX_GATHER_MASK_LANES:  # far more than UB holds, and too many to lay out
        core.check_ub(src0.buffer, src0.address, src0.address + total * size, "gather_mask")
    lanes = strided(size, (1 << per_repeat) - 1, repeats, block_stride, repeat_stride)
    if lanes.lanes > total:
        offsets = np.arange(total) if lanes.offsets is None else lanes.offsets[:total]
        lanes = scattered(offsets, per_repeat)
    source, bits = Operand(core, src0, lanes), None
    if isinstance(src1_pattern, LocalTensor):
        step = pattern_stride * BLOCK_BYTES
        if core.architecture is ARCH_310P and (reduce_mode or step):
            step = width // 8  # this chip reads the bits with no gaps, whatever the stride
        kept, bits = _kept_by_tensor(core, src1_pattern, size, lanes, step)
    else:
        kept = _kept_by_number(core, src1_pattern, lanes)
    count = int(np.count_nonzero(kept))
    if count:
        output = Operand(core, dst, dense(count), writes=True)
        if dst.address > src0.address:  # from lower down, the packing never overtakes the reading
            forbid_overlap(core, output, source, "a later part of src0")
        if bits:
            forbid_overlap(core, output, bits, "src1_pattern")
        output.store(source.values[kept], source.marks[kept])
    return count
