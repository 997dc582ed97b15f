"""Brings a call to the form that the kernel takes: a mask with a row for each of the tensor's."""

from collections.abc import Iterator

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import BOOL, native
from ascot.kit.tiling import Platform
from ascot.ops.select_with_bytes_mask.definition import ASCEND_MASK_DTYPES, cut_mask
from ascot.ops.select_with_bytes_mask.tiling import ROW_MULTIPLE


def launches(
    platform: Platform, src0: Array, src1: Array, mask: Array, out: Array
) -> Iterator[tuple[Array, ...]]:
    if native(mask.dtype) not in ASCEND_MASK_DTYPES:
        mask = mask.astype(BOOL)
    shape = out.shape
    if mask.ndim and out.ndim and mask.shape[-1] > shape[-1]:
        whole_blocks = shape[-1] % ROW_MULTIPLE == mask.shape[-1] % ROW_MULTIPLE == 0
        if platform.has_copy_pad or whole_blocks:
            shape = (*shape[:-1], mask.shape[-1])
    yield src0, src1, np.broadcast_to(cut_mask(mask, shape), shape), out
