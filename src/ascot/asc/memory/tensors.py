"""Pointers and tensors: typed addresses in GM and UB."""

from __future__ import annotations

from typing import Any

import numpy as np

from ascot.asc.context import current, instance, integer, member, offset_of, scalar_of
from ascot.asc.dtypes import DataType
from ascot.asc.enums import TPosition
from ascot.base.arrays import Array
from ascot.base.integers import round_up
from ascot.sim.core import Core, running
from ascot.sim.findings import brief
from ascot.sim.memory import Buffer, GlobalArray, Reservation
from ascot.sim.soc import BLOCK_BYTES

UNWRITTEN_FIX = "write those lanes first, or leave them out with a smaller count or a mask."


def _start(key: int | slice) -> int:
    """Return the offset in `t[offset:]` or `t[offset]`."""
    if isinstance(key, slice):
        if key.stop is not None or key.step is not None:
            message = "A tensor's slice has only a start, as in t[offset:]."
            current().fail("invalid-argument", message, "give the length to the instruction.")
        key = key.start or 0
    return key if type(key) is int else offset_of(current(), "An offset", key)


def _store(core: Core, values: Array, index: int, value: Any, dtype: DataType) -> None:
    if type(value) in dtype.assignable:
        try:
            values[index] = value
            return
        except OverflowError:
            pass  # it wraps, below
    values[index] = scalar_of(core, value, dtype)


def _misaligned_element(core: Core, what: str, address: int, dtype: DataType) -> None:
    core.fail("misaligned", f"{what} of a {dtype} at byte {address} is off the element grid.")


class GlobalAddress:
    """A pointer into an array in GM. Adding an integer moves it by that many elements."""

    __slots__ = ("array", "dtype", "offset")

    def __init__(self, array: GlobalArray, offset: int, dtype: DataType) -> None:
        self.array = array
        self.offset = offset  # bytes
        self.dtype = dtype

    def __add__(self, elements: int) -> GlobalAddress:
        offset = self.offset + _start(elements) * self.dtype.size
        return GlobalAddress(self.array, offset, self.dtype)

    __radd__ = __add__

    def __sub__(self, elements: int) -> GlobalAddress:
        return self + -elements

    def __repr__(self) -> str:
        return f"GlobalAddress({self.array.name} + {self.offset // self.dtype.size}, {self.dtype})"


