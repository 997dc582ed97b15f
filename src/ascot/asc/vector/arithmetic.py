"""Arithmetic, lane by lane.

Floats round to nearest, with ties to even. Integers wrap.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.declare import Form, Local, Scalar, per_lane
from ascot.asc.registry import ALL, FLOATS, WORDS, by_chip
from ascot.asc.vector.elementwise import BINARY, DST, UNARY, UNARY_REPEATS, WITH_SCALAR, lanewise
from ascot.asc.vector.lanes import COUNT
from ascot.base.arrays import Array
from ascot.sim.soc import ARCH_950

_BASIC = f"{FLOATS} int16 int32"
_SLOW = per_lane(1 / 32)
_TWO_TENSORS = by_chip(_BASIC, a950=ALL)
_TENSOR_AND_SCALAR = by_chip(_BASIC, a950=f"{_BASIC} bfloat16 int8 uint8 int64 uint64")


def bits_of(values: Any) -> Any:
    """View values as unsigned integers of their own size."""
    return np.asarray(values).view(f"u{values.itemsize}")


def _extreme(choose: np.ufunc, break_tie: np.ufunc) -> Callable[[Array, Any], Array]:
    """Maximum or minimum, where NaN wins and -0 is less than +0."""

    def compute(a: Array, b: Any) -> Array:
        result: Array = choose(a, b)
        if a.dtype.kind not in "iu":
            np.copyto(bits_of(result), break_tie(bits_of(a), bits_of(b)), where=a == b)
        return result

    return compute


maximum = _extreme(np.maximum, np.bitwise_and)
minimum = _extreme(np.minimum, np.bitwise_or)


def _in_float64(function: Callable[[Array], Array], x: Array) -> Array:
    return function(x.astype(np.float64)).astype(x.dtype)


@lanewise("Add", BINARY, dtypes=_TWO_TENSORS, accumulates=True)
def add(a: Array, b: Array) -> Any:
    """dst = src0 + src1."""
    return a + b


@lanewise("Sub", BINARY, dtypes=_TWO_TENSORS, accumulates=True)
def sub(a: Array, b: Array) -> Any:
    """dst = src0 - src1."""
    return a - b


@lanewise(
    "Mul", BINARY, dtypes=by_chip(_BASIC, a950=f"{WORDS} bfloat16 int64 uint64"), accumulates=True
)
def mul(a: Array, b: Array) -> Any:
    """dst = src0 * src1."""
    return a * b


@lanewise("Div", BINARY, dtypes=by_chip(FLOATS), partly=[ARCH_950], cycles=_SLOW)
def div(a: Array, b: Array) -> Any:
    """dst = src0 / src1."""
    return a / b


@lanewise("Max", BINARY, dtypes=_TWO_TENSORS, accumulates=True)
def max(a: Array, b: Array) -> Any:
    """dst = the greater of src0 and src1. NaN wins, and -0 is less than +0."""
    return maximum(a, b)


@lanewise("Min", BINARY, dtypes=_TWO_TENSORS, accumulates=True)
def min(a: Array, b: Array) -> Any:
    """dst = the lesser of src0 and src1. NaN wins, and -0 is less than +0."""
    return minimum(a, b)


@lanewise("Adds", WITH_SCALAR, dtypes=_TENSOR_AND_SCALAR)
def adds(x: Array, scalar: Any) -> Any:
    """dst = src + scalar."""
    return x + scalar


@lanewise("Muls", WITH_SCALAR, dtypes=by_chip(_BASIC, a950=f"{_BASIC} bfloat16 int64 uint64"))
def muls(x: Array, scalar: Any) -> Any:
    """dst = src * scalar."""
    return x * scalar


@lanewise("Maxs", WITH_SCALAR, dtypes=_TENSOR_AND_SCALAR)
def maxs(x: Array, scalar: Any) -> Any:
    """dst = the greater of src and scalar. NaN wins, and -0 is less than +0."""
    return maximum(x, scalar)


@lanewise("Mins", WITH_SCALAR, dtypes=_TENSOR_AND_SCALAR)
def mins(x: Array, scalar: Any) -> Any:
    """dst = the lesser of src and scalar. NaN wins, and -0 is less than +0."""
    return minimum(x, scalar)


@lanewise("LeakyRelu", WITH_SCALAR, dtypes=by_chip(FLOATS))
def leaky_relu(x: Array, slope: Any) -> Any:
    """dst = src * scalar where src < 0, and src elsewhere."""
    return np.where(x < 0, x * slope, x)


@lanewise("Abs", UNARY, dtypes=by_chip(FLOATS, a950=f"{_BASIC} int8 int64"))
def abs(x: Array) -> Any:
    """dst = |src|."""
    return np.abs(x)


@lanewise("Exp", UNARY, dtypes=by_chip(FLOATS), cycles=_SLOW)
def exp(x: Array) -> Any:
    """dst = e ** src."""
    return _in_float64(np.exp, x)


@lanewise("Ln", UNARY, dtypes=by_chip(FLOATS), cycles=_SLOW)
def ln(x: Array) -> Any:
    """dst = the natural logarithm of src."""
    return _in_float64(np.log, x)


@lanewise("Sqrt", UNARY, dtypes=by_chip(FLOATS), cycles=_SLOW)
def sqrt(x: Array) -> Any:
    """dst = the square root of src."""
    return np.sqrt(x)


@lanewise("Rsqrt", UNARY, dtypes=by_chip(FLOATS))
def rsqrt(x: Array) -> Any:
    """dst = 1 / sqrt(src)."""
    return _in_float64(lambda wide: 1 / np.sqrt(wide), x)


@lanewise("Reciprocal", UNARY, dtypes=by_chip(FLOATS), partly=[ARCH_950])
def reciprocal(x: Array) -> Any:
    """dst = 1 / src."""
    return np.reciprocal(x)


@lanewise("Relu", UNARY, dtypes=by_chip(f"{FLOATS} int32", a950=f"{FLOATS} int32 int64"))
def relu(x: Array) -> Any:
    """dst = the greater of src and 0."""
    return maximum(x, x.dtype.type(0))


_AXPY = DST, Local("src", "U"), Scalar("scalar", "U")


@lanewise(
    "Axpy",
    [Form(*_AXPY, COUNT), Form(*_AXPY, UNARY_REPEATS)],
    dtypes=by_chip("float16/float16 float32/float32 float32/float16"),
    partly=[ARCH_950],
    accumulates=True,
    reads_dst=True,
)
def axpy(x: Array, old: Array, scalar: Any) -> Any:
    """dst += src * scalar."""
    return x.astype(old.dtype) * scalar + old
