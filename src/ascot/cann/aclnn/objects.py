"""The objects that C++ holds pointers to. Their layouts are those of opdev/common_types.h."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import Structure, c_double, c_int32, c_int64, c_size_t
from typing import Any, TypeVar

import numpy as np

from ascot.ascendc.loader import ge
from ascot.ascendc.loader.heap import bytes_at
from ascot.ascendc.loader.host import host_fail
from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import DType
from ascot.base.errors import AclError
from ascot.cann.aclnn.status import PARAM_INVALID, PARAM_NULLPTR

MAX_RANK = 25
DEVICE, HOST, WORKSPACE = range(3)
FORMAT_ND = ge.FORMAT_NUMBERS["ND"]
# No kernel takes complex128, but a scalar may be one.
DTYPES: dict[int, DType] = {**ge.DTYPES, 17: np.dtype(np.complex128)}
DTYPE_CODES = {dtype: code for code, dtype in DTYPES.items()}

_Object = TypeVar("_Object", bound=Structure)
_live: dict[int, Structure] = {}


def dtype_of(code: int) -> DType:
    if code not in DTYPES:
        host_fail("unsupported", f"tensors and scalars of aclDataType {code} are not modelled.")
    return DTYPES[code]


def values_at(address: int, count: int, dtype: DType) -> Array:
    """Return a copy of the program's own array."""
    if count and not address:
        raise AclError(PARAM_NULLPTR, f"the pointer to {count} values is null")
    return bytes_at(address, count * dtype.itemsize).view(dtype).copy()


def contiguous_strides(shape: Shape) -> Shape:
    return tuple(int(np.prod(shape[axis + 1 :])) for axis in range(len(shape)))


class Sizes(Structure):
    """gert::Shape."""

    _fields_ = (("rank", c_size_t), ("sizes", c_int64 * MAX_RANK))

    @classmethod
    def of(cls, sizes: Sequence[int]) -> "Sizes":
        if len(sizes) > MAX_RANK:
            raise AclError(
                PARAM_INVALID, f"a tensor has {len(sizes)} axes; the limit is {MAX_RANK}"
            )
        return cls(len(sizes), tuple(sizes))

    @property
    def value(self) -> Shape:
        return tuple(self.sizes[: self.rank])


class Storage(Structure):
    """The memory that a tensor and its views share. `offset` is in elements."""

    _fields_ = (("place", c_int64), ("address", c_size_t), ("offset", c_int64))
    # The bytes, unless they are the program's own device memory.
    data: Array | None = None


class Tensor(Structure):
    _fields_ = (
        ("storage_address", c_size_t),
        *((name, Sizes) for name in ("view_shape", "strides", "storage_shape", "original_shape")),
        ("offset", c_int64),
        *(
            (name, c_int32)
            for name in ("dtype", "view_format", "storage_format", "original_format")
        ),
    )
    storage: Storage

    @classmethod
    def over(cls, storage: Storage, shape: Shape, dtype: int, layout: int = FORMAT_ND) -> "Tensor":
        """Return a contiguous tensor at the start of `storage`."""
        tensor = cls(ctypes.addressof(storage), dtype=dtype)
        tensor.storage = storage
        tensor.reshape(shape)
        tensor.reformat(layout)
        return tensor

    @classmethod
    def on_host(cls, values: Array) -> "Tensor":
        data = values.reshape(-1).view(np.uint8)
        storage = Storage(HOST, data.ctypes.data)
        storage.data = data
        return cls.over(storage, values.shape, DTYPE_CODES[values.dtype])

    def reshape(self, shape: Shape) -> None:
        self.view_shape = self.storage_shape = self.original_shape = Sizes.of(shape)
        self.strides = Sizes.of(contiguous_strides(shape))

    def reformat(self, layout: int) -> None:
        self.view_format = self.storage_format = self.original_format = layout

    def alias(self, shape: Shape) -> "Tensor":
        """Return a contiguous view that starts where this tensor does."""
        view = Tensor.from_buffer_copy(self)
        view.storage = self.storage
        view.reshape(shape)
        return view


class Scalar(Structure):
    _fields_ = (("bytes", c_int64 * 2), ("dtype", c_int32))

    @property
    def value(self) -> Array:
        return np.frombuffer(self.bytes, dtype_of(self.dtype), 1).reshape(()).copy()


class Items(Structure):
    """An aclIntArray, aclFloatArray or aclBoolArray."""

    _fields_ = (("first", c_size_t), ("count", c_size_t))
    values: Array

    @classmethod
    def of(cls, values: Array) -> "Items":
        items = cls(values.ctypes.data, len(values))
        items.values = values
        return items


class ObjectList(Items):
    """An aclTensorList or aclScalarList. Its values are addresses."""


def keep(made: Structure) -> int:
    """Return the pointer for C++ to hold, which is good until `drop`."""
    _live[ctypes.addressof(made)] = made
    return ctypes.addressof(made)


def drop(address: int) -> Structure | None:
    return _live.pop(address, None)


def is_live(address: int) -> bool:
    return address in _live


def find(address: int, kind: type[_Object], label: str) -> _Object:
    if not address:
        raise AclError(PARAM_NULLPTR, f"{label} is null")
    found = _live.get(address)
    if not isinstance(found, kind):
        host_fail(
            "invalid-argument",
            f"{label} was destroyed already, or no aclCreate call made it.",
            "destroy it once, after its last use.",
        )
    return found


class _Argument(Structure):
    """ascot::aclnn::Argument."""

    _fields_ = (("kind", c_int64), ("pointer", c_size_t), ("integer", c_int64), ("real", c_double))


class Arguments(Structure):
    _fields_ = (("first", ctypes.POINTER(_Argument)), ("count", c_size_t))

    def read(self) -> list[Any]:
        """Return each as None, a Tensor, an array, a list of those, a number or a string."""
        return [_read_argument(each) for each in self.first[: self.count]]


def _read_argument(argument: _Argument) -> Any:
    kind = ("object", "text", "int", "unsigned", "float", "bool")[argument.kind]
    if kind == "object":
        return _read_object(argument.pointer)
    if kind == "text":
        return os.fsdecode(ctypes.string_at(argument.pointer)) if argument.pointer else None
    bits = argument.integer
    return {"int": bits, "unsigned": bits % 2**64, "float": argument.real, "bool": bool(bits)}[kind]


def _read_object(address: int) -> Any:
    found = find(address, Structure, "an argument") if address else None
    if isinstance(found, ObjectList):
        return [_read_object(item) for item in found.values.tolist()]
    if isinstance(found, Items):
        return found.values.copy()
    return found.value if isinstance(found, Scalar) else found
