"""The layout of a core's unified buffer (UB), and the arrays in global memory (GM)."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ascot import _machine
from ascot.base.arrays import Array, as_array

NEVER_WRITTEN = 0xFF


class Reservation(NamedTuple):
    """`count` buffers of `size` bytes each, side by side from `start`."""

    label: str
    start: int
    buffers: int
    size: int


def tabulate(layout: Collection[Reservation]) -> str:
    rows = [f"  {'address':>8} {'buffers':>7} {'bytes each':>10}"]
    rows += [f"  {start:>8} {count:>7} {size:>10}  {label}" for label, start, count, size in layout]
    return "\n".join(rows)


class GlobalArray(_machine.Array):
    """A launch argument's memory, used in place.

    GM addresses are the host's own, so arguments that share memory are checked as one.
    """

    def __init__(self, value: object, kernel: str, name: str) -> None:
        array = as_array(value, kernel, name)
        if not array.flags.c_contiguous or not array.dtype.isnative:
            raise ValueError(
                f"{kernel}: {name} must be contiguous and in native byte order, since a kernel "
                "sees only its address; pass a contiguous copy"
            )
        if array.dtype.hasobject:
            raise TypeError(f"{kernel}: {name} holds Python objects; a kernel needs numbers")
        self.name = name
        self.dtype: np.dtype[Any] = np.dtype(np.uint8) if array.dtype == bool else array.dtype
        self.data: Array = array.reshape(-1).view(np.uint8)
        start: int = array.__array_interface__["data"][0]
        label = f"argument {name} ({array.nbytes} bytes)"
        super().__init__(start, start + array.nbytes, array.flags.writeable, label)
        self._views: dict[np.dtype[Any], Array] = {}

    def view(self, dtype: np.dtype[Any]) -> Array:
        """Return the array as elements of `dtype`."""
        try:
            return self._views[dtype]
        except KeyError:
            whole = self.data.size - self.data.size % dtype.itemsize
            self._views[dtype] = self.data[:whole].view(dtype)
            return self._views[dtype]
