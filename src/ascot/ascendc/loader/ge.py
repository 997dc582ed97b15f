"""The numbers by which CANN's graph engine names dtypes and formats."""

import re

from ascot.ascendc.loader.compiler import HOST_INCLUDE_DIR
from ascot.base.dtypes import DType, parse_dtype

_HEADER = (HOST_INCLUDE_DIR / "graph" / "c_types.h").read_text()
_NUMPY_NAMES = ["FLOAT", "FLOAT16", "BF16", "DOUBLE", "BOOL", "COMPLEX64"] + [
    f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
]

DTYPE_NAMES = {int(n): name for name, n in re.findall(r"X\((\w+), (\d+), -?\d+\)", _HEADER)}
FORMATS = {int(n): name for name, n in re.findall(r"X\((\w+), (\d+)\)", _HEADER)}
FORMAT_NUMBERS = {name: number for number, name in FORMATS.items()}
# Only those that arrays can have here.
DTYPES: dict[int, DType] = {
    number: parse_dtype(name) for number, name in DTYPE_NAMES.items() if name in _NUMPY_NAMES
}
DTYPE_NUMBERS = {dtype: number for number, dtype in DTYPES.items()}
UNDEFINED = 28


def c_type(dtype: DType) -> str:
    """Return the name that a kernel has for a dtype."""
    special = {"float16": "half", "float32": "float", "float64": "double"}
    is_plain = dtype.kind in "bc"
    return special.get(dtype.name, dtype.name if is_plain else f"{dtype.name}_t")
