"""Brings a call to the form that the kernel takes: a full mask of bytes."""

from collections.abc import Iterator

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import BOOL
from ascot.kit.tiling import Platform
from ascot.ops.masked_scatter.definition import check_count, count_selected


def launches(
    platform: Platform, x: Array, mask: Array, updates: Array, out: Array, *, check: str = "none"
) -> Iterator[tuple[Array, ...]]:
    if check != "none":
        check_count(count_selected(mask, x.shape), updates.size, check)
    mask = mask.view(BOOL) if mask.itemsize == 1 else mask.astype(BOOL)
    yield x, np.broadcast_to(mask, x.shape), updates, out
