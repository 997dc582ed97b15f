"""Scalar types: what a value is in Python, and casts that Huawei's compiler accepts.

It has no cast between floats and unsigned integers, none for bfloat16_t, and no arithmetic on
16-bit floats, so those go through int64_t and float.
"""

import math
from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np

from ascot.ascendc.translate import values
from ascot.ascendc.translate.constants import literal
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.source import MixedTypes, Refusal
from ascot.ascendc.translate.values import Binding, Type, Value, call

UNSIGNED = frozenset(["bool", "uint8_t", "uint16_t", "uint32_t", "uint64_t"])
INTEGERS = UNSIGNED | {"int", "int8_t", "int16_t", "int32_t", "int64_t"}
FLOATS = frozenset(["half", "bfloat16_t", "float"])
_FLOAT_TYPES: dict[str, Any] = {
    "half": np.float16,
    "bfloat16_t": ml_dtypes.bfloat16,
    "float": np.float32,
    "double": np.float64,
}


def require(value: Value, kind: str, what: str = "") -> Value:
    if value.type.kind != kind:
        raise Refusal(f"this needs {what or f'a {kind}'}, got {value.description}")
    return value


def is_integer(frame: Frame, value: Value) -> bool:
    """Say whether a scalar is an int in Python. Otherwise it is a float."""
    choices = frame.choices(require(value, "scalar", "a number").type.element)
    if value.type == values.WIDE_INT:
        raise Refusal("integers are int64, and this one is too large")
    if "double" in choices:
        raise Refusal("floats are float32: there is no scalar arithmetic in float64")
    if not (choices <= INTEGERS or choices <= FLOATS):
        raise MixedTypes
    return choices <= INTEGERS


def integer(frame: Frame, value: Value) -> Value:
    """Return an int as it is, for a place where C++ converts it."""
    if value.type != values.WIDE_INT and not is_integer(frame, value):
        raise Refusal("this needs an int, got a float; use // or int()")
    return value


def is_natural(value: Value) -> bool:
    if isinstance(value.known, int):
        return value.known >= 0
    return value.type.flavor == "natural" or value.type.element in UNSIGNED


def int_type(natural: bool) -> Type:
    return values.NATURAL if natural else values.INT


def cast(value: Value, kind: Type) -> Value:
    return replace(call(f"static_cast<{kind.c}>", kind, value), known=value.known)


def as_int64(value: Value) -> Value:
    if value.type.element == "int64_t":
        return value
    return cast(value, int_type(is_natural(value)))


def as_float(frame: Frame, value: Value) -> Value:
    """Return a number as a C++ float."""
    if is_integer(frame, value):
        if value.type == values.SMALL_INT and value.known is not None:
            return literal(float(value.known))
        return cast(as_int64(value), values.FLOAT)
    choices = frame.choices(value.type.element)
    if choices == {"float"}:
        return value
    if "bfloat16_t" in choices:
        return replace(call(frame.support("to_float"), values.FLOAT32, value), constant=False)
    return cast(value, values.FLOAT32)


def convert(frame: Frame, value: Value, element: str) -> Value:
    """Return a number as exactly the C type `element`, as `asc.number` would."""
    kind, targets = values.scalar(element), frame.choices(element)
    if frame.is_same(require(value, "scalar", "a number").type.element, element):
        return replace(value, type=kind, known=None) if value.type.flavor == "weak" else value
    if frame.on_host and targets & {"half", "bfloat16_t"}:
        raise Refusal("the host has no 16-bit floats")
    if targets <= INTEGERS:
        if value.type != values.WIDE_INT and not is_integer(frame, value):
            value = cast(as_float(frame, value), values.INT)
        result = value if value.type.element == element else cast(value, kind)
    elif element == "float":
        result = as_float(frame, value)
    elif value.known is not None and (targets <= FLOATS or is_integer(frame, value)):
        result = cast(value, kind)  # which the compiler folds
    elif not targets <= FLOATS and len(targets) > 1:
        raise MixedTypes
    elif "bfloat16_t" in targets:
        function = f"{frame.support('from_float')}<{element}>"
        result = replace(call(function, kind, as_float(frame, value)), constant=False)
    elif targets == {"float"}:
        result = as_float(frame, value)
    else:
        result = cast(as_float(frame, value), kind)
    return replace(result, type=kind, known=None)


