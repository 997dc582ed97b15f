"""The forms of `data_copy` that change the layout of their data.

| the third argument | what the copy does |
|---|---|
| two lists of SliceInfo, and `dim_value` | moves a strided slice of several axes, either way |
| Nd2NzParams | moves matrices into UB, as columns that are one block wide |
| Nz2NdParamsFull | moves matrices out of UB, from columns that are 16 elements wide |
| NdDmaParams, in C++ on a 950 | moves up to 5 axes into UB, with any strides and with padding |
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

import numpy as np

from ascot import _machine
from ascot.asc.context import current, instance, integer, member, not_modelled
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor
from ascot.asc.params import UINT12, UINT16, UINT32, Record, checked
from ascot.asc.registry import enumeration, handwritten, record
from ascot.base.arrays import Array
from ascot.base.dtypes import bits_dtype
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950, BLOCK_BYTES

Tensor = GlobalTensor | LocalTensor
_NAME = "data_copy"
_MOST_SLICED_ROWS, _MOST_AXES, _NZ_WIDTH = 1536, 8, 16
_UINT20, _UINT21, _UINT40 = 2**20 - 1, 2**21 - 1, 2**40 - 1


@record(in_header=True)
@dataclass(slots=True)
class SliceInfo(Record):
    """One axis of a slice, innermost first. `end_index` is inclusive, and `stride` is a gap.

    `burst_len` counts blocks on the first axis, and is 1 on the others. If the first axis has a
    `shape_value` of 0, the sizes come from the tensor's ShapeInfo.
    """

    limits = (UINT32,) * 5
    start_index: int = 0
    end_index: int = 31
    stride: int = 0
    burst_len: int = 32
    shape_value: int = 0


@record()
@dataclass(slots=True)
class Nd2NzParams(Record):
    """`nd_num` matrices of `n_value` rows. C0 and N strides count blocks, others elements."""

    limits = (UINT12, 16384, UINT16, UINT16, UINT16, 16384, 16384, UINT16)
    nd_num: int = 0
    n_value: int = 0
    d_value: int = 0
    src_nd_matrix_stride: int = 0
    src_d_value: int = 0
    dst_nz_c0_stride: int = 0
    dst_nz_n_stride: int = 0
    dst_nz_matrix_stride: int = 0


@record()
@dataclass(slots=True)
class Nz2NdParamsFull(Record):
    """`nd_num` matrices of `n_value` rows. The source's strides count 256 and 16 elements."""

    limits = (UINT12, 8192, 8192, 512, 4096, UINT16, UINT16)
    nd_num: int = 1
    n_value: int = 0
    d_value: int = 0
    src_nd_matrix_stride: int = 1
    src_n_stride: int = 0
    dst_d_stride: int = 0
    dst_nd_matrix_stride: int = 1


@record()
@dataclass(slots=True)
class LoopModeParams(Record):
    """Two loops around a copy. The first is the inner one. Strides are in bytes, start to start."""

    limits = (_UINT21, _UINT21, *(_UINT40,) * 4)
    loop1_size: int = 0
    loop2_size: int = 0
    loop1_src_stride: Annotated[int, "uint64_t"] = 0
    loop1_dst_stride: Annotated[int, "uint64_t"] = 0
    loop2_src_stride: Annotated[int, "uint64_t"] = 0
    loop2_dst_stride: Annotated[int, "uint64_t"] = 0


@enumeration()
class DataCopyMVType(IntEnum):
    """The direction of the copies that `set_loop_mode_para` repeats."""

    UB_TO_OUT = 0
    OUT_TO_UB = 1


def _rows(
    core: Core, tensor: Tensor, slices: Sequence[SliceInfo], has_sizes: bool
) -> tuple[list[int], int, int, int]:
    """Return the first element of each row of a slice, and its first axis's span, gap and burst."""
    axes = [checked(core, instance(core, "A slice", each, SliceInfo)) for each in slices]
    sizes = [axis[4] for axis in axes] if has_sizes else tensor.get_shape_info().sizes
    if len(sizes) < len(axes):
        fix = f"set {api('shape_value')} on each axis, or call {api('set_shape_info')}."
        core.fail("invalid-argument", "A sliced copy needs the size of each axis.", fix)
    starts, step = np.array([axes[0][0]]), 1
    for (start, end, gap, _, _), size in zip(axes[1:], sizes, strict=False):
        step *= size
        count = len(starts) * len(places := range(start, end + 1, gap + 1))
        integer(core, "The number of a slice's rows", count, 0, _MOST_SLICED_ROWS)
        starts = (np.array(places, int)[:, None] * step + starts).ravel()
    start, end, gap, burst, _ = axes[0]
    return starts.tolist(), end - start + 1, gap, burst


