"""Elementwise mathematics.

Each result is computed in float64 and rounded once. A chip approximates, so its last bits differ.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from ascot.asc.adv import special
from ascot.asc.adv.elementwise import elementwise, gather, sizes_of, usual_form
from ascot.asc.adv.enums import SinAlgo
from ascot.asc.adv.host.elementwise import get_power_max_min_tmp_size
from ascot.asc.adv.parameters import (
    COUNT,
    REUSE,
    SCRATCH,
    only_950,
    tensors,
    tensors_or_scalars,
)
from ascot.asc.adv.records import (
    AtanConfig,
    CosConfig,
    ErfConfig,
    FmodConfig,
    PowerConfig,
    SinConfig,
    TanhConfig,
)
from ascot.asc.adv.traced import lanewise
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.declare import Form, Int, Local, Scalar, Scratch
from ascot.asc.dtypes import float32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import ALL, FLOATS, INT16, WORDS, by_chip
from ascot.base.arrays import Array
from ascot.sim.soc import ARCH_310P

_HALF_MAX, _INT32_MAX = 65504.0, 2.0**31 - 1
# The template of the 950's calls whose config holds nothing but a reserved flag.
RESERVED = ["const ReservedConfig& config = ascot::kDefault<ReservedConfig>, T"]


def _half_range(work: Work, config: Any) -> float:
    reduces_fully = work.on_950 and config and config.algo == SinAlgo.RADIAN_REDUCTION
    return math.inf if reduces_fully else _HALF_MAX


def _int32_range(work: Work, config: Any) -> float:
    return _INT32_MAX if work.core.architecture is ARCH_310P else math.inf


_declare = partial(elementwise, module=__name__)
_angle = partial(_declare, limit=_half_range)
_rounding = partial(_declare, limit=_int32_range)
_COUNTED = [usual_form(needs_count=True)]
_BINARY = tensors("src0 src1")
_NO_SCRATCH = [usual_form(scratch=Scratch("temp_buffer", default=None, in_cpp=False))]

_angle("Sin", np.sin, 27, "The sine.", forms=[usual_form(options=SinConfig())])
_angle("Cos", np.cos, 34, "The cosine.", forms=[usual_form(options=CosConfig())])
_angle("Tan", np.tan, 35, "The tangent.")
_declare("Asin", np.arcsin, 40, "The arcsine.")
_declare("Acos", np.arccos, 42, "The arccosine.")
_declare("Atan", np.arctan, 75, "The arctangent.", forms=[usual_form(options=AtanConfig())])
_declare("Sinh", np.sinh, 8, "The hyperbolic sine.")
_declare("Cosh", np.cosh, 8, "The hyperbolic cosine.")
_declare("Tanh", np.tanh, 9, "The hyperbolic tangent.", forms=[usual_form(options=TanhConfig())])
_angle("Asinh", np.arcsinh, 16, "The inverse hyperbolic sine.")
_angle("Acosh", np.arccosh, 10, "The inverse hyperbolic cosine.")
_declare("Atanh", np.arctanh, 8, "The inverse hyperbolic tangent.")
_declare("Erf", special.erf, 25, "The error function.", forms=[usual_form(options=ErfConfig())])
_declare("Erfc", special.erfc, 43, "1 - erf(x).")
_declare("Lgamma", special.lgamma, 100, "The logarithm of |gamma(x)|.", forms=_COUNTED)
_declare("Digamma", special.digamma, 100, "The derivative of `lgamma`.", forms=_COUNTED)
_declare("Log", np.log, 2, "The natural logarithm.", forms=_NO_SCRATCH)
_declare("Log2", np.log2, 3, "The logarithm to base 2.")
_declare("Log10", np.log10, 3, "The logarithm to base 10.", forms=_NO_SCRATCH)
_rounding("Floor", np.floor, 1, "Round down to a whole number.", forms=_COUNTED)
_rounding("Ceil", np.ceil, 1, "Round up to a whole number.", forms=_COUNTED)
_rounding("Trunc", np.trunc, 1, "Round towards zero.", in_place=InPlace.ALLOWED)
_rounding("Frac", lambda x: x - np.trunc(x), 2, "x - trunc(x), which keeps the sign of x.")
_declare(
    "Round",
    np.rint,
    1,
    "Round to the nearest whole number, and a tie to the even one.",
    forms=_COUNTED,
    in_place=InPlace.ALLOWED,
)
_rounding(
    "Fmod",
    np.fmod,
    4,
    "The remainder of src0 / src1, with the sign of src0.",
    forms=[usual_form(*_BINARY, options=FmodConfig())],
)
_declare(
    "Hypot",
    np.hypot,
    12,
    "sqrt(src0**2 + src1**2).",
    forms=[usual_form(*_BINARY)],
    dtypes=only_950(f"{FLOATS} bfloat16"),
)
_declare(
    "Xor",
    np.bitwise_xor,
    4,
    "The exclusive or of the bits of two tensors.",
    forms=[usual_form(*_BINARY)],
    dtypes=by_chip(INT16),
)


def _reserved_form(names: str) -> Form:
    order = f"{names} temp_buffer count"
    return Form(*tensors(names), COUNT, SCRATCH, cpp=order, template=RESERVED)


_on_950 = partial(_declare, dtypes=only_950(FLOATS))
_on_950("Rint", np.rint, 1, "Round as `round` does.", forms=[_reserved_form("dst src")])
_on_950(
    "Fma",
    lambda a, b, c: a * b + c,
    1,
    "src0 * src1 + src2, rounded once.",
    forms=[_reserved_form("dst src0 src1 src2")],
)


@routine(
    "Sign",
    usual_form(),
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} int64"),
    passes=8,
    sizer="get_sign_max_min_tmp_size",
)
def sign(
    work: Work, dst: LocalTensor, src: LocalTensor, count: int | None, temp_buffer: Any
) -> None:
    """1, -1 or +0. The sign of NaN is +0."""
    work.in_place = InPlace.UNDOCUMENTED if work.on_950 else InPlace.WRONG
    (x,) = gather(work, {"src": src}, count, temp_buffer, sizes_of(work, "Sign"))
    work.write("dst", dst, (x > 0).astype(np.int8) - (x < 0).astype(np.int8))


@routine(
    "SinCos",
    _reserved_form("dst0 dst1 src"),
    dtypes=only_950(FLOATS),
    passes=60,
    sizer="get_sin_cos_max_min_tmp_size",
)
def sin_cos(
    work: Work, dst0: LocalTensor, dst1: LocalTensor, src: LocalTensor, count: int, temp_buffer: Any
) -> None:
    """The sine to `dst0`, and the cosine to `dst1`."""
    (x,) = gather(work, {"src": src}, count, temp_buffer, sizes_of(work, "SinCos"))
    work.write("dst0", dst0, np.sin(x))
    work.write("dst1", dst1, np.cos(x))


@routine(
    "Exp",
    Form(
        *tensors("dst src"),
        COUNT,
        Int("taylor_expand_level", 0, 255, template=True),
        SCRATCH,
        REUSE,
        cpp="dst src temp_buffer count",
    ),
    dtypes=by_chip(FLOATS, a310p=""),
    passes=36,
    sizer="get_exp_max_min_tmp_size",
)
def exp(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    count: int,
    taylor_expand_level: int,
    temp_buffer: Any,
    is_reuse_source: bool,
) -> None:
    """exp(floor(x)), times the Taylor series for the rest of x up to that power.

    A level of 0 means the plain exponential.
    """
    sizes = sizes_of(work, "Exp", is_reuse_source) if taylor_expand_level else None
    (x,) = gather(work, {"src": src}, count, temp_buffer, sizes)
    if not taylor_expand_level:
        return work.write("dst", dst, np.exp(x))
    series = [1 / math.factorial(power) for power in range(taylor_expand_level, -1, -1)]
    rest = lanewise(partial(np.polyval, series), x - np.floor(x))
    work.write("dst", dst, np.exp(np.floor(x)) * rest)
    if is_reuse_source and src.dtype is float32 and not work.on_950:
        work.spoil(src, count)


def _power(base: Any, exponent: Any) -> Array:
    if np.result_type(base, exponent).kind == "f":
        return np.asarray(np.power(base, exponent))
    # An integer to a negative power is cut to 0, unless it is 1 or -1.
    is_negative = exponent < 0
    result = np.power(base, np.where(is_negative, exponent & 1, exponent))
    return np.where(is_negative & (np.abs(base) != 1), 0, result)


@routine(
    "Power",
    *(usual_form(*each, options=PowerConfig()) for each in [*tensors_or_scalars("src0 src1")][:3]),
    dtypes=by_chip(f"{FLOATS} int32", a950=f"{WORDS} bfloat16 int8 uint8"),
    passes=40,
    sizer=get_power_max_min_tmp_size,
)
def power(
    work: Work, dst: LocalTensor, src0: Any, src1: Any, count: int | None, temp_buffer: Any
) -> None:
    """src0 to the power of src1. Either one may be a scalar."""

    def sizes(count: int, size: int) -> Any:
        base, exponent = ((1, count) if isinstance(s, LocalTensor) else (1,) for s in (src0, src1))
        return get_power_max_min_tmp_size(base, exponent, dst.dtype.integral, size, soc=work.soc)

    sources = gather(work, {"src0": src0, "src1": src1}, count, temp_buffer, sizes)
    work.write("dst", dst, lanewise(_power, *sources))


@routine(
    "Axpy",
    Form(
        Local("dst"),
        Local("src", "U"),
        Scalar("scalar", "U"),
        COUNT,
        Scratch("temp_buffer"),
        REUSE,
        cpp="dst src scalar temp_buffer count",
    ),
    dtypes=by_chip("float16/float16 float32/float16 float32/float32"),
    passes=4,
    sizer="get_axpy_max_min_tmp_size",
)
def axpy(
    work: Work, dst: LocalTensor, src: LocalTensor, scalar: Any, count: int, temp_buffer: Any
) -> None:
    """dst += src * scalar. Unlike the basic call, it computes float16 in float32."""
    sizes = None if dst.dtype is float32 else sizes_of(work, "Axpy")
    x, factor = gather(work, {"src": src, "scalar": scalar}, count, temp_buffer, sizes)
    work.advise(dst.address != src.address, "dst must not overlap src")
    work.in_place = InPlace.ALLOWED
    work.write("dst", dst, work.read("dst", dst, 1, count) + x * factor)


def _declare_bound(c_name: str, name: str, bound: np.ufunc, doc: str) -> None:
    operands = [*tensors("dst src"), Scalar("scalar"), COUNT, SCRATCH, REUSE]

    @routine(
        c_name,
        Form(*operands, cpp="dst src temp_buffer scalar count"),
        dtypes=by_chip(FLOATS),
        passes=3,
        sizer="get_clamp_max_min_tmp_size",
        name=name,
        doc=doc,
    )
    def clamp_one_side(
        work: Work, dst: LocalTensor, src: LocalTensor, scalar: Any, count: int, temp_buffer: Any
    ) -> None:
        given = {"src": src, "scalar": scalar}
        sources = gather(work, given, count, temp_buffer, sizes_of(work, "Clamp"))
        work.write("dst", dst, bound(*sources))


_declare_bound("ClampMax", "clamp_max", np.minimum, "Replace what is above `scalar` with it.")
_declare_bound("ClampMin", "clamp_min", np.maximum, "Replace what is below `scalar` with it.")


@routine(
    "Clamp",
    *(
        Form(*tensors("dst src"), *bounds, COUNT, template=RESERVED)
        for bounds in tensors_or_scalars("low high")
    ),
    dtypes=only_950(ALL),
    passes=2,
)
def clamp(work: Work, dst: LocalTensor, src: LocalTensor, low: Any, high: Any, count: int) -> None:
    """min(max(src, low), high). Each bound is a tensor or a scalar."""
    x, lowest, highest = gather(work, {"src": src, "low": low, "high": high}, count)
    work.write("dst", dst, np.minimum(np.maximum(x, lowest), highest))
