"""The `math` module, `round` and `**`, on numbers that are known only at run time."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ascot.ascendc.translate import values
from ascot.ascendc.translate.conversions import as_float, as_int64, convert, is_integer, is_natural
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.values import Type, Value, call

# C++ has these under the same names. A vector core's scalar unit has only the square root.
_HOST_ONLY = """
    acos acosh asin asinh atan atan2 atanh cbrt copysign cos cosh erf erfc exp exp2 expm1 fmod hypot
    lgamma log10 log1p log2 sin sinh tan tanh
"""


def _on_floats(support: str, result: Type, frame: Frame, value: Value) -> Value:
    return replace(call(frame.support(support), result, as_float(frame, value)), constant=False)


def _whole(support: str, frame: Frame, value: Value) -> Value:
    if is_integer(frame, value):
        return as_int64(value)
    return _on_floats(support, values.INT, frame, value)


def truncated(frame: Frame, value: Value) -> Value:
    """Return Python's int(value)."""
    return as_int64(value) if is_integer(frame, value) else convert(frame, value, "int64_t")


def _on_the_host(name: str, frame: Frame, *operands: Value) -> Value:
    if not frame.on_host:
        raise Refusal(
            f"a core's scalar unit has no {name}; compute it in the tiling function, "
            "or on a tensor with a vector instruction"
        )
    result = call(f"std::{name}", values.FLOAT, *(as_float(frame, each) for each in operands))
    return frame.fallible("finite_result", values.FLOAT, result)


def _sqrt(frame: Frame, value: Value) -> Value:
    if frame.on_host:
        return _on_the_host("sqrt", frame, value)
    return replace(call("sqrt", values.FLOAT, as_float(frame, value)), constant=False)


def _log(frame: Frame, value: Value, base: Value | None = None) -> Value:
    logarithm = _on_the_host("log", frame, value)
    if base is None:
        return logarithm
    divisor = frame.fallible("nonzero", values.FLOAT, _on_the_host("log", frame, base))
    text = f"{logarithm.text} / {divisor.text}"
    return values.derived(text, values.FLOAT, logarithm, divisor, binding=values.Binding.PRODUCT)


def _pow(frame: Frame, base: Value, exponent: Value) -> Value:
    if exponent.known == 0.5:
        return _sqrt(frame, base)
    if exponent.known == -0.5:
        root = _sqrt(frame, base)
        root = frame.fallible("nonzero", values.FLOAT, root) if frame.on_host else root
        return replace(root, text=f"1.0f / {root.text}", binding=values.Binding.PRODUCT)
    if is_integer(frame, exponent) and is_natural(exponent) and not frame.on_host:
        function = f"{frame.support('power')}<float>"
        return call(function, values.FLOAT, as_float(frame, base), exponent)
    return _on_the_host("pow", frame, base, exponent)


def power(frame: Frame, base: Value, exponent: Value) -> Value:
    """Return `base ** exponent`."""
    if not is_integer(frame, base):
        if base.type.flavor != "weak" and frame.choices(base.type.element) != {"float"}:
            raise Refusal("** is exported for float32; use asc.number(x, asc.float32)")
        return replace(_pow(frame, base, exponent), type=base.type)
    if not is_integer(frame, exponent):
        return _pow(frame, base, exponent)
    if not is_natural(exponent):
        raise Refusal("** would give a float if this exponent were negative; use max(n, 0)")
    return call(f"{frame.support('power')}<int64_t>", values.INT, base, exponent)


def _gcd(frame: Frame, a: Value, b: Value) -> Value:
    if not (is_integer(frame, a) and is_integer(frame, b)):
        raise Refusal("math.gcd needs ints")
    return call(frame.support("common_divisor"), values.NATURAL, a, b)


MATH: dict[Any, Callable[..., Value]] = {
    math.sqrt: _sqrt,
    math.pow: _pow,
    math.log: _log,
    math.gcd: _gcd,
    math.trunc: truncated,
    math.floor: partial(_whole, "rounded_down"),
    math.ceil: partial(_whole, "rounded_up"),
    round: partial(_whole, "rounded"),
    math.fabs: partial(_on_floats, "float_absolute", values.FLOAT),
    math.isnan: partial(_on_floats, "is_nan", values.BOOL),
    math.isinf: partial(_on_floats, "is_infinite", values.BOOL),
    math.isfinite: partial(_on_floats, "is_finite", values.BOOL),
    **{getattr(math, name): partial(_on_the_host, name) for name in _HOST_ONLY.split()},
}