def copy_slices(
    core: Core,
    dst: Tensor,
    src: Tensor,
    dst_slices: Sequence[SliceInfo],
    src_slices: Sequence[SliceInfo],
    axes: int,
) -> None:
    """Copy a slice, as one instruction for each of its rows."""
    most = min(len(dst_slices), len(src_slices), _MOST_AXES)
    axes, size = integer(core, api("dim_value"), axes, 1, most), src.dtype.size
    has_sizes = bool(instance(core, "A slice", src_slices[0], SliceInfo).shape_value)
    dst_rows, _, dst_gap, _ = _rows(core, dst, dst_slices[:axes], has_sizes)
    src_rows, span, src_gap, blocks = _rows(core, src, src_slices[:axes], has_sizes)
    if len(dst_rows) != len(src_rows):
        message = f"The slice of src has {len(src_rows)} rows, but that of dst has {len(dst_rows)}."
        core.fail("invalid-argument", message)
    if (dst_gap if isinstance(dst, LocalTensor) else src_gap) * size % BLOCK_BYTES:
        core.fail("misaligned", f"In UB the first axis's {api('stride')} must be whole blocks.")
    length = integer(core, api("burst_len"), blocks, 1, UINT16) * BLOCK_BYTES
    bursts = (span + src_gap) * size // (length + src_gap * size)
    loop = max(bursts, 0), length + dst_gap * size, length + src_gap * size
    for to, start in zip(dst_rows, src_rows, strict=True):
        _machine.move(_NAME, dst[to:], src[start:], size, length, [loop], BLOCK_BYTES)


def _offsets(*axes: tuple[int, int]) -> Array:
    """Return the offsets of a box, given each axis's count and step from the outermost in."""
    return np.asarray(sum(np.ix_(*(np.arange(count) * step for count, step in axes))))


def _pad(core: Core, dst: LocalTensor, offsets: Array, bits: Array | int) -> None:
    """Store these elements as a part of the copy that was just issued."""
    if offsets.size:
        words = dst.reinterpret_cast(bits_dtype(dst.dtype.numpy))  # type: ignore[arg-type]
        pattern = offsets.size, offsets.size, offsets, _machine.Runs(offsets)
        _machine.Operand(core, words, pattern, True).store(bits)


def copy_nd_to_nz(core: Core, dst: Tensor, src: Tensor, params: Nd2NzParams) -> None:
    """Copy matrices into UB by columns of one block. Zeros fill the last column."""
    if not isinstance(dst, LocalTensor) or not isinstance(src, GlobalTensor):
        not_modelled(core, "the cube unit, whose memory this copy to the NZ format fills")
    count, rows, width, src_matrix, src_row, dst_column, dst_row, dst_matrix = checked(core, params)
    size, lanes = src.dtype.size, BLOCK_BYTES // src.dtype.size
    columns, rest = divmod(width, lanes)
    loops = [
        (rows, dst_row * BLOCK_BYTES, src_row * size),
        (count, dst_matrix * size, src_matrix * size),
    ]
    whole = columns, dst_column * BLOCK_BYTES, BLOCK_BYTES
    _machine.move(_NAME, dst, src, size, BLOCK_BYTES, [whole, *loops], BLOCK_BYTES)
    if rest:
        last = dst[columns * dst_column * lanes :]
        _machine.move(_NAME, last, src[columns * lanes :], size, rest * size, loops, BLOCK_BYTES)
        box = _offsets((count, dst_matrix), (rows, dst_row * lanes), (lanes - rest, 1))
        _pad(core, last, box.ravel() + rest, 0)


