"""The element types, and the names that people give them."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np

DType: TypeAlias = np.dtype[Any]

BOOL: DType = np.dtype(np.bool_)
FLOAT16: DType = np.dtype(np.float16)
BFLOAT16: DType = np.dtype(ml_dtypes.bfloat16)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
COMPLEX64: DType = np.dtype(np.complex64)

INTEGERS = tuple(np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64))
FLOATS = (FLOAT16, BFLOAT16, FLOAT32, FLOAT64)
MASK_DTYPES = (BOOL, *INTEGERS)
REAL_DTYPES = (*FLOATS, *INTEGERS, BOOL)
VALUE_DTYPES = (*REAL_DTYPES, COMPLEX64)

# As in C, CANN and PyTorch, "float" is float32. Short integer names such as "i8" are left out:
# NumPy counts bytes in them, and most other libraries bits.
_ALIASES = {
    FLOAT16: "fp16 f16 half",
    BFLOAT16: "bf16",
    FLOAT32: "fp32 f32 float",
    FLOAT64: "fp64 f64 double",
}
_BY_NAME = {
    name: dtype for dtype in VALUE_DTYPES for name in (dtype.name, *_ALIASES.get(dtype, "").split())
}


def parse_dtype(value: object) -> DType:
    """The dtype meant by a NumPy or torch dtype, a scalar type, or a name such as "BF16"."""
    if isinstance(value, str) or type(value).__module__ == "torch":
        name = str(value).strip().lower().rpartition(".")[2].removeprefix("dt_").removesuffix("_t")
        if name not in _BY_NAME:
            raise TypeError(f"unknown dtype {value!r}; choose from {names(VALUE_DTYPES)}")
        return _BY_NAME[name]
    if not isinstance(value, np.dtype | type):
        raise TypeError(f"{value!r} is not a dtype; choose from {names(VALUE_DTYPES)}")
    return native(np.dtype(value))


def native(dtype: DType) -> DType:
    """The same type in this machine's byte order."""
    return dtype if dtype.isnative else dtype.newbyteorder()


def names(dtypes: Iterable[DType]) -> str:
    return ", ".join(dtype.name for dtype in dtypes)


def bits_dtype(dtype: DType) -> DType:
    """The unsigned integer type of the same width."""
    return np.dtype(f"u{dtype.itemsize}")
