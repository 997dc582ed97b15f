"""The layout of a core's unified buffer (UB), and the arrays in global memory (GM)."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascot import _machine
from ascot.base.arrays import Array, as_array, is_tensor

NEVER_WRITTEN = 0xFF
MAX_LISTED_RANK = 8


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


def is_array(value: object) -> bool:
    """Whether a launch takes `value` as memory to point to."""
    return isinstance(value, np.ndarray) or is_tensor(value) or hasattr(value, "__dlpack__")


def is_array_list(value: object) -> bool:
    """Whether a launch takes `value` as a list of tensors."""
    return isinstance(value, list) and bool(value) and all(map(is_array, value))


def list_table(shapes: Sequence[Sequence[int]], addresses: Sequence[int]) -> Array:
    """Return the offset of the addresses, each tensor's rank and sizes, and the addresses."""
    words = [word for shape in shapes for word in (len(shape) | len(shapes) << 32, *shape)]
    return np.array([8 * (1 + len(words)), *words, *addresses], np.uint64)


class TensorList(GlobalArray):
    """The table through which a kernel reaches a list of arrays."""

    def __init__(self, values: Sequence[object], kernel: str, name: str) -> None:
        named = {f"{name}[{index}]": value for index, value in enumerate(values)}
        self.items = [GlobalArray(value, kernel, label) for label, value in named.items()]
        self.shapes = [as_array(value, kernel, label).shape for label, value in named.items()]
        if max(map(len, self.shapes)) > MAX_LISTED_RANK:
            raise ValueError(f"{kernel}: the arrays of {name} have at most {MAX_LISTED_RANK} axes")
        table = list_table(self.shapes, [item.start for item in self.items])
        super().__init__(table.view(np.uint8), kernel, name)


def pointed_to(value: Any, kernel: str, name: str) -> GlobalArray:
    """Return the memory that a kernel's pointer leads to, for an array or a list of them."""
    return (TensorList if isinstance(value, list) else GlobalArray)(value, kernel, name)
