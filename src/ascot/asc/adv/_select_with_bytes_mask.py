"""SelectWithBytesMask, from GatherMask, Cast, Compare and Select."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ascot.asc.context import current, instance, scalar_of
from ascot.asc.dtypes import float16, float32, int16, int32, uint8, uint16
from ascot.asc.enums import CMPMODE, PipeID, RoundMode, SelMode
from ascot.asc.memory.sync import pipe_barrier
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UINT32, GatherMaskParams, Record, checked
from ascot.asc.registry import record
from ascot.asc.vector.casts import cast
from ascot.asc.vector.comparisons import compare_scalar, select
from ascot.asc.vector.gathers import gather_mask
from ascot.asc.vector.operands import dtype_of
from ascot.base.integers import round_up
from ascot.base.scalars import as_integer
from ascot.sim.core import Core
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES, REPEAT_BYTES

_NAME = "select_with_bytes_mask"
# By element size, the view of a mask that has a cast towards float16.
_MASK_VIEWS = {1: uint8, 2: int16, 4: int32}
_MASK_ROW_MULTIPLE = 16
_KEEP_ALL = 7
_HALVES_PER_REPEAT = REPEAT_BYTES // float16.size
_MAX_CHUNK = 255 * _HALVES_PER_REPEAT
_LEAST_USEFUL_CHUNK = 4096
_MIN_SCRATCH_BYTES = 1024


@record(in_header=True)
@dataclass(slots=True)
class SelectWithBytesMaskShapeInfo(Record):
    """The number of rows, and the elements in a row of the source and of the mask."""

    limits = (UINT32,) * 3
    first_axis: int = 0
    src_last_axis: int = 0
    mask_last_axis: int = 0


def _packed_mask_bytes(count: int, mask_type_size: int) -> int:
    return round_up(count * mask_type_size, BLOCK_BYTES)


def get_select_with_bytes_mask_max_min_tmp_size(
    src_shape: Sequence[int],
    mask_shape: Sequence[int],
    mask_type_size: int,
    is_reuse_mask: bool = True,
) -> tuple[int, int]:
    """On the host: the greatest and the least useful scratch, in bytes. Any size between works."""
    name = "get_select_with_bytes_mask_max_min_tmp_size"
    src, mask = (
        tuple(as_integer(size, name, "each size in a shape") for size in shape)
        for shape in (src_shape, mask_shape)
    )
    if not src or not mask or min(src + mask) < 0:
        raise ValueError(f"{name}: shapes need an axis and no negative size, got {src} and {mask}")
    if math.prod(src[:-1]) != math.prod(mask[:-1]) or mask[-1] < src[-1]:
        raise ValueError(
            f"{name}: the mask needs the source's number of rows, each at least as long; "
            f"got a source of shape {src} and a mask of shape {mask}"
        )
    if mask_type_size not in _MASK_VIEWS:
        raise ValueError(f"{name}: mask_type_size must be 1, 2 or 4, got {mask_type_size!r}")
    count = math.prod(src)
    copies_mask = mask[-1] != src[-1] and mask[-1] > 1 and not is_reuse_mask
    extra = _packed_mask_bytes(count, mask_type_size) if copies_mask else 0
    greatest, least = (
        max(_MIN_SCRATCH_BYTES, float16.size * round_up(chunk, BLOCK_BYTES) + 2 * REPEAT_BYTES)
        for chunk in (count, min(count, _LEAST_USEFUL_CHUNK))
    )
    return greatest + extra, least + extra


def _check_shapes(
    core: Core, dst: LocalTensor, src: LocalTensor, mask: LocalTensor, axes: list[int]
) -> None:
    rows, src_row, mask_row = axes
    rules = {
        f"first_axis * src_last_axis must be the source's size, {src.get_size()}": (
            rows * src_row == src.get_size()
        ),
        f"first_axis * mask_last_axis must be the mask's size, {mask.get_size()}": (
            rows * mask_row == mask.get_size()
        ),
        f"dst must hold the source, but its size is {dst.get_size()}": (
            dst.get_size() >= src.get_size()
        ),
        "mask_last_axis must be at least src_last_axis": mask_row >= src_row,
        f"a row of the {src.dtype} source must be a multiple of {BLOCK_BYTES} bytes": (
            src_row * src.dtype.size % BLOCK_BYTES == 0
        ),
        f"a row of the {mask.dtype} mask must be a multiple of {BLOCK_BYTES} bytes": (
            mask_row * mask.dtype.size % BLOCK_BYTES == 0
        ),
        f"mask_last_axis must be a multiple of {_MASK_ROW_MULTIPLE}": (
            mask_row % _MASK_ROW_MULTIPLE == 0
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            core.fail(
                "invalid-argument",
                f"In {_NAME}, {rule}. The shape info is ({rows}, {src_row}, {mask_row}).",
                "pad the rows, and give a tensor from a larger buffer its size with set_size.",
            )


def _overlap(a: LocalTensor, b: LocalTensor, a_bytes: int) -> bool:
    return a.address < b.address + b.get_length() and b.address < a.address + a_bytes


def _check_overlap(
    core: Core, dst: LocalTensor, src: LocalTensor, mask: LocalTensor, scratch: LocalTensor
) -> None:
    size = src.get_length()
    if dst.address != src.address and _overlap(dst, src, size):
        core.fail("invalid-argument", f"{_NAME}'s dst must be the source, or apart from it.")
    if _overlap(dst, mask, size):
        core.fail("invalid-argument", f"{_NAME}'s dst must not overlap the mask.")
    for tensor, length in ((dst, size), (src, size), (mask, mask.get_length())):
        if _overlap(tensor, scratch, length):
            message = f"{_NAME}'s shared_tmp_buffer must not overlap dst, the source or the mask."
            core.fail("invalid-argument", message)


def _select_run(
    dst: LocalTensor,
    src: LocalTensor,
    scalar: Any,
    keep_src: CMPMODE,
    mask: LocalTensor,
    scratch: LocalTensor,
    count: int,
) -> None:
    """Select over `count` consecutive elements, as many at a time as the scratch allows."""
    # Compare reads on to the end of a repeat, and chunks of a 1-byte mask start on a block.
    fits = (scratch.get_size() - REPEAT_BYTES) // float16.size
    step = min(_MAX_CHUNK, fits - fits % BLOCK_BYTES)
    halves, narrowed = scratch.reinterpret_cast(float16), scratch.reinterpret_cast(int16)
    for start in range(0, count, step):
        chunk, part = min(step, count - start), mask[start:]
        pipe_barrier(PipeID.PIPE_V)
        if part.dtype is int32:  # this cast saturates, so no true value becomes 0
            cast(narrowed, part, RoundMode.CAST_NONE, chunk)
            pipe_barrier(PipeID.PIPE_V)
            part = narrowed
        # From int16, a 950 has only the modes that round, and a 310P only CAST_NONE.
        rounds = part.dtype is int16 and current().architecture is not ARCH_310P
        cast(halves, part, RoundMode.CAST_RINT if rounds else RoundMode.CAST_NONE, chunk)
        pipe_barrier(PipeID.PIPE_V)
        compare_scalar(scratch, halves, 0, keep_src, round_up(chunk, _HALVES_PER_REPEAT))
        pipe_barrier(PipeID.PIPE_V)
        select(dst[start:], scratch, src[start:], scalar, SelMode.VSEL_TENSOR_SCALAR_MODE, chunk)


def select_with_bytes_mask(
    dst: LocalTensor,
    src0: Any,
    src1: Any,
    mask: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    info: SelectWithBytesMaskShapeInfo,
    is_reuse_mask: bool = True,
) -> None:
    """dst = src0 where the mask's element is 0, else src1. One of the two is a scalar.

    The mask's rows may be longer than the source's. Only then, and only with `is_reuse_mask`, may
    the mask be overwritten. `dst` may be the source tensor.
    """
    core = current()
    if isinstance(src0, LocalTensor) == isinstance(src1, LocalTensor):
        core.fail("invalid-argument", f"Of {_NAME}'s src0 and src1, exactly one is a scalar.")
    src, scalar, keep_src = (
        (src0, src1, CMPMODE.EQ) if isinstance(src0, LocalTensor) else (src1, src0, CMPMODE.NE)
    )
    dtype = dtype_of(core, "select", dst=dst, src=src)
    if dtype not in (float16, float32):
        core.fail("unsupported", f"{_NAME} takes float16 or float32 values, not {dtype}.")
    scalar = scalar_of(core, scalar, dtype)
    mask_size = instance(core, "mask", mask, LocalTensor).dtype.size
    if not mask.dtype.integral or mask_size not in _MASK_VIEWS:
        message = f"{_NAME}'s mask is bool or an integer of up to 32 bits, not {mask.dtype}."
        core.fail("unsupported", message)
    scratch = instance(core, "shared_tmp_buffer", shared_tmp_buffer, LocalTensor)
    scratch = scratch.reinterpret_cast(uint8)
    axes = checked(core, instance(core, "info", info, SelectWithBytesMaskShapeInfo))
    _check_shapes(core, dst, src, mask, axes)
    rows, src_row, mask_row = axes
    count = rows * src_row
    if not count:
        return
    _check_overlap(core, dst, src, mask, scratch)

    gathers = src_row != mask_row and core.architecture is not ARCH_310P
    extra = _packed_mask_bytes(count, mask_size) if gathers and not is_reuse_mask else 0
    if scratch.get_size() < _MIN_SCRATCH_BYTES + extra:
        core.fail(
            "invalid-argument",
            f"{_NAME} needs {_MIN_SCRATCH_BYTES + extra} bytes of shared_tmp_buffer here, "
            f"got {scratch.get_size()}.",
            "size it with get_select_with_bytes_mask_max_min_tmp_size.",
        )
    if gathers:
        kept = mask if is_reuse_mask else scratch
        pipe_barrier(PipeID.PIPE_V)
        gather_mask(
            kept.reinterpret_cast(uint16),
            mask.reinterpret_cast(uint16),
            _KEEP_ALL,
            True,
            src_row * mask_size // uint16.size,
            GatherMaskParams(1, rows, mask_row * mask_size // BLOCK_BYTES, 0),
        )
        mask, scratch = kept, scratch[extra:]
    mask = mask.reinterpret_cast(_MASK_VIEWS[mask_size])
    if gathers or src_row == mask_row:
        rows, src_row = 1, count
    for row in range(rows):
        at = row * src_row
        _select_run(dst[at:], src[at:], scalar, keep_src, mask[row * mask_row :], scratch, src_row)
