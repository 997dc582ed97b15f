import numpy as np

from ascot import _native
from ascot.base.arrays import Array
from ascot.ops.select_with_bytes_mask.definition import cut_mask
from ascot.runtime.staging import memory_order, through_scratch


def select_with_bytes_mask(src0: Array, src1: Array, mask: Array, out: Array) -> None:
    where_true = src1.ndim == 0
    x, scalar = (src0, src1) if where_true else (src1, src0)
    if _native.select(x, mask, scalar, where_true, out):
        return
    axes = memory_order(out)
    mask = np.broadcast_to(cut_mask(mask, x.shape), x.shape).transpose(axes)
    x, out = x.transpose(axes), out.transpose(axes)
    if not _native.select(x, mask, scalar, where_true, out):
        through_scratch(lambda copy: _native.select(copy, mask, scalar, where_true, copy), x, out)
