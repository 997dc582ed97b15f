"""Conversion between dtypes, with the chip's rounding modes and saturation."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np

from ascot.asc.context import current, instance, member, not_modelled
from ascot.asc.dtypes import DataType, float16, float64, int32
from ascot.asc.enums import RoundMode
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UnaryRepeatParams
from ascot.asc.vector.elementwise import Operation, apply
from ascot.asc.vector.lanes import count_or_repeats
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.support import CASTS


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


_TO_INTEGER = Operation("cast", _to_integer)
_TO_FLOAT = Operation("cast", _to_float)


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
    core.fail("unsupported", f"{message}.", f"cast to {steps[0]} first." if steps else "")


def cast(
    dst: LocalTensor, src: LocalTensor, round_mode: RoundMode, *args: Any, **kwargs: Any
) -> None:
    """Convert `src` to dst's dtype. Integers saturate and take NaN as 0; floats overflow to inf.

    A repeat has as many lanes as fit the wider dtype. float32 to float32 rounds to whole numbers.
    """
    core = current()
    target = instance(core, "dst", dst, LocalTensor).dtype
    source = instance(core, "src", src, LocalTensor).dtype
    mode = member(core, "round_mode", round_mode, RoundMode)
    _require_cast(core, source, target, mode)
    lanes = count_or_repeats(
        core, max(source.size, target.size), UnaryRepeatParams, *args, **kwargs
    )
    apply(
        core, _TO_INTEGER if target.integral else _TO_FLOAT, lanes, dst, (src,), target.numpy, mode
    )
