"""SelectWithBytesMask: src0 where the mask is zero, else src1. One of them is a scalar."""

from collections.abc import Sequence

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BOOL, FLOAT16, FLOAT32, VALUE_DTYPES, native
from ascot.record.shapes import UNKNOWN_RANK, is_dynamic

NAME = "select_with_bytes_mask"
CPU_DTYPES = VALUE_DTYPES
ASCEND_DTYPES = (FLOAT16, FLOAT32)
ASCEND_MASK_DTYPES = (BOOL, *map(np.dtype, ("u1", "i1", "u2", "i2", "u4", "i4")))
ASCEND_COMBINATIONS = tuple(
    (dtype, dtype, mask, dtype) for dtype in ASCEND_DTYPES for mask in ASCEND_MASK_DTYPES
)


def cut_shape(mask: Shape, tensor: Shape) -> Shape:
    """The mask's shape without the excess of its rows."""
    return (*mask[:-1], min(mask[-1], tensor[-1])) if mask and tensor else mask


def cut_mask(mask: Array, tensor: Shape) -> Array:
    return mask[..., : tensor[-1]] if mask.ndim and tensor else mask


def infer_shape(src0: Sequence[int], src1: Sequence[int], mask: Sequence[int] = ()) -> Shape:
    if len(src0) > 0 and src0[0] != UNKNOWN_RANK:
        return tuple(src0)
    return tuple(src1) or tuple(src0)


def check_supported(src0: Sequence[int], src1: Sequence[int], mask: Sequence[int]) -> bool | None:
    if all(len(source) and UNKNOWN_RANK not in source for source in (src0, src1)):
        return False
    if any(map(is_dynamic, (src0, src1, mask))):
        return None
    tensor = infer_shape(src0, src1)
    return cut_shape(tuple(mask), tensor) == tensor


def reference(src0: Array, src1: Array, mask: Array) -> Array:
    shape = infer_shape(src0.shape, src1.shape)
    return np.where(cut_mask(mask, shape) != 0, src1, src0).astype(native(src0.dtype))