class GlobalTensor:
    """A view of GM from a pointer onward. Accesses are checked against the whole array."""

    __slots__ = ("_pointer", "_size")

    def __init__(self) -> None:
        self._pointer: GlobalAddress | None = None
        self._size = 0

    def set_global_buffer(
        self, buffer: GlobalAddress | None, buffer_size: int | None = None
    ) -> None:
        """Point the tensor at `buffer`. `buffer_size`, in elements, only informs `get_size`."""
        core = current()
        self._pointer = None if buffer is None else instance(core, "buffer", buffer, GlobalAddress)
        self._size = 0 if buffer_size is None else offset_of(core, "buffer_size", buffer_size)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        """Return the pointer to element `offset`."""
        if self._pointer is None:
            message = "This GlobalTensor points nowhere."
            current().fail("invalid-argument", message, "call set_global_buffer with an array.")
        return self._pointer + offset if offset else self._pointer

    @property
    def dtype(self) -> DataType:
        """The element type, which is the pointer's."""
        return self.get_phy_addr().dtype

    def get_size(self) -> int:
        """Return the number of elements declared to `set_global_buffer`, less any offset."""
        return self._size

    def __getitem__(self, key: int | slice) -> GlobalTensor:
        start = _start(key)
        view = GlobalTensor()
        view._pointer = self.get_phy_addr(start)
        view._size = max(self._size - start, 0)
        return view

    __iter__ = None  # indexing never ends, so iterating must not fall back on it

    def _locate(self, core: Core, offset: int, writes: bool) -> tuple[Array, int, DataType]:
        pointer = self._pointer or self.get_phy_addr()
        array, dtype = pointer.array, pointer.dtype
        size = dtype.size
        at = pointer.offset + (offset if type(offset) is int else _start(offset)) * size
        address = array.start + at
        if at < 0 or address + size > array.end or at % size or not array.writeable:
            name = "set_value" if writes else "get_value"
            core.check_gm(array, address, address + size, name, writes)
            if at % size:
                _misaligned_element(core, name, at, dtype)
            if address + size > array.end:  # in the padding, which is not really there
                if not writes:
                    core.fail("uninitialized", f"get_value reads past the end of {array.label}.")
                return np.empty(1, dtype.numpy), 0, dtype
        core.log_scalar(array, address, size, writes)
        return array.view(dtype.numpy), at // size, dtype

    def get_value(self, offset: int) -> Any:
        """Read one element: a Python int, or a NumPy float of the tensor's dtype."""
        values, index, dtype = self._locate(current(), offset, False)
        return values.item(index) if dtype.integral else values[index]

    def set_value(self, offset: int, value: Any) -> None:
        """Write one element, converted as in C."""
        core = current()
        values, index, dtype = self._locate(core, offset, True)
        _store(core, values, index, value, dtype)

    def __repr__(self) -> str:
        if self._pointer is None:
            return "GlobalTensor()"
        pointer = self._pointer
        values = pointer.array.view(pointer.dtype.numpy)[pointer.offset // pointer.dtype.size :]
        return f"GlobalTensor({values[: self._size or None]}, {pointer.dtype})"


class LocalTensor:
    """A view of UB. Queues and TBufs hand these out; the constructor places one by hand.

    `addr` is in bytes and `tile_size` in elements.
    """

    __slots__ = ("_position", "_size", "address", "buffer", "dtype")

    def __init__(
        self, dtype: DataType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0
    ) -> None:
        core = current()
        self.dtype = DataType(dtype)
        self.address = integer(core, "addr", addr)
        self._position = local_position(core, pos)
        self._size = integer(core, "tile_size", tile_size)
        end = round_up(self.address + self._size * self.dtype.size, BLOCK_BYTES)
        label = f"the LocalTensor of {brief(core.site)}"
        self.buffer = Buffer(label, self.address, end)
        core.reserve(Reservation(label, self.address, 1, end - self.address))

    @classmethod
    def over(
        cls, buffer: Buffer, position: TPosition, dtype: DataType, address: int, size: int
    ) -> LocalTensor:
        """Make a tensor of `size` elements at `address` in a buffer that is already laid out."""
        tensor = cls.__new__(cls)
        tensor.buffer, tensor._position, tensor.dtype = buffer, position, dtype
        tensor.address, tensor._size = address, size
        return tensor

    def __getitem__(self, key: int | slice) -> LocalTensor:
        start = _start(key)
        address = self.address + start * self.dtype.size
        return self.over(
            self.buffer, self._position, self.dtype, address, max(self._size - start, 0)
        )

    __iter__ = None  # indexing never ends, so iterating must not fall back on it

    def reinterpret_cast(self, dtype: DataType) -> LocalTensor:
        """View the same bytes as another dtype."""
        dtype = DataType(dtype)
        size = self.get_length() // dtype.size
        return self.over(self.buffer, self._position, dtype, self.address, size)

    def get_size(self) -> int:
        """Return the number of elements."""
        return self._size

    def set_size(self, size: int = 0) -> None:
        """Set what `get_size` returns. It cannot outgrow the buffer."""
        core = current()
        size = integer(core, "size", size)
        core.check_ub(self.buffer, self.address, self.address + size * self.dtype.size, "set_size")
        self._size = size

    def get_length(self) -> int:
        """Return the size in bytes."""
        return self._size * self.dtype.size

    def get_position(self) -> TPosition:
        """Return the position of the queue or TBuf that the tensor came from."""
        return self._position

    def get_phy_addr(self, offset: int = 0) -> int:
        """Return the UB address of element `offset`, in bytes."""
        return self.address + _start(offset) * self.dtype.size

    def _locate(self, core: Core, index: int, writes: bool) -> int:
        buffer, size = self.buffer, self.dtype.size
        address = self.address + (index if type(index) is int else _start(index)) * size
        if not buffer.start <= address <= buffer.end - size or buffer.released or address % size:
            name = "set_value" if writes else "get_value"
            core.check_ub(buffer, address, address + size, name)
            _misaligned_element(core, name, address, self.dtype)
        core.log_scalar(buffer, address, size, writes)
        return address // size

    def get_value(self, index: int) -> Any:
        """Read one element: a Python int, or a NumPy float of the tensor's dtype."""
        core, dtype = current(), self.dtype
        element = self._locate(core, index, False)
        values, marks = core.ub.views(dtype.numpy)
        if marks.item(element):
            start = element * dtype.size - self.buffer.start
            core.fail(
                "uninitialized",
                f"get_value reads bytes [{start}, {start + dtype.size}) of {self.buffer.label}, "
                "which were never written, or were computed from bytes that were not.",
                UNWRITTEN_FIX,
            )
        return values.item(element) if dtype.integral else values[element]

    def set_value(self, index: int, value: Any) -> None:
        """Write one element, converted as in C."""
        core = current()
        element = self._locate(core, index, True)
        values, marks = core.ub.views(self.dtype.numpy)
        _store(core, values, element, value, self.dtype)
        marks[element] = 0

    def __repr__(self) -> str:
        """Show the values, with `--` for those never written. Looking is not an access."""
        if running.core is None or self.address % self.dtype.size or self.address < 0:
            return f"LocalTensor({self._size} of {self.dtype} at {self.address})"
        first = self.address // self.dtype.size
        values, marks = running.core.ub.views(self.dtype.numpy)
        shown = np.array2string(
            np.arange(first, min(first + self._size, values.size)),
            formatter={"int": lambda index: "--" if marks[index] else str(values[index])},
        )
        return f"LocalTensor({shown}, {self.dtype})"


def local_position(core: Core, position: object) -> TPosition:
    """Return `position`, which must be in UB."""
    checked = member(core, "The position", position, TPosition)
    if checked is TPosition.GM:
        core.fail("invalid-argument", "A buffer in UB is VECIN, VECOUT or VECCALC, not GM.")
    return checked


def check_aligned(core: Core, tensor: LocalTensor, alignment: int = BLOCK_BYTES) -> None:
    """Fail unless an operand of the current instruction starts on an `alignment`-byte boundary."""
    if tensor.address % alignment:
        offset, elements = tensor.address - tensor.buffer.start, alignment // tensor.dtype.size
        core.fail(
            "misaligned",
            f"{core.instruction.name} has an operand at byte {offset} "
            f"of {tensor.buffer.label} (UB address {tensor.address}), off a {alignment}-byte "
            "boundary.",
            f"keep offsets to multiples of {elements} {tensor.dtype}.",
        )