def truth(frame: Frame, value: Value) -> Value:
    """Return Python's bool(value)."""
    if value.optional:
        present = Value(f"{value.optional.text}.has_value()", values.BOOL)
        if value.type.kind != "Shape":
            return present
        text = f"{present.text} && !{value.optional.text}->empty()"
        return Value(text, values.BOOL, Binding.AND)
    if value.type.kind == "pointer":
        text = f"{value.within(Binding.SUM)} != nullptr"
        return values.derived(text, values.BOOL, value, binding=Binding.COMPARISON)
    if value.type.kind == "Shape":
        text = f"!{value.within(Binding.ATOM)}.empty()"
        return values.derived(text, values.BOOL, value, binding=Binding.UNARY)
    if require(value, "scalar", "a number or a bool").type.element == "bool":
        return replace(value, type=values.BOOL)
    if value.known is not None and value.type == values.SMALL_INT:
        return literal(bool(value.known))
    whole = is_integer(frame, value)
    operand, zero = (value, "0") if whole else (as_float(frame, value), "0.0f")
    text = f"{operand.within(Binding.SUM)} != {zero}"
    result = values.derived(text, values.BOOL, operand, binding=Binding.COMPARISON)
    return replace(result, known=None if value.known is None else bool(value.known))


def stored_type(frame: Frame, value: Value) -> Type:
    """Return the type of a variable that holds `value`."""
    kind = value.type
    if kind.kind != "scalar" or kind.element == "bool" or kind == values.WIDE_INT:
        return kind
    return int_type(is_natural(value)) if frame.choices(kind.element) <= INTEGERS else kind


def join(frame: Frame, a: Type, b: Type) -> Type:
    """Return the one C++ type for two stored types that meet."""
    if a.kind == b.kind == "scalar":
        if a == b:
            return a
        if a.element == b.element == "bool":
            return values.NUMPY_BOOL
        if {a.element, b.element} <= {"bool", "int64_t"}:
            return int_type(values.INT not in (a, b))
        for adapts in ({"bool", "int64_t"}, {"weak"}):
            for first, second in ((a, b), (b, a)):
                if {first.element, first.flavor} & adapts and second != values.WIDE_INT:
                    return second
    if a.of("") == b.of("") and (
        not (a.element and b.element) or frame.is_same(a.element, b.element)
    ):
        return a if a.element else b
    both = f"{frame.describe(a)} and {frame.describe(b)}"
    raise Refusal(f"{both} meet here, and C++ needs one type; convert one, or use two names")


def coerce(frame: Frame, value: Value, kind: Type) -> Value:
    """Return `value` for a place of the joined type `kind`, if that loses nothing."""
    if kind.kind != "scalar" or frame.is_same(value.type.element, kind.element):
        return value
    if kind.element == "int64_t":
        return value
    choices = frame.choices(kind.element)
    if len(choices) > 1 and not choices <= FLOATS:
        raise MixedTypes
    if value.known is None:
        # A later pass may find that the value has the type already.
        frame.object_to(f"this {value.type} meets a float, and C++ needs one type; use asc.number")
        return replace(value, type=kind)
    for element in sorted(choices):
        if not _holds(element, value.known):
            frame.object_to(f"{value.known} meets a {element}, which rounds it; use asc.number")
    return convert(frame, value, kind.element)


def _holds(element: str, number: float) -> bool:
    """Say whether a float type keeps a constant. A Python float counts as a float32."""
    with np.errstate(over="ignore"):
        wanted = number if isinstance(number, int) else float(np.float32(number))
        return math.isnan(wanted) or float(_FLOAT_TYPES[element](float(wanted))) == wanted
