"""Scratch sizes of the calls that keep or replace elements by a mask."""

import math

from ascot.asc.adv.host.declaration import (
    FLOAT_BYTES,
    HALF_BYTES,
    Dims,
    Sizes,
    host,
    require,
)
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

LEAST_SELECT_BYTES = 1024
_LEAST_USEFUL_CHUNK = 4096


def _select_sizes(count: int, mask_type_size: int, copies_mask: bool) -> Sizes:
    extra = round_up(count * mask_type_size, BLOCK_BYTES) if copies_mask else 0
    greatest, least = (
        max(LEAST_SELECT_BYTES, HALF_BYTES * round_up(chunk, BLOCK_BYTES) + 2 * REPEAT_BYTES)
        for chunk in (count, min(count, _LEAST_USEFUL_CHUNK))
    )
    return Sizes(greatest + extra, least + extra)


@host(
    "GetSelectMaxMinTmpSize",
    "GetSelect{}TmpSize",
    "GetSelectWithBytesMaskMaxMinTmpSize",
    "GetSelectWithBytesMask{}TmpSize",
)
def get_select_max_min_tmp_size(
    src0_shape: Dims,
    src1_shape: Dims,
    src_type_size: int,
    mask_shape: Dims,
    mask_type_size: int,
    is_reuse_mask: bool = True,
) -> Sizes:
    """The scratch of SelectWithBytesMask. A shape of one element stands for the scalar."""
    src = src1_shape if math.prod(src0_shape) == 1 else src0_shape
    require(src and mask_shape, "the tensor's shape and the mask's need an axis")
    copies_mask = mask_shape[-1] not in (src[-1], 1) and not is_reuse_mask
    return _select_sizes(math.prod(src), mask_type_size, copies_mask)


@host()
def get_select_with_bytes_mask_max_min_tmp_size(
    src_shape: Dims, mask_shape: Dims, mask_type_size: int, is_reuse_mask: bool = True
) -> Sizes:
    """The scratch of SelectWithBytesMask, from the shape of its one tensor source."""
    src, mask = src_shape, mask_shape
    require(src and mask, f"shapes need an axis and no negative size, got {src} and {mask}")
    require(
        math.prod(src[:-1]) == math.prod(mask[:-1]) and mask[-1] >= src[-1],
        "the mask needs the source's number of rows, each at least as long; "
        f"got a source of shape {src} and a mask of shape {mask}",
    )
    require(mask_type_size <= 4, f"mask_type_size must be 1, 2 or 4, got {mask_type_size}")
    return get_select_max_min_tmp_size(src, src, FLOAT_BYTES, mask, mask_type_size, is_reuse_mask)


@host("GetDropOutMaxMinTmpSize", "GetDropOut{}TmpSize")
def get_drop_out_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool = False
) -> Sizes:
    """The scratch of DropOut."""
    return Sizes(2 * max(math.prod(src_shape) * FLOAT_BYTES, REPEAT_BYTES), 2 * REPEAT_BYTES)
