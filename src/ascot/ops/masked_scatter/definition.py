"""MaskedScatter: where the mask is true, the next unused update; elsewhere x."""

import math
from collections.abc import Sequence

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, VALUE_DTYPES, native
from ascot.record.shapes import is_dynamic

NAME = "masked_scatter"
CPU_DTYPES = VALUE_DTYPES
ASCEND_DTYPES = (FLOAT16, FLOAT32, BFLOAT16, *map(np.dtype, ("i1", "u1", "i2", "i4", "i8")), BOOL)
ASCEND_COMBINATIONS = tuple((dtype, BOOL, dtype, dtype) for dtype in ASCEND_DTYPES)
CHECKS = ("enough", "exact", "none")


def check_supported(
    x: Sequence[int], mask: Sequence[int], updates: Sequence[int] = ()
) -> bool | None:
    return None if is_dynamic(x) else tuple(x) == tuple(mask)


def reference(x: Array, mask: Array, updates: Array, *, check: str = "none") -> Array:
    places = np.flatnonzero(np.broadcast_to(mask, x.shape))
    check_count(len(places), updates.size, check)
    places = places[: updates.size]
    y = x.astype(native(x.dtype), order="C")
    y.reshape(-1)[places] = updates.reshape(-1)[: len(places)]
    return y


def count_selected(mask: Array, shape: Sequence[int]) -> int:
    """How many elements a mask selects in a tensor of this shape, without expanding it."""
    distinct = mask[tuple(slice(None if stride else 1) for stride in mask.strides)]
    return int(np.count_nonzero(distinct)) * (math.prod(shape) // max(distinct.size, 1))


def check_count(selected: int, available: int, check: str) -> None:
    if check != "none" and selected > available:
        raise ValueError(
            f"{NAME}: the mask selects {selected} elements, but updates holds only {available}; "
            'pass check="none" to keep x where they run out'
        )
    if check == "exact" and selected < available:
        raise ValueError(
            f"{NAME}: the mask selects {selected} elements, but updates holds {available}, "
            'and check="exact" needs them equal'
        )
