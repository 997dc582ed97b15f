"""Conversion between dtypes, with the chip's rounding modes and saturation."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from ascot.asc.context import not_modelled
from ascot.asc.declare import Choice, Form, Instruction, Local, instruction
from ascot.asc.dtypes import DataType, float16, float64, int32
from ascot.asc.enums import RoundMode
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.vector.elementwise import DST, UNARY_REPEATS, Operation, apply
from ascot.asc.vector.lanes import COUNT, Lanes
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, ARCH_910B, ARCH_950, Architecture

_DIRECTED = "FLOOR CEIL ROUND TRUNC"
_FIVE = f"RINT {_DIRECTED}"
_CASTS = {
    "int8 uint8 > float16": ("NONE", "NONE", "NONE"),
    "int16 > float16": (f"NONE {_FIVE}", "NONE", _FIVE),
    "int16 bfloat16 > float32": ("NONE", "", "NONE"),
    "float16 > float32": ("NONE", "NONE", "NONE"),
    "float16 > int8 uint8": (f"NONE {_FIVE}", f"NONE {_DIRECTED}", _FIVE),
    "float16 > int16": (_FIVE, "RINT", _FIVE),
    # For a 310P the reference prints float32 > int64 here, but CANN's cast_to page has int32.
    "float16 float32 > int32": (_FIVE, _FIVE, _FIVE),
    "bfloat16 > int32": (_FIVE, "", _FIVE),
    "int32 > float32": (f"NONE {_FIVE}", "NONE", _FIVE),
    "int32 > int16": ("NONE", "NONE", "NONE"),
    "int32 > int64": ("NONE", "", "NONE"),
    "int64 > int32": ("NONE", "", "NONE"),
    "int64 > float32": (_FIVE, "", _FIVE),
    "float32 > float16": (f"NONE {_FIVE} ODD", "NONE ODD", f"NONE {_FIVE} ODD"),
    "float32 > bfloat16 int16 int64 float32": (_FIVE, "", _FIVE),
    "float16 > bfloat16": ("", "", _FIVE),
    "bfloat16 > float16": ("", "", _FIVE),
    "int8 > int16 int32": ("", "", "NONE"),
    "uint8 > uint16 uint32": ("", "", "NONE"),
    "int16 > uint8 int32 uint32": ("", "", "NONE"),
    "uint16 > uint8 uint32": ("", "", "NONE"),
    "int32 > uint8 uint16": ("", "", "NONE"),
    "uint32 > uint8 int16 uint16": ("", "", "NONE"),
}

# (source dtype, destination dtype) -> rounding modes
CASTS: dict[Architecture, dict[tuple[str, str], tuple[str, ...]]] = {
    architecture: {
        (source, target): tuple(f"CAST_{mode}" for mode in row[column].split())
        for pairs, row in _CASTS.items()
        for source in pairs.partition(">")[0].split()
        for target in pairs.partition(">")[2].split()
        if row[column]
    }
    for column, architecture in enumerate((ARCH_910B, ARCH_310P, ARCH_950))
}


def _to_odd(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where((whole != x) & (whole % 2 == 0), whole + np.sign(x), whole)


# Each rounds float64 values to whole numbers.
_ROUNDINGS: dict[RoundMode, Callable[[Array], Array]] = {
    RoundMode.CAST_NONE: np.rint,
    RoundMode.CAST_RINT: np.rint,
    RoundMode.CAST_FLOOR: np.floor,
    RoundMode.CAST_CEIL: np.ceil,
    RoundMode.CAST_ROUND: lambda x: np.trunc(x + np.copysign(0.5, x)),
    RoundMode.CAST_TRUNC: np.trunc,
    RoundMode.CAST_ODD: _to_odd,
}


def _as_float64(x: Array) -> Array:
    """Widen exactly, or for a huge int64 keep a sticky bit, so that a second rounding is right."""
    if x.dtype == np.int64:
        dropped = x & 0x7FF
        huge = (x >= 2**53) | (x <= -(2**53))
        x = np.where(huge & (dropped != 0), (x - dropped) | 0x800, x)
    return x.astype(np.float64)


def _to_integer(x: Array, dtype: np.dtype[Any], mode: RoundMode) -> Array:
    limits = np.iinfo(dtype)
    if x.dtype.kind in "iu":
        return x.astype(np.int64).clip(limits.min, limits.max).astype(dtype)
    whole = _ROUNDINGS[mode](x.astype(np.float64))
    too_large = whole >= float(limits.max + 1)  # float64 cannot hold int64's own maximum
    inside = np.where(too_large | np.isnan(whole), 0, np.maximum(whole, limits.min)).astype(dtype)
    inside[too_large] = limits.max
    return inside


def _to_float(x: Array, dtype: np.dtype[Any], mode: RoundMode) -> Array:
    rounding = _ROUNDINGS[mode]
    if x.dtype == dtype:
        return rounding(x.astype(np.float64)).astype(dtype)
    if rounding is np.rint:
        return x.astype(np.float32, copy=False).astype(dtype)
    info, wide = ml_dtypes.finfo(dtype), _as_float64(x)
    last_place = np.maximum(np.frexp(wide)[1] - 1, info.minexp) - info.nmant
    rounded: Array = np.ldexp(rounding(np.ldexp(wide, -last_place)), last_place)
    return rounded.astype(dtype)


_TO_INTEGER = Operation(_to_integer)
_TO_FLOAT = Operation(_to_float)


def _require_cast(core: Core, source: DataType, target: DataType, mode: RoundMode) -> None:
    casts = CASTS[core.architecture]
    modes = casts.get((source.name, target.name), ())
    if mode.name in modes:
        return
    if (source, target) == (int32, float16):
        not_modelled(core, "the cast from int32 to float16, which needs SetDeqScale")
    if float64 in (source, target):
        not_modelled(core, "casts of float64")
    message = f"The {core.soc.family} has no cast from {source} to {target}"
    if modes:
        core.fail("unsupported", f"{message} with {mode.name}, only with {', '.join(modes)}.")
    steps = [step for start, step in casts if start == source.name and (step, target.name) in casts]
    core.fail("unsupported", f"{message}.", f"{api('cast')} to {steps[0]} first." if steps else "")


_OPERANDS = DST, Local("src", "U"), Choice("round_mode", RoundMode)


@instruction("Cast", Form(*_OPERANDS, COUNT), Form(*_OPERANDS, UNARY_REPEATS))
def cast(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    round_mode: RoundMode,
) -> None:
    """Convert `src` to dst's dtype. Integers saturate and take NaN as 0; floats overflow to inf.

    A repeat has as many lanes as fit the wider dtype. float32 to float32 rounds to whole numbers.
    """
    target = dst.dtype
    _require_cast(core, src.dtype, target, round_mode)
    operation = _TO_INTEGER if target.integral else _TO_FLOAT
    apply(core, call, operation, lanes, dst, (src,), (target.numpy, round_mode))
