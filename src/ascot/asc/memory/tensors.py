"""Pointers and tensors: typed addresses in global memory (GM) and in the unified buffer (UB)."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascot import _machine
from ascot.asc.context import MAX_OFFSET, current, instance, integer, member, offset_of
from ascot.asc.dtypes import DataType
from ascot.asc.enums import CacheMode, CacheRwMode, DataFormat, TPosition
from ascot.asc.registry import methods
from ascot.base.dtypes import bits_dtype
from ascot.base.integers import round_up
from ascot.sim.checks.faults import UNWRITTEN_FIX as UNWRITTEN_FIX
from ascot.sim.core import Core, running
from ascot.sim.findings import api, brief
from ascot.sim.memory import GlobalArray, Reservation
from ascot.sim.soc import BLOCK_BYTES

# A raw pointer into UB has the chip's address in its low half.
_ADDRESS_MASK = 2**32 - 1
# The key under which a core keeps the dtype of the last tensor whose address it took.
ADDRESSED_DTYPE = "addressed dtype"


def _start(key: int | slice) -> int:
    """Return the offset in `t[offset:]` or `t[offset]`."""
    start: Any = key
    if type(key) is slice:
        if key.stop is not None or key.step is not None:
            message = "A tensor's slice has only a start, as in t[offset:]."
            current().fail("invalid-argument", message, "give the length to the instruction.")
        start = key.start or 0
    if type(start) is int and -MAX_OFFSET < start < MAX_OFFSET:
        return start
    return offset_of(current(), "An offset", start)


class ShapeInfo:
    """A shape that travels with a tensor. Some library calls read it."""

    def __init__(
        self,
        shape: Sequence[int] = (),
        original_shape: Sequence[int] | None = None,
        data_format: DataFormat = DataFormat.ND,
    ) -> None:
        self.sizes = tuple(map(int, shape))
        self.original_sizes = self.sizes if original_shape is None else (*map(int, original_shape),)
        self.data_format = data_format

    def shape(self, dim: int) -> int:
        """Return the size of one axis."""
        return self.sizes[dim]

    def original_shape(self, dim: int) -> int:
        """Return the size that one axis had before it was padded."""
        return self.original_sizes[dim]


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

    def reinterpret_cast(self, dtype: DataType) -> GlobalAddress:
        """Point to the same place as another dtype. A workspace, for one, arrives as uint8."""
        return GlobalAddress(self.array, self.offset, instance(current(), "dtype", dtype, DataType))

    def __repr__(self) -> str:
        return f"GlobalAddress({self.array.name} + {self.offset // self.dtype.size}, {self.dtype})"


class GlobalTensor(_machine.GlobalTensor):
    """A view of GM from a pointer onward. Accesses are checked against the whole array.

    `t[offset:]` is the view that starts `offset` elements later.
    """

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__()

    def set_global_buffer(
        self, buffer: GlobalAddress | None, buffer_size: int | None = None
    ) -> None:
        """Point the tensor at `buffer`. `buffer_size`, in elements, only informs `get_size`."""
        if buffer is None:
            self._point_nowhere()
        else:
            if type(buffer) is not GlobalAddress:
                instance(current(), "buffer", buffer, GlobalAddress)
            self._point_at(buffer.array, _start(buffer.offset), buffer.dtype)
        self._size = 0 if buffer_size is None else _start(buffer_size)

    def get_phy_addr(self, offset: int = 0) -> GlobalAddress:
        """Return the pointer to element `offset`."""
        view = self._from(_start(offset))
        return GlobalAddress(view._array, view._offset, view._dtype)

    @property
    def dtype(self) -> DataType:
        """The element type, which is the pointer's."""
        dtype: DataType = self._dtype or self.get_phy_addr().dtype
        return dtype

    def get_size(self) -> int:
        """Return the number of elements declared to `set_global_buffer`, less any offset."""
        return self._size

    def __getitem__(self, key: int | slice) -> GlobalTensor:
        return self._from(_start(key))

    __iter__ = None  # Indexing never ends, so iterating must not fall back on it.

    def reinterpret_cast(self, dtype: DataType) -> GlobalTensor:
        """View the same bytes as another dtype."""
        pointer, view = self.get_phy_addr(), GlobalTensor()
        view._point_at(pointer.array, pointer.offset, dtype)
        view._size = self._size * pointer.dtype.size // view.dtype.size
        return view

    def get_value(self, offset: int) -> Any:
        """Read one element through the data cache: a Python int, or a NumPy float."""
        return self._load(_start(offset), True)

    def set_value(self, offset: int, value: Any) -> None:
        """Write one element into the data cache, converted as in C."""
        self._store(_start(offset), value, True)

    def set_shape_info(self, shape_info: ShapeInfo) -> None:
        """Attach a shape to this tensor."""
        self._shape_info = instance(current(), "shape_info", shape_info, ShapeInfo)

    def get_shape_info(self) -> ShapeInfo:
        """Return the shape that was attached, or one with no axes."""
        return self._shape_info or ShapeInfo()

    def set_l2_cache_hint(
        self, mode: CacheMode = CacheMode.CACHE_MODE_NORMAL, rw_mode: CacheRwMode = CacheRwMode.RW
    ) -> None:
        """Say whether copies should pass through the L2 cache. It changes only modelled time."""
        array = self.get_phy_addr().array
        if array and mode == CacheMode.CACHE_MODE_DISABLE and rw_mode != CacheRwMode.WRITE:
            current().grid.uncached_sizes[array.label] = array.data.size

    def __repr__(self) -> str:
        if self._dtype is None:
            return "GlobalTensor()"
        values = self._array.view(self._dtype.numpy)[self._offset // self._dtype.size :]
        return f"GlobalTensor({values[: self._size or None]}, {self._dtype})"


class Buffer(NamedTuple):
    """The part of UB that a tensor may touch."""

    label: str
    start: int
    end: int


class LocalTensor(_machine.LocalTensor):
    """A view of UB. Queues and TBufs hand these out; the constructor places one by hand.

    `addr` is in bytes and `tile_size` in elements. `t[offset:]` is the view that starts `offset`
    elements later.
    """

    __slots__ = ()
    dtype: DataType

    def __init__(
        self, dtype: DataType, pos: TPosition = TPosition.VECIN, addr: int = 0, tile_size: int = 0
    ) -> None:
        core, dtype = current(), DataType(dtype)
        address, position = integer(core, "addr", addr), local_position(core, pos)
        size = integer(core, api("tile_size"), tile_size) * dtype.bits // 8
        end = round_up(address + size, BLOCK_BYTES)
        # Nothing checks a placed tensor on a chip, so its end may lie unused in the reserved bytes.
        if address < core.ub_bytes < end <= core.ub_bytes + core.soc.architecture.stack_ub_bytes:
            end = core.ub_bytes
        label = f"the LocalTensor of {brief(core.site)}"
        core.reserve(Reservation(label, address, 1, end - address))
        super().__init__(core.place_buffer(label, address, end), address, size, dtype, position)

    @property
    def buffer(self) -> Buffer:
        """The buffer that this tensor lies in."""
        return Buffer(*current().describe_buffer(self._buffer))

    def __getitem__(self, key: int | slice) -> LocalTensor:
        return self._from(_start(key))

    __iter__ = None  # Indexing never ends, so iterating must not fall back on it.

    def reinterpret_cast(self, dtype: DataType) -> LocalTensor:
        """View the same bytes as another dtype."""
        return self._as(DataType(dtype))

    def get_size(self) -> int:
        """Return the number of elements."""
        return self._bytes * 8 // self.dtype.bits

    def set_size(self, size: int = 0) -> None:
        """Set what `get_size` returns. It cannot outgrow the buffer."""
        length = integer(current(), "size", size) * self.dtype.bits // 8
        self._check(length, "set_size")
        self._bytes = length

    def set_buffer_len(self, data_len: int) -> None:
        """Set what `get_length` returns. It cannot outgrow the buffer."""
        self.set_size(integer(current(), api("data_len"), data_len) * 8 // self.dtype.bits)

    def get_length(self) -> int:
        """Return the size in bytes."""
        return self.get_size() * self.dtype.bits // 8

    def get_position(self) -> TPosition:
        """Return the position of the queue or TBuf that the tensor came from."""
        return TPosition(self._position)

    def get_phy_addr(self, offset: int = 0) -> int:
        """Return the UB address of element `offset`, in bytes."""
        current().registers[ADDRESSED_DTYPE] = self.dtype
        return self.address + _start(offset) * self.dtype.bits // 8

    def set_addr_with_offset(self, src: LocalTensor, offset: int) -> None:
        """Make this a view of `src` from its element `offset`, with this tensor's own dtype."""
        self._become(instance(current(), "src", src, LocalTensor)[offset:]._as(self.dtype))

    def get_value(self, index: int) -> Any:
        """Read one element: a Python int, or a NumPy float of the tensor's dtype."""
        return self._load(
            index if type(index) is int and 0 <= index < MAX_OFFSET else _start(index)
        )

    def set_value(self, index: int, value: Any) -> None:
        """Write one element, converted as in C."""
        self._store(
            index if type(index) is int and 0 <= index < MAX_OFFSET else _start(index), value
        )

    def set_shape_info(self, shape_info: ShapeInfo) -> None:
        """Attach a shape to this tensor. A tensor that comes out of a queue has none."""
        self._shape_info = instance(current(), "shape_info", shape_info, ShapeInfo)

    def get_shape_info(self) -> ShapeInfo:
        """Return the shape that was attached, or one with no axes."""
        return self._shape_info or ShapeInfo()

    def set_user_tag(self, tag: int = 0) -> None:
        """Attach a number to this tensor's buffer. It stays with the buffer through a queue."""
        core = current()
        core.registers[f"tag of {self.buffer}"] = integer(core, "tag", tag, -(2**31))

    def get_user_tag(self) -> int:
        """Return the buffer's number from `set_user_tag`, or -1."""
        tag: int = current().registers.get(f"tag of {self.buffer}", -1)
        return tag

    def print(self, data_len: int | None = None) -> None:
        """Print the first elements. Only CANN's CPU twin has this, so it is not exported."""
        shown = self[0:]
        if data_len is not None:
            shown._bytes = integer(current(), api("data_len"), data_len) * self.dtype.bits // 8
        print(shown)

    def to_file(self, file_name: str) -> int:
        """Write the bytes to a file, and return 0, or -1 if that fails. It is not exported."""
        data = current().ub_memory()[0][self.address :][: self.get_length()]
        try:
            Path(file_name).write_bytes(data)
        except OSError:
            return -1
        return 0

    def __repr__(self) -> str:
        """Show the values, with `--` for those never written. Looking is not an access."""
        dtype, core = self.dtype, running.core
        if core is None or self.address % dtype.size or self.address < 0:
            return f"LocalTensor({self.get_size()} of {dtype} at {self.address})"
        data, bits = core.ub_memory()
        values, marks = (
            np.frombuffer(data, dtype.numpy),
            np.frombuffer(bits, bits_dtype(dtype.numpy)),
        )
        first = self.address // dtype.size
        shown = np.array2string(
            np.arange(first, min(first + self._bytes // dtype.size, values.size)),
            formatter={"int": lambda index: "--" if marks[index] else str(values[index])},
        )
        return f"LocalTensor({shown}, {dtype})"


_machine.registry.update(LocalTensor=LocalTensor, GlobalTensor=GlobalTensor, ShapeInfo=ShapeInfo)
_SHARED_METHODS = "get_value set_value get_size get_phy_addr reinterpret_cast"
methods(
    GlobalTensor,
    f"set_global_buffer {_SHARED_METHODS} set_shape_info get_shape_info",
    set_l2_cache_hint="SetL2CacheHint",
)
methods(
    LocalTensor,
    f"{_SHARED_METHODS} set_size set_buffer_len get_length get_position set_addr_with_offset "
    "set_shape_info get_shape_info set_user_tag get_user_tag",
)


def local_position(core: Core, position: object) -> TPosition:
    """Return `position`, which must be in UB."""
    checked = member(core, "The position", position, TPosition)
    if checked is TPosition.GM:
        core.fail("invalid-argument", "A buffer in UB is VECIN, VECOUT or VECCALC, not GM.")
    return checked


def tensor_over(buffer: int, start: int, end: int, dtype: DataType, position: int) -> LocalTensor:
    """Return the bytes [start, end) of one of the machine's buffers as a tensor."""
    tensor: LocalTensor = _machine.local_tensor(buffer, start, end - start, dtype, position)
    return tensor


def tensor_at(core: Core, address: int, dtype: DataType) -> LocalTensor:
    """Return the tensor that runs from a raw UB address to the end of the buffer around it."""
    address &= _ADDRESS_MASK
    if not (buffer := core.buffer_around(address)):
        message = f"The UB address {address} is in no buffer that is in use."
        core.fail("out-of-bounds", message, f"take it from {api('get_phy_addr')} of a live tensor.")
    return tensor_over(buffer, address, core.describe_buffer(buffer)[2], dtype, TPosition.VECCALC)
