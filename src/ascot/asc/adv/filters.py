"""Calls that keep or replace elements by a mask."""

from typing import Any

import numpy as np

from ascot.asc.adv.host import filters as host
from ascot.asc.adv.host.declaration import Sizes
from ascot.asc.adv.parameters import SCRATCH, option, pairs, tensors, tensors_or_scalars
from ascot.asc.adv.records import DropOutShapeInfo, SelectWithBytesMaskShapeInfo
from ascot.asc.adv.traced import choose, lanewise
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.declare import Form, Int, Local, Scalar, Scratch, Struct
from ascot.asc.dtypes import float32, uint8
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, INT16, INT32, by_chip
from ascot.base.integers import ceil_div, round_up
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES

_MASK_ROW_MULTIPLE = 16
_BYTE_MODES, _DENSE_MODES = (1, 2), (2, 3)


def _check_shapes(
    work: Work, dst: LocalTensor, src: LocalTensor, mask: LocalTensor, axes: tuple[int, int, int]
) -> None:
    rows, src_row, mask_row = axes
    first, src_last, mask_last = map(api, ("first_axis", "src_last_axis", "mask_last_axis"))
    rules = {
        f"{first} * {src_last} must be the source's size, {src.get_size()}": (
            rows * src_row == src.get_size()
        ),
        f"{first} * {mask_last} must be the mask's size, {mask.get_size()}": (
            rows * mask_row == mask.get_size()
        ),
        f"dst must hold the source, but its size is {dst.get_size()}": (
            dst.get_size() >= src.get_size()
        ),
        f"{mask_last} must be at least {src_last}": mask_row >= src_row,
        f"a row of the {src.dtype} source must be a multiple of {BLOCK_BYTES} bytes": (
            src_row * src.dtype.size % BLOCK_BYTES == 0
        ),
        f"a row of the {mask.dtype} mask must be a multiple of {BLOCK_BYTES} bytes": (
            mask_row * mask.dtype.size % BLOCK_BYTES == 0
        ),
        f"{mask_last} must be a multiple of {_MASK_ROW_MULTIPLE}": (
            mask_row % _MASK_ROW_MULTIPLE == 0
        ),
    }
    fix = f"pad the rows, and give a tensor from a larger buffer its size with {api('set_size')}."
    for rule, holds in rules.items():
        work.require(holds, f"{rule}. The shape info is {axes}", fix)


@routine(
    "SelectWithBytesMask",
    *(
        Form(
            Local("dst"),
            *sources,
            Local("mask", "U"),
            Scratch("shared_tmp_buffer"),
            Struct("info", SelectWithBytesMaskShapeInfo),
            option("is_reuse_mask", True),
        )
        for sources in [*tensors_or_scalars("src0 src1")][1:3]
    ),
    dtypes=by_chip(pairs(FLOATS, f"int8 uint8 {INT16} {INT32}")),
    passes=3,
    in_place=InPlace.ALLOWED,
    sizer=host.get_select_with_bytes_mask_max_min_tmp_size,
    aliases=("Select",),
)
def select_with_bytes_mask(
    work: Work,
    dst: LocalTensor,
    src0: Any,
    src1: Any,
    mask: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    info: SelectWithBytesMaskShapeInfo,
    is_reuse_mask: bool,
) -> None:
    """src0 where the mask's element is 0, and src1 elsewhere. One of the two is a scalar.

    The mask's rows may be longer than the source's. Only then, and only with `is_reuse_mask`, may
    the mask be overwritten. Before the 950, a 4-byte mask is read as float32. So there 0x80000000
    counts as 0, and so do the bits of a NaN, such as -1, if `src0` is the scalar.
    """
    scalar_first = not isinstance(src0, LocalTensor)
    src, scalar = (src1, src0) if scalar_first else (src0, src1)
    rows, columns, pitch = axes = info.first_axis, info.src_last_axis, info.mask_last_axis
    _check_shapes(work, dst, src, mask, axes)
    if not rows * columns:
        return
    work.require(dst.address != mask.address, "dst must not overlap the mask")
    packs_mask = pitch != columns and work.core.architecture is not ARCH_310P
    copy = round_up(rows * columns * mask.dtype.size, BLOCK_BYTES)
    least = host.LEAST_SELECT_BYTES + (copy if packs_mask and not is_reuse_mask else 0)
    greatest, _ = host.get_select_with_bytes_mask_max_min_tmp_size(
        (rows, columns), (rows, pitch), mask.dtype.size, is_reuse_mask
    )
    work.begin(rows * columns, shared_tmp_buffer, Sizes(greatest, least), dst.dtype.size)
    x, flags = (
        work.copy_of("src", src, rows, columns),
        work.read("mask", mask, rows, columns, pitch),
    )
    if packs_mask and is_reuse_mask and not work.on_950:
        work.write("mask", mask, flags)
    if mask.dtype.size == float32.size and not work.on_950:
        flags = lanewise(lambda words: words.view(np.float32), flags)
    # Both comparisons are false for a NaN, and the scalar is what a false comparison gives.
    work.write(
        "dst", dst, choose((flags < 0) | (flags > 0) if scalar_first else flags == 0, x, scalar)
    )


@routine(
    "DropOut",
    Form(
        *tensors("dst src"),
        Local("mask", uint8),
        Scalar("keep_prob", float32),
        Struct("info", DropOutShapeInfo),
        SCRATCH,
        option("is_init_bit_mode"),
        Int("mode", 0, 4, default=0, template=True),
        cpp="dst src mask temp_buffer keep_prob info",
    ),
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} bfloat16"),
    passes=4,
    in_place=InPlace.ALLOWED,
    sizer=host.get_drop_out_max_min_tmp_size,
)
def drop_out(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    mask: LocalTensor,
    keep_prob: Any,
    info: DropOutShapeInfo,
    temp_buffer: Any,
    mode: int,
) -> None:
    """src / keep_prob where the mask is set, and 0 elsewhere.

    The mask has a byte for each element in modes 1 and 2, and multiplies it. It has a bit for
    each in modes 3 and 4. Its rows are padded in modes 1 and 4, and it is undefined afterwards.
    Mode 0 chooses by the lengths of the rows.
    """
    rows, columns, pitch = info.first_axis, info.src_last_axis, info.mask_last_axis
    work.require(0 < keep_prob <= 1, f"{api('keep_prob')} must be in (0, 1], got {keep_prob}")
    work.require(min(rows, columns, pitch) > 0, f"each length must be positive, got {info}")
    mode = mode or (1 if columns < pitch else {pitch: 2, 8 * pitch: 3}.get(columns, 4))
    if mode in _DENSE_MODES:
        rows, columns, pitch = 1, rows * columns, 0
    else:
        work.require_blocks("a row of the source", columns, src.dtype)
        work.require_blocks("a row of the mask", pitch, uint8)
    needs = host.get_drop_out_max_min_tmp_size((rows, columns), src.dtype.size)
    work.begin(rows * columns, temp_buffer, needs, src.dtype.size)
    x, scale = work.read("src", src, rows, columns), src.dtype.numpy.type(1 / keep_prob)
    width = columns if mode in _BYTE_MODES else ceil_div(columns, 8)
    work.require(width <= (pitch or width), f"a row of the mask needs {width} bytes, got {info}")
    flags = work.read("mask", mask, rows, width, pitch)
    if mode in _BYTE_MODES:
        x = x * flags
    else:
        places = np.arange(columns)
        x = choose(flags[:, places // 8] >> places % 8 & 1, x, 0)
    work.write("dst", dst, x * float(scale))
    if pitch and not work.on_950:
        work.spoil(mask, rows * width)
