"""The element types of tensors, and how a scalar becomes one."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np

from ascot.base.dtypes import parse_dtype

_NAMES = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"


class DataType:
    """An element type. `DataType("int32")` is `asc.int32`; NumPy and torch dtypes work too."""

    __slots__ = ("assignable", "bits", "integral", "name", "numpy", "size")
    _known: ClassVar[dict[Any, DataType]] = {}
    name: str
    numpy: np.dtype[Any]
    size: int
    bits: int
    integral: bool
    assignable: tuple[type, ...]  # the scalar types that NumPy stores as `as_element` would

    def __new__(cls, name: object) -> DataType:
        if isinstance(name, DataType):
            return name
        if isinstance(name, str) and name == "int4":
            return int4
        dtype = parse_dtype(name)
        if dtype not in cls._known:
            if dtype.name not in _NAMES.split():
                raise TypeError(f"kernels have no {dtype}, only {_NAMES.replace(' ', ', ')}")
            self = cls._known[dtype] = super().__new__(cls)
            self.name, self.numpy, self.size = dtype.name, dtype, dtype.itemsize
            self.bits = 8 * self.size
            self.integral = dtype.kind in "iu"
            self.assignable = (dtype.type, int) if self.integral else (dtype.type, float, int)
        return cls._known[dtype]

    def __reduce__(self) -> tuple[type[DataType], tuple[str]]:
        return DataType, (self.name,)

    def __repr__(self) -> str:
        return self.name

    def sizeof(self) -> int:
        """Return the size of one element in bytes."""
        return self.size

    def is_float(self) -> bool:
        """Whether this is a floating-point type."""
        return not self.integral

    def is_int(self) -> bool:
        """Whether this is an integer type, with or without a sign."""
        return self.integral

    def is_signed(self) -> bool:
        """Whether this is an integer type with a sign. As in pyasc, a float is not."""
        return self.name.startswith("int")

    def is_unsigned(self) -> bool:
        """Whether this is an integer type without a sign."""
        return self.name.startswith("uint")


def as_element(value: Any, dtype: DataType) -> Any:
    """Convert as C does, to a NumPy scalar: floats round, and integers truncate and wrap."""
    if isinstance(value, np.generic) and value.dtype == dtype.numpy:
        return value
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise TypeError(f"a {dtype} scalar must be a number, got {type(value).__name__}")
    if not dtype.integral:
        return dtype.numpy.type(float(value))
    if not math.isfinite(value):
        raise TypeError(f"{dtype} cannot hold {value}")
    return np.uint64(int(value) % (1 << 64)).astype(dtype.numpy)


def number(value: Any, dtype: DataType) -> Any:
    """Convert a scalar to `dtype` as C does. An integer comes back as a Python int."""
    dtype = DataType(dtype)
    with np.errstate(over="ignore"):
        element = as_element(value, dtype)
    return int(element) if dtype.integral else element


float16 = half = DataType("float16")
bfloat16 = DataType("bfloat16")
float32 = DataType("float32")
float64 = DataType("float64")
int8 = DataType("int8")
int16 = DataType("int16")
int32 = DataType("int32")
int64 = DataType("int64")
uint8 = DataType("uint8")
uint16 = DataType("uint16")
uint32 = DataType("uint32")
uint64 = DataType("uint64")

# Two of these share a byte, low half first. Only `cast` reads or writes them.
int4: DataType = object.__new__(DataType)
int4.name, int4.numpy, int4.size, int4.bits = "int4", uint8.numpy, 1, 4
int4.integral, int4.assignable = True, ()
