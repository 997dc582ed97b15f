"""Python objects as values: literals, module constants, dtypes and enumerations."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from ascot import asc
from ascot.asc.registry import DECLARED_TYPES
from ascot.ascendc.names import C_TYPES
from ascot.ascendc.translate import values
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.program import OWN_NAME
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.spelling import float_literal
from ascot.ascendc.translate.values import Binding, Value

NONE = Value("", values.NOTHING, constant=True)
# The enumerations that the library's host functions take.
_HOST_OPTIONS = asc.adv.ReducePattern, asc.adv.TopKMode, asc.TransposeType


def number(value: object) -> Value | None:
    """Return the literal for a bool, an int or a float, and None for anything else."""
    if isinstance(value, bool):
        text, kind = str(value).lower(), values.BOOL
    elif type(value) is int or isinstance(value, np.int64):
        value = int(value)
        if not -(2**63) <= value < 2**64:
            raise Refusal("this number does not fit 64 bits")
        text, kind = str(value), values.SMALL_INT if abs(value) < 2**31 else values.INT
        if value >= 2**63:
            text, kind = f"0x{value:X}ULL", values.WIDE_INT
        elif value == -(2**63):
            text = "INT64_MIN"
    elif isinstance(value, float | np.float32):
        text = float_literal(float(value))
        kind = values.FLOAT if type(value) is float else values.FLOAT32
    else:
        return None
    binding = Binding.UNARY if text.startswith("-") else Binding.ATOM
    return Value(text, kind, binding, known=value, constant=True)


def literal(value: object) -> Value:
    found = number(value)
    assert found is not None
    return found


def member(choice: IntEnum) -> Value:
    kind = values.enumeration(type(choice))
    text = choice.name if isinstance(choice, asc.PipeID) else f"{kind.c}::{choice.name}"
    if choice is asc.GatherMaskMode.DEFAULT:  # CANN has a constant for it, and no member.
        text = "AscendC::defaultGatherMaskMode"
    return Value(text, kind, known=choice, constant=True)


def type_name(frame: Frame, element: str) -> Value:
    """Return a kernel's dtype. It is `known`, by its C name, if it can be only one."""
    first, *others = frame.choices(element)
    known = None if others else first
    return Value(element, values.TYPE_NAME.of(element), known=known, constant=True)


def from_python(frame: Frame, value: object, name: str = "") -> Value:
    """Return `value`. A number that has a `name` becomes a constant of that name."""
    if value is None:
        return NONE
    if isinstance(value, IntEnum) and type(value) in DECLARED_TYPES:
        if not frame.on_host:
            return member(value)
        if not isinstance(value, _HOST_OPTIONS):
            raise Refusal(f"{type(value).__name__} exists only in kernels")
        return Value("", values.PYTHON_OBJECT, known=value)
    if isinstance(value, asc.DataType):
        if not frame.on_host:
            return type_name(frame, C_TYPES[value])
        kind = frame.host_type("DataType")
        return Value(f"{kind.c}::{value.name}", kind, known=C_TYPES[value], constant=True)
    if isinstance(value, tuple | list):
        items = tuple(from_python(frame, item) for item in value)
        return Value("", values.PYTHON_OBJECT, known=value, items=items)
    found = number(value)
    if found is None:
        return Value("", values.PYTHON_OBJECT, known=value)
    if not name:
        return found
    kind = values.INT if found.type == values.SMALL_INT else found.type
    definition = f"constexpr {kind.c} {OWN_NAME} = {found.text};"
    reference = frame.program.define(name, [definition], "constant")
    return replace(found, text=reference, type=kind, binding=Binding.ATOM)