def copy_nz_to_nd(core: Core, dst: Tensor, src: Tensor, params: Nz2NdParamsFull) -> None:
    """Copy matrices out of UB, from columns of 16 elements."""
    instance(core, "dst", dst, GlobalTensor)
    count, rows, width, src_matrix, src_column, dst_row, dst_matrix = checked(core, params)
    if width % _NZ_WIDTH:
        core.fail("invalid-argument", f"{api('d_value')} must be a multiple of 16, got {width}.")
    size = src.dtype.size
    burst = _NZ_WIDTH * size
    loops = [
        (rows, dst_row * size, burst),
        (width // _NZ_WIDTH, burst, src_column * burst),
        (count, dst_matrix * size, src_matrix * _NZ_WIDTH * burst),
    ]
    _machine.move(_NAME, dst, src, size, burst, loops, BLOCK_BYTES)


def _require_950(core: Core, what: str) -> None:
    if core.architecture is not ARCH_950:
        core.fail("unsupported", f"The {core.soc.family} has no {what}.")


def copy_axes(
    core: Core,
    dst: LocalTensor,
    src: GlobalTensor,
    src_steps: list[int],
    dst_steps: list[int],
    sizes: list[int],
    lefts: list[int],
    rights: list[int],
    filler_bits: int,
    repeats_edges: bool,
) -> None:
    """Copy a box of elements into UB, and pad each axis. The lists start at the innermost axis."""
    _require_950(core, f"{api(_NAME)} with NdDmaParams")
    integer(core, "The number of axes", len(sizes), 1, 5)
    for count, dst_step, src_step in zip(sizes, dst_steps, src_steps, strict=True):
        integer(core, "loopSize", count, 0, _UINT20)
        integer(core, "loopDstStride", dst_step, 0, _UINT20)
        integer(core, "loopSrcStride", src_step, 0, _UINT40)
    if dst.address % BLOCK_BYTES:
        core.fail("misaligned", f"dst is at UB address {dst.address}, off a 32-byte boundary.")
    size = dst.dtype.size
    loops = [(n, a * size, b * size) for n, a, b in zip(sizes, dst_steps, src_steps, strict=True)]
    length = loops.pop(0)[0] * size if loops[0][1:] == (size, size) else size
    first = sum(left * step for left, step in zip(lefts, dst_steps, strict=True))
    _machine.move(_NAME, dst[first:], src, size, length, loops, size)
    if not all(sizes) or not any([*lefts, *rights]):
        return
    padded = [sum(each) for each in zip(lefts, sizes, rights, strict=True)]
    integer(core, "The padded size in elements", np.prod(padded, dtype=object), 0, core.ub_bytes)
    box = _offsets(*zip(padded, dst_steps, strict=True))
    inside = tuple(slice(left, left + n) for left, n in zip(lefts, sizes, strict=True))
    nearest = np.pad(box[inside], list(zip(lefts, rights, strict=True)), "edge")
    bits: Array | int = filler_bits
    if repeats_edges:
        words = np.frombuffer(core.ub_memory()[0], bits_dtype(dst.dtype.numpy))
        bits = words.take(dst.address // size + nearest[box != nearest], mode="clip")
    _pad(core, dst, box[box != nearest], bits)


def _mode_of(core: Core, path: DataCopyMVType) -> tuple[bool, str]:
    _require_950(core, "loop mode for copies")
    into_ub = member(core, "type", path, DataCopyMVType) is DataCopyMVType.OUT_TO_UB
    return into_ub, f"loop mode of copies {'into' if into_ub else 'out of'} UB"


@handwritten("SetLoopModePara")
def set_loop_mode_para(loop_params: LoopModeParams, type: DataCopyMVType) -> None:
    """Repeat each later copy in this direction in two loops, on a 950."""
    core = current()
    into_ub, mode = _mode_of(core, type)
    params = instance(core, api("loop_params"), loop_params, LoopModeParams)
    inner, outer, src1, dst1, src2, dst2 = checked(core, params)
    loops = [(inner, dst1, src1), (outer, dst2, src2)]
    if any(count > 1 and (dst if into_ub else src) % BLOCK_BYTES for count, dst, src in loops):
        core.fail("misaligned", "A loop's stride in UB must be a multiple of 32 bytes.")
    core.set_copy_loops(into_ub, loops)
    core.set_mode(mode, True, "reset_loop_mode_para")


@handwritten("ResetLoopModePara")
def reset_loop_mode_para(type: DataCopyMVType) -> None:
    """Make the copies in this direction plain again."""
    core = current()
    into_ub, mode = _mode_of(core, type)
    core.set_copy_loops(into_ub, [])
    core.clear_mode(mode)
