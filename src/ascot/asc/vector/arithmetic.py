"""Arithmetic, lane by lane.

Floats round to nearest, with ties to even. Integers wrap.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.declare import Form, per_lane
from ascot.asc.registry import ALL, FLOATS, INT16, INT32, WORDS, by_chip
from ascot.asc.vector.elementwise import (
    BINARY,
    BINARY_COUNT,
    DST,
    SRC,
    UNARY,
    WITH_SCALAR,
    configurable,
    lanewise,
)
from ascot.asc.vector.lanes import PLAIN_COUNT
from ascot.asc.vector.precision import (
    DivConfig,
    ExpConfig,
    LnConfig,
    ReciprocalConfig,
    RsqrtConfig,
    SqrtConfig,
)
from ascot.base.arrays import Array
from ascot.sim.soc import ARCH_950

BASIC = f"{FLOATS} int16 int32"
_SLOW = per_lane(1 / 32)
_TWO_TENSORS = by_chip(BASIC, a950=ALL)


def bits_of(values: Any) -> Any:
    """View values as unsigned integers of their own size."""
    return np.asarray(values).view(f"u{values.itemsize}")


def _extreme(choose: np.ufunc, break_tie: np.ufunc) -> Callable[[Array, Any], Array]:
    """Maximum or minimum, where NaN wins and -0 is less than +0."""

    def compute(a: Array, b: Any) -> Array:
        result: Array = choose(a, b)
        if result.dtype.kind not in "iu":
            np.copyto(bits_of(result), break_tie(bits_of(a), bits_of(b)), where=a == b)
        return result

    return compute


maximum = _extreme(np.maximum, np.bitwise_and)
minimum = _extreme(np.minimum, np.bitwise_or)


def rectified(x: Array) -> Array:
    """Return the greater of each value and 0."""
    return maximum(x, x.dtype.type(0))


def quotient(a: Any, b: Array) -> Any:
    """Divide as C does. An integer divided by 0 has every bit set."""
    if b.dtype.kind not in "iu":
        return a / b
    divisor = np.where(b == 0, b.dtype.type(1), b)
    return np.where(b == 0, ~b.dtype.type(0), (a - np.fmod(a, divisor)) // divisor)


def _in_float64(function: Callable[[Array], Array], x: Array) -> Array:
    return function(x.astype(np.float64)).astype(x.dtype)


@lanewise("Add", BINARY, dtypes=_TWO_TENSORS, accumulates=True)
def add(a: Array, b: Array) -> Any:
    """dst = src0 + src1."""
    return a + b


@lanewise("Sub", BINARY, dtypes=_TWO_TENSORS, accumulates=True, cancels=True)
def sub(a: Array, b: Array) -> Any:
    """dst = src0 - src1. An integer less itself is 0, even if it was never written."""
    return a - b


@lanewise(
    "Mul", BINARY, dtypes=by_chip(BASIC, a950=f"{WORDS} bfloat16 int64 uint64"), accumulates=True
)
def mul(a: Array, b: Array) -> Any:
    """dst = src0 * src1."""
    return a * b


@lanewise(
    "Div",
    configurable(BINARY, DivConfig),
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} {INT16} {INT32} int64 uint64"),
    cycles=_SLOW,
)
def div(a: Array, b: Array) -> Any:
    """dst = src0 / src1. An integer quotient is rounded towards zero."""
    return quotient(a, b)


@lanewise("Max", BINARY, dtypes=_TWO_TENSORS, accumulates=True)
def max(a: Array, b: Array) -> Any:
    """dst = the greater of src0 and src1. NaN wins, and -0 is less than +0."""
    return maximum(a, b)


@lanewise("Min", BINARY, dtypes=_TWO_TENSORS, accumulates=True)
def min(a: Array, b: Array) -> Any:
    """dst = the lesser of src0 and src1. NaN wins, and -0 is less than +0."""
    return minimum(a, b)


@lanewise("LeakyRelu", WITH_SCALAR, dtypes=by_chip(FLOATS))
def leaky_relu(x: Array, slope: Any) -> Any:
    """dst = src * scalar where src < 0 or src is -0, and src elsewhere."""
    return np.where(np.signbit(x), x * slope, x)


@lanewise("Abs", UNARY, dtypes=by_chip(FLOATS, a950=f"{BASIC} int8 int64"))
def abs(x: Array) -> Any:
    """dst = |src|."""
    return np.abs(x)


@lanewise("Exp", configurable(UNARY, ExpConfig), dtypes=by_chip(FLOATS), cycles=_SLOW)
def exp(x: Array) -> Any:
    """dst = e ** src."""
    return _in_float64(np.exp, x)


@lanewise("Ln", configurable(UNARY, LnConfig), dtypes=by_chip(FLOATS), cycles=_SLOW)
def ln(x: Array) -> Any:
    """dst = the natural logarithm of src."""
    return _in_float64(np.log, x)


@lanewise("Sqrt", configurable(UNARY, SqrtConfig), dtypes=by_chip(FLOATS), cycles=_SLOW)
def sqrt(x: Array) -> Any:
    """dst = the square root of src."""
    return np.sqrt(x)


@lanewise("Rsqrt", configurable(UNARY, RsqrtConfig), dtypes=by_chip(FLOATS))
def rsqrt(x: Array) -> Any:
    """dst = 1 / sqrt(src). A 910B's result is less exact, so Huawei advises `sqrt` and `div`."""
    return _in_float64(lambda wide: 1 / np.sqrt(wide), x)


@lanewise(
    "Reciprocal", configurable(UNARY, ReciprocalConfig), dtypes=by_chip(FLOATS), partly=[ARCH_950]
)
def reciprocal(x: Array) -> Any:
    """dst = 1 / src. A 910B's result is less exact, so Huawei advises `div`."""
    return np.reciprocal(x)


@lanewise("Relu", UNARY, dtypes=by_chip(f"{FLOATS} int32", a950=f"{FLOATS} int32 int64"))
def relu(x: Array) -> Any:
    """dst = the greater of src and 0."""
    return rectified(x)


@lanewise("Neg", [Form(DST, SRC, PLAIN_COUNT)], dtypes=by_chip("", "", f"{BASIC} int8 int64"))
def neg(x: Array) -> Any:
    """dst = -src."""
    return -x


@lanewise("Prelu", BINARY_COUNT, dtypes=by_chip("", "", FLOATS))
def prelu(x: Array, slope: Array) -> Any:
    """dst = src0 * src1 where src0 < 0, and src0 elsewhere."""
    return np.where(x < 0, x * slope, x)
