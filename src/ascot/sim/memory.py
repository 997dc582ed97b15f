"""The layout of a core's unified buffer (UB), and the arrays in global memory (GM)."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ascot import _machine
from ascot.base.arrays import Array, as_array
from ascot.sim.soc import BLOCK_BYTES

NEVER_WRITTEN = 0xFF


class Reservation(NamedTuple):
    """`count` buffers of `size` bytes each, side by side from `start`."""

    label: str
    start: int
    buffers: int
    size: int


def explain_overflow(layout: Collection[Reservation], top: int, capacity: int) -> tuple[str, str]:
    """Tabulate the layout, and say how large a tile would fit in `capacity` bytes."""
    rows = [f"  {'address':>8} {'buffers':>7} {'bytes each':>10}"]
    rows += [f"  {start:>8} {count:>7} {size:>10}  {label}" for label, start, count, size in layout]
    largest = max((reservation.size for reservation in layout), default=0)
    fits = largest * max(capacity, 0) // max(top, 1) // BLOCK_BYTES * BLOCK_BYTES
    fix = (
        f"use smaller tiles or fewer buffers. If all of these shrink alike, the largest may have "
        f"{fits} bytes ({fits // 4} float32, {fits // 2} float16), not {largest}. Buffers that "
        "are laid out later need room too."
    )
    return "\n".join(rows), fix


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
