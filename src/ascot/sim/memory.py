"""The two memories: each core's unified buffer (UB), and the arrays in global memory (GM)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ascot.base.arrays import Array, as_array
from ascot.base.dtypes import bits_dtype
from ascot.sim.findings import Site
from ascot.sim.soc import BLOCK_BYTES

NEVER_WRITTEN = 0xFF


@dataclass(eq=False, slots=True)
class Buffer:
    """The part of UB that a tensor may touch. A queue makes a new one for each allocation."""

    label: str
    start: int
    end: int
    released: Site | None = None


class Reservation(NamedTuple):
    """`count` buffers of `size` bytes each, side by side from `start`."""

    label: str
    start: int
    buffers: int
    size: int


class UnifiedBuffer:
    """UB's bytes, and beside each bit a mark that is set while its value is arbitrary."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.data = np.zeros(size, np.uint8)
        self.marks = np.full(size, NEVER_WRITTEN, np.uint8)
        self.reservations: dict[Reservation, None] = {}  # an ordered set
        self.top = 0
        self._views: dict[np.dtype[Any], tuple[Array, Array]] = {}

    def views(self, dtype: np.dtype[Any]) -> tuple[Array, Array]:
        """Return all of UB as elements of `dtype`, and each element's marks as one integer."""
        try:
            return self._views[dtype]
        except KeyError:
            self._views[dtype] = self.data.view(dtype), self.marks.view(bits_dtype(dtype))
            return self._views[dtype]

    def reserve(self, reservation: Reservation) -> None:
        """Add buffers to the layout, whether or not they fit."""
        self.reservations[reservation] = None
        self.top = max(self.top, reservation.start + reservation.buffers * reservation.size)

    def clear(self) -> None:
        """Forget the layout. The bytes stay."""
        self.reservations.clear()
        self.top = 0

    def explain_overflow(self, capacity: int) -> tuple[str, str]:
        """Tabulate the layout, and say how large a tile would fit in `capacity` bytes."""
        rows = [f"  {'address':>8} {'buffers':>7} {'bytes each':>10}"]
        for label, start, buffers, size in self.reservations:
            rows.append(f"  {start:>8} {buffers:>7} {size:>10}  {label}")
        largest = max(reservation.size for reservation in self.reservations)
        fits = largest * max(capacity, 0) // self.top // BLOCK_BYTES * BLOCK_BYTES
        fix = (
            f"use smaller tiles or fewer buffers. If these shrink alike, the largest tile that "
            f"fits is {fits} bytes ({fits // 4} float32, {fits // 2} float16), not {largest}."
        )
        return "\n".join(rows), fix


class GlobalArray:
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
        self.start: int = array.__array_interface__["data"][0]
        self.end = self.start + array.nbytes
        self.label = f"argument {name} ({array.nbytes} bytes)"
        self.writeable = array.flags.writeable
        self._views: dict[np.dtype[Any], Array] = {}

    def view(self, dtype: np.dtype[Any]) -> Array:
        """Return the array as elements of `dtype`."""
        try:
            return self._views[dtype]
        except KeyError:
            whole = self.data.size - self.data.size % dtype.itemsize
            self._views[dtype] = self.data[:whole].view(dtype)
            return self._views[dtype]
