"""Brings the layouts that the C++ kernels cannot walk into one that they can."""

from collections.abc import Callable

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import native


def through_scratch(kernel: Callable[[Array], object], x: Array | None, out: Array) -> None:
    """Runs `kernel` in place on a contiguous copy of x, and leaves the result in `out`."""
    scratch = out if is_packed(out) else np.empty(out.shape, native(out.dtype))
    if x is not None:
        scratch[...] = x
    kernel(scratch)
    if scratch is not out:
        out[...] = scratch


def is_packed(array: Array) -> bool:
    return array.flags.c_contiguous and array.dtype.isnative


def packed(array: Array) -> Array:
    return np.asarray(array, native(array.dtype), "C")


def leading(array: Array, count: int) -> Array:
    """At most `count` elements, the first in row-major order. Only those are copied."""
    if array.size <= count:
        return array
    # Not array.flat, which stops at 32 dimensions.
    whole, rest = divmod(count, array.size // len(array))
    head = array[:whole].reshape(-1)
    return np.concatenate([head, leading(array[whole], rest)]) if rest else head


def copy_array_unexpanded(array: Array) -> Array:
    """A copy in which broadcast axes stay broadcast."""
    distinct = array[(*(slice(None if stride else 1) for stride in array.strides), ...)].copy()
    return np.broadcast_to(distinct, array.shape)


def memory_order(array: Array) -> list[int]:
    """The axes from the widest stride to the narrowest. Elementwise work may go in any order."""
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))
