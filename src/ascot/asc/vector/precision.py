"""How float arithmetic treats subnormal numbers, NaN and overflow.

On a 950, `div`, `exp`, `ln`, `sqrt`, `rsqrt` and `reciprocal` take subnormal operands and results
as zero, unless their `config` names an algorithm that keeps them. The simulator rounds correctly
whatever the algorithm is. Arithmetic does not keep a NaN's sign or payload.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import ml_dtypes
import numpy as np

from ascot.asc.declare import Choice, Flag, Form, instruction
from ascot.asc.registry import by_chip, enumeration, record
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.soc import ARCH_950

SATURATING_FLOATS, WRAPPING_CASTS = "saturation of floats", "wrapping of casts"


@enumeration()
class ExpAlgo(IntEnum):
    """The algorithm of `exp` on a 950."""

    INTRINSIC = 0
    PRECISION_1ULP_FTZ_TRUE = 1
    PRECISION_1ULP_FTZ_FALSE = 2


def _algorithms(name: str, call: str, members: str) -> Any:
    cls = IntEnum(name, members, start=0, module=__name__)  # type: ignore[misc]
    cls.__doc__ = f"The algorithm of `{call}` on a 950."
    return enumeration()(cls)


_PLAIN = " ".join(ExpAlgo.__members__)
_ROOTS = (
    "INTRINSIC FAST_INVERSE PRECISION_1ULP_FTZ_TRUE PRECISION_0ULP_FTZ_FALSE "
    "PRECISION_1ULP_FTZ_FALSE"
)
LnAlgo = _algorithms("LnAlgo", "ln", _PLAIN)
ReciprocalAlgo = _algorithms("ReciprocalAlgo", "reciprocal", _PLAIN)
SqrtAlgo = _algorithms("SqrtAlgo", "sqrt", _ROOTS)
RsqrtAlgo = _algorithms("RsqrtAlgo", "rsqrt", _ROOTS)
DivAlgo = _algorithms(
    "DivAlgo",
    "div",
    "INTRINSIC DIFF_COMPENSATION PRECISION_1ULP_FTZ_TRUE PRECISION_0ULP_FTZ_TRUE "
    "PRECISION_0ULP_FTZ_FALSE PRECISION_1ULP_FTZ_FALSE",
)


def _config(algorithms: Any) -> Any:
    name = algorithms.__name__.replace("Algo", "Config")
    body = {
        "__annotations__": {"algo": algorithms},
        "__doc__": f"The template argument that chooses a `{algorithms.__name__}`.",
        "__module__": __name__,
        "algo": algorithms.INTRINSIC,
    }
    return record(aggregate=True)(dataclass(type(name, (), body)))


ExpConfig: Any = _config(ExpAlgo)
LnConfig: Any = _config(LnAlgo)
ReciprocalConfig: Any = _config(ReciprocalAlgo)
SqrtConfig: Any = _config(SqrtAlgo)
RsqrtConfig: Any = _config(RsqrtAlgo)
DivConfig: Any = _config(DivAlgo)


def flushes_subnormals(core: Core, config: Any) -> bool:
    """Whether this chip, with this `...Config`, takes subnormal numbers as zero."""
    if core.architecture is not ARCH_950:
        return False
    algorithm = type(type(config).algo)(config.algo).name
    return not algorithm.endswith(("FTZ_FALSE", "FAST_INVERSE"))


def flushed(x: Array) -> Array:
    """Replace subnormal numbers by zeros of their signs."""
    if x.dtype.kind in "iu":
        return x
    return np.where(np.abs(x) < ml_dtypes.finfo(x.dtype).tiny, x * x.dtype.type(0), x)


def settled(core: Core, result: Array) -> Array:
    """Give each NaN in a fresh result the chip's own bits, or saturate if the kernel asked to."""
    if result.dtype.kind in "iu":
        return result
    is_nan = np.isnan(result)
    if result.itemsize == 2 and SATURATING_FLOATS in core.modes:
        most = ml_dtypes.finfo(result.dtype).max
        return np.where(is_nan, result.dtype.type(0), np.minimum(np.maximum(result, -most), most))
    if np.count_nonzero(is_nan):
        result.view(f"u{result.itemsize}")[is_nan] = 2 ** (8 * result.itemsize - 1) - 1
    return result


@enumeration()
class SaturationMode(IntEnum):
    """Which results `set_saturation_flag` is about: 16-bit floats, or casts to integers."""

    FLOAT = 0
    CAST = 1


_MODE = Choice("mode", SaturationMode, template=True)
_ONLY_910B = by_chip("any", "", "")


@instruction("SetSaturationFlag", Form(_MODE, Flag("enable_sat")), dtypes=_ONLY_910B)
def set_saturation_flag(core: Core, mode: SaturationMode, enable_sat: bool) -> None:
    """Choose what happens to a result that does not fit.

    With FLOAT on, a 16-bit inf becomes the greatest finite value and NaN becomes 0. It starts off.
    Integers wrap either way: Huawei's table of edge values saturates them too, but the flag's own
    page names only floats. With CAST off, a cast to an integer keeps the low bits. It starts on.
    """
    is_float = mode is SaturationMode.FLOAT
    name = SATURATING_FLOATS if is_float else WRAPPING_CASTS
    if enable_sat == is_float:
        core.set_mode(name, True, "set_saturation_flag")
    else:
        core.clear_mode(name)


@instruction("GetSaturationFlag", Form(_MODE, returns="bool"), dtypes=_ONLY_910B)
def get_saturation_flag(core: Core, mode: SaturationMode) -> bool:
    """Return what `set_saturation_flag` last chose for `mode`."""
    if mode is SaturationMode.FLOAT:
        return SATURATING_FLOATS in core.modes
    return WRAPPING_CASTS not in core.modes
