"""MaskedScatter: where the mask is true, the next unused update; elsewhere x."""

from collections.abc import Sequence

import numpy as np

from ascot.core.arrays import Array
from ascot.core.dtypes import VALUE_DTYPES, native
from ascot.ops.shapes import is_dynamic

NAME = "masked_scatter"
CPU_DTYPES = VALUE_DTYPES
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
