"""Lane-by-lane arithmetic and logic. A new instruction is a line here and in `sim/support.py`."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ascot.asc.context import current, instance, integer, scalar_of
from ascot.asc.dtypes import float16, float32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import BinaryRepeatParams, UnaryRepeatParams
from ascot.asc.vector.elementwise import Operation, apply
from ascot.asc.vector.lanes import count_or_repeats
from ascot.asc.vector.operands import dtype_of
from ascot.base.arrays import Array

Instruction = Callable[..., None]
F = TypeVar("F", bound=Instruction)


def _named(function: F, name: str, formula: str) -> F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"dst = {formula}, over `count` or `mask, repeat_times, repeat_params`."
    return function


def _binary(formula: str, operation: Operation) -> Instruction:
    def call(
        dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *args: Any, **kwargs: Any
    ) -> None:
        core = current()
        dtype = dtype_of(core, operation.name, dst=dst, src0=src0, src1=src1)
        lanes = count_or_repeats(core, dtype.size, BinaryRepeatParams, *args, **kwargs)
        apply(core, operation, lanes, dst, (src0, src1))

    return _named(call, operation.name, formula)


def _with_scalar(formula: str, operation: Operation, shifts: bool = False) -> Instruction:
    def call(dst: LocalTensor, src: LocalTensor, scalar: Any, *args: Any, **kwargs: Any) -> None:
        core = current()
        dtype = dtype_of(core, operation.name, dst=dst, src=src)
        if shifts:
            scalar = integer(core, "The shift", scalar, 0, 8 * dtype.size)
        else:
            scalar = scalar_of(core, scalar, dtype)
        lanes = count_or_repeats(core, dtype.size, UnaryRepeatParams, *args, **kwargs)
        apply(core, operation, lanes, dst, (src,), scalar)

    return _named(call, operation.name, formula)


def _unary(formula: str, operation: Operation) -> Instruction:
    def call(dst: LocalTensor, src: LocalTensor, *args: Any, **kwargs: Any) -> None:
        core = current()
        dtype = dtype_of(core, operation.name, dst=dst, src=src)
        lanes = count_or_repeats(core, dtype.size, UnaryRepeatParams, *args, **kwargs)
        apply(core, operation, lanes, dst, (src,))

    return _named(call, operation.name, formula)


def _bits(values: Any) -> Any:
    return np.asarray(values).view(f"u{values.itemsize}")


def _extreme(choose: np.ufunc, break_tie: np.ufunc) -> Callable[[Array, Any], Array]:
    """Maximum or minimum, where NaN wins and -0 is less than +0."""

    def compute(a: Array, b: Any) -> Array:
        result: Array = choose(a, b)
        if a.dtype.kind not in "iu":
            np.copyto(_bits(result), break_tie(_bits(a), _bits(b)), where=a == b)
        return result

    return compute


_maximum = _extreme(np.maximum, np.bitwise_and)
_minimum = _extreme(np.minimum, np.bitwise_or)


def _in_float64(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: function(x.astype(np.float64)).astype(x.dtype)


def _shift_left(x: Array, amount: int) -> Array:
    if x.dtype.kind == "u":
        return x << amount
    sign_bit = np.iinfo(x.dtype).min  # a signed shift keeps it
    shifted: Array = (x << amount) & ~sign_bit | x & sign_bit
    return shifted


def _shifted_marks(shift: Callable[[Array, int], Array]) -> Callable[..., Array]:
    return lambda marks, x, amount: shift(marks.view(x.dtype), amount).view(marks.dtype)


def _and_marks(a_marks: Array, b_marks: Array, a: Array, b: Array) -> Any:
    """A bit that is known to be 0 on one side makes the other side irrelevant."""
    return (a_marks | b_marks) & (a_marks | _bits(a)) & (b_marks | _bits(b))


def _or_marks(a_marks: Array, b_marks: Array, a: Array, b: Array) -> Any:
    return _and_marks(a_marks, b_marks, ~a, ~b)


add = _binary("src0 + src1", Operation("add", np.add, accumulates=True))
sub = _binary("src0 - src1", Operation("sub", np.subtract, accumulates=True))
mul = _binary("src0 * src1", Operation("mul", np.multiply, accumulates=True))
div = _binary("src0 / src1", Operation("div", np.divide))
max = _binary("max(src0, src1)", Operation("max", _maximum, accumulates=True))
min = _binary("min(src0, src1)", Operation("min", _minimum, accumulates=True))
bitwise_and = _binary("src0 & src1", Operation("bitwise_and", np.bitwise_and, _and_marks))
bitwise_or = _binary("src0 | src1", Operation("bitwise_or", np.bitwise_or, _or_marks))

adds = _with_scalar("src + scalar", Operation("adds", np.add))
muls = _with_scalar("src * scalar", Operation("muls", np.multiply))
maxs = _with_scalar("max(src, scalar)", Operation("maxs", _maximum))
mins = _with_scalar("min(src, scalar)", Operation("mins", _minimum))
leaky_relu = _with_scalar(
    "src * scalar where src < 0, else src",
    Operation("leaky_relu", lambda x, slope: np.where(x < 0, x * slope, x)),
)
shift_left = _with_scalar(
    "src << scalar", Operation("shift_left", _shift_left, _shifted_marks(_shift_left)), shifts=True
)
shift_right = _with_scalar(
    "src >> scalar",
    Operation("shift_right", np.right_shift, _shifted_marks(np.right_shift)),
    shifts=True,
)

abs = _unary("|src|", Operation("abs", np.abs))
exp = _unary("e ** src", Operation("exp", _in_float64(np.exp)))
ln = _unary("ln(src)", Operation("ln", _in_float64(np.log)))
sqrt = _unary("sqrt(src)", Operation("sqrt", np.sqrt))
rsqrt = _unary("1 / sqrt(src)", Operation("rsqrt", _in_float64(lambda x: 1 / np.sqrt(x))))
reciprocal = _unary("1 / src", Operation("reciprocal", np.reciprocal))
relu = _unary("max(src, 0)", Operation("relu", lambda x: _maximum(x, x.dtype.type(0))))
bitwise_not = _unary("~src", Operation("bitwise_not", np.invert, lambda marks, x: marks))

_AXPY = Operation("axpy", lambda x, y, a: x.astype(y.dtype) * a + y, accumulates=True)


def axpy(dst: LocalTensor, src: LocalTensor, scalar: Any, *args: Any, **kwargs: Any) -> None:
    """dst += src * scalar. A float16 `src` may add to a float32 `dst`."""
    core = current()
    dtype = instance(core, "src", src, LocalTensor).dtype
    if (instance(core, "dst", dst, LocalTensor).dtype, dtype) != (float32, float16):
        dtype_of(core, "axpy", dst=dst, src=src)
    lanes = count_or_repeats(core, dst.dtype.size, UnaryRepeatParams, *args, **kwargs)
    apply(core, _AXPY, lanes, dst, (src,), scalar_of(core, scalar, dtype), reads_dst=True)
