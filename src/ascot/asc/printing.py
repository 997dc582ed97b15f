"""Ascend C's debug output. In a Python kernel, `print` does as well."""

import math
import re
from numbers import Integral
from typing import Any

from ascot.asc.context import current, instance, integer
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor, ShapeInfo
from ascot.asc.registry import handwritten

_CONVERSION = re.compile(r"%%|(%[-+ #0-9.]*)(hh|h|ll|l|z)?([a-zA-Z])")
_BITS = {"hh": 8, "h": 16, None: 32, "l": 64, "ll": 64, "z": 64}


def _python_conversion(match: re.Match[str]) -> str:
    """Python's % has no length modifiers and no %p."""
    return match[0] if match[1] is None else match[1] + match[3].replace("p", "x")


def _as_printed(desc: str, params: tuple[Any, ...]) -> tuple[Any, ...]:
    """An unsigned conversion shows a negative number's two's complement."""
    values = list(params)
    conversions = (match for match in _CONVERSION.finditer(desc) if match[1])
    for index, (match, value) in enumerate(zip(conversions, params, strict=False)):
        if match[3] in "uxXo" and isinstance(value, Integral) and value < 0:
            values[index] = int(value) % 2 ** _BITS[match[2]]
    return tuple(values)


@handwritten("printf")
def printf(desc: str, *params: Any) -> None:
    """Print `params` with the C format `desc`."""
    core = current()
    try:
        text = _CONVERSION.sub(_python_conversion, desc) % _as_printed(desc, params)
    except (TypeError, ValueError) as error:
        core.fail("invalid-argument", f"printf cannot format {desc!r}: {error}.")
    print(text, end="")


@handwritten("DumpTensor")
def dump_tensor(
    tensor: GlobalTensor | LocalTensor,
    desc: int,
    dump_size: int,
    shape_info: ShapeInfo | None = None,
) -> None:
    """Print a tensor's first `dump_size` elements under the number `desc`.

    With a shape, each row has a line of its own, and elements past the shape are left out.
    """
    core = current()
    if not isinstance(tensor, GlobalTensor):
        instance(core, "tensor", tensor, LocalTensor)
    count = row = integer(core, "dump_size", dump_size)
    # C++ sends the sizes alone.
    if sizes := shape_info.sizes if isinstance(shape_info, ShapeInfo) else shape_info:
        count, row = min(count, math.prod(sizes)), sizes[-1]
    for start in range(0, count, row) if count else [0]:
        shown, length = tensor[start:], min(row, count - start)
        if isinstance(shown, GlobalTensor):
            shown._size = length
        else:
            shown._bytes = length * shown.dtype.bits // 8
        print(f"core {core.index}, desc {desc}: {shown}")


@handwritten("DumpAccChkPoint")
def dump_acc_chk_point(
    tensor: GlobalTensor | LocalTensor, index: int, count_off: int, dump_size: int
) -> None:
    """Print `dump_size` elements from element `count_off` on, under the number `index`."""
    if not isinstance(tensor, GlobalTensor):
        instance(current(), "tensor", tensor, LocalTensor)
    dump_tensor(tensor[count_off:], index, dump_size)
