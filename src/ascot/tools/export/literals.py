"""Arrays and attributes as C++ text, for an export's example and unit test."""

import math
import textwrap
from typing import Any

import numpy as np

from ascot.ascendc.loader.ge import c_type
from ascot.ascendc.translate.constants import literal
from ascot.ascendc.translate.spelling import INDENT, string_literal
from ascot.base.dtypes import BFLOAT16, BOOL, FLOAT16, DType

# Host code has no 16-bit floats, so it keeps their bits in structs of these names.
_HOST_TYPES = {FLOAT16: "Float16", BFLOAT16: "BFloat16", BOOL: "uint8_t"}
_COLUMNS = 110


def host_type(dtype: DType) -> str:
    return _HOST_TYPES.get(dtype) or c_type(dtype)


def _number(value: Any) -> str:
    if isinstance(value, np.float32 | float):
        if math.isfinite(value):
            return f"{value!s}{'f' * isinstance(value, np.float32)}"
        return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
    return literal(int(value)).text


def c_values(value: Any) -> str:
    """Spell a number, a string or a bool, or the items of a list or an array in braces."""
    if isinstance(value, str | bool):
        return string_literal(value) if isinstance(value, str) else literal(value).text
    if isinstance(value, np.ndarray) and value.dtype in (FLOAT16, BFLOAT16):
        items = [f"{{0x{bits:04X}}}" for bits in value.ravel().view(np.uint16)]
    elif isinstance(value, np.ndarray | list | tuple):
        items = list(map(_number, np.ravel(value)))
    else:
        return _number(value)
    text = ", ".join(items)
    if len(text) <= _COLUMNS // 2:
        return f"{{{text}}}"
    lines = textwrap.wrap(text, _COLUMNS, break_on_hyphens=False)
    return "{" + "".join(f"\n{INDENT * 2}{line}" for line in lines) + "}"
