"""What a call means, by what is called."""

import inspect
import math
from collections.abc import Callable
from dataclasses import is_dataclass, replace
from functools import partial, reduce
from types import FunctionType
from typing import Any

import numpy as np

from ascot import asc
from ascot.asc.kernels import Kernel
from ascot.ascendc.names import C_TYPES
from ascot.ascendc.translate import api, library, operators, records, tensor_lists, values
from ascot.ascendc.translate.arguments import Arguments, bind
from ascot.ascendc.translate.constants import literal, number
from ascot.ascendc.translate.conversions import (
    as_float,
    convert,
    require,
    truth,
)
from ascot.ascendc.translate.frame import Frame
from ascot.ascendc.translate.helpers import call_helper
from ascot.ascendc.translate.mathematics import MATH, truncated
from ascot.ascendc.translate.shape_info import SHAPE_INFO, new_shape_info, size_in
from ascot.ascendc.translate.source import Refusal
from ascot.ascendc.translate.values import Type, Value, call

# Of which only .tolist() is exported.
_NUMPY_SHAPE = Type("NumPy array")
_ELEMENT_BYTES = {"half": 2, "bfloat16_t": 2, "float": 4, "double": 8} | {
    f"{sign}int{bits}_t": bits // 8 for sign in ("", "u") for bits in (8, 16, 32, 64)
}


_DTYPE_TESTS = "is_float", "is_int", "is_signed", "is_unsigned"


def _dtype_test(frame: Frame, dtype: Value, name: str) -> Value:
    passing = {c_type for each, c_type in C_TYPES.items() if getattr(each, name)()}
    choices = frame.choices(dtype.text)
    if choices <= passing or not choices & passing:
        return literal(choices <= passing)
    tests = (f"AscendC::Std::is_same<{dtype.text}, {c}>::value" for c in sorted(choices & passing))
    return values.derived(f"({' || '.join(tests)})", values.BOOL)


def _extreme(name: str, frame: Frame, first: Value, second: Value, *others: Value) -> Value:
    return reduce(
        partial(operators.extreme, frame, name),
        others,
        operators.extreme(frame, name, first, second),
    )


def _float(frame: Frame, value: Value) -> Value:
    return replace(as_float(frame, value), type=values.FLOAT, known=None)


def _number(frame: Frame, value: Value, dtype: Value) -> Value:
    if not frame.on_host:
        return convert(frame, value, require(dtype, "dtype").text)
    if not isinstance(dtype.known, str):
        raise Refusal("on the host, asc.number needs a constant dtype")
    return convert(frame, value, dtype.known)


def _len(frame: Frame, value: Value) -> Value:
    if value.type.kind == "Shape":
        return replace(call(frame.support("rank_of"), values.NATURAL, value), constant=False)
    if value.effect is values.Effect.WRITES:
        raise Refusal("assign this list to a variable first")
    return literal(len(records.items_of(frame, value)))


def as_shape(frame: Frame, value: Value) -> Value:
    if value.items is not None and frame.on_host:
        return records.shape_of(frame, value.items)
    return require(value, "Shape", "a shape")


def _product(frame: Frame, shape: Value) -> Value:
    return replace(
        call(frame.support("product"), values.INT, as_shape(frame, shape)), constant=False
    )


_BUILT_IN: dict[Any, Callable[..., Value]] = {
    min: partial(_extreme, "minimum"),
    max: partial(_extreme, "maximum"),
    abs: operators.absolute,
    int: truncated,
    float: _float,
    bool: truth,
    len: _len,
    tuple: as_shape,
    math.prod: _product,
    **MATH,
    np.atleast_1d: lambda frame, shape: replace(as_shape(frame, shape), type=_NUMPY_SHAPE),
    asc.number: _number,
    asc.ConstExpr: lambda frame, value: value,
    asc.ConstExpr.unwrap: lambda frame, value: value,
}


def _folded(function: Any, given: Arguments) -> Value | None:
    """Compute float("inf"), math.log(2) and the like now."""
    is_math = getattr(function, "__module__", None) == "math" or function in (int, float)
    if not is_math or given.named or any(value.known is None for value in given.positional):
        return None
    try:
        return number(function(*(value.known for value in given.positional)))
    except (ArithmeticError, ValueError, TypeError) as error:
        raise Refusal(f"Python fails here: {error}") from None


def _is_from(function: Any, package: str) -> bool:
    return f"{getattr(function, '__module__', '')}.".startswith(f"{package}.")


def call_object(frame: Frame, function: Any, given: Arguments) -> Value:
    """Call a Python object: a built-in, a part of the API, a Struct or a helper."""
    function = function.fn if isinstance(function, Kernel) else function
    if not (inspect.isroutine(function) or inspect.isclass(function) or function is np.atleast_1d):
        raise Refusal(f"{function!r} is not a function")
    name = function.__name__
    if folded := _folded(function, given):
        return folded
    if function in _BUILT_IN:
        meaning = _BUILT_IN[function]
        try:
            inspect.signature(meaning).bind(frame, *given.positional, **given.named)
        except TypeError:
            raise Refusal(f"this form of {name}() is not exported") from None
        return meaning(frame, *given.positional, **given.named)
    if isinstance(function, type) and issubclass(function, asc.Struct):
        if given.positional:
            raise Refusal(f"{name} is built by keyword")
        return records.new_struct(frame, function, given.named)
    if isinstance(function, type) and function in frame.program.records and frame.on_host:
        bound = bind(frame, name, inspect.signature(function), given)
        return records.new_host_record(frame, function, bound)
    if _is_from(function, "ascot.asc"):
        return _call_api(frame, function, given)
    if isinstance(function, type):
        raise Refusal(f"{name}() is outside the subset, which has no classes but Structs")
    if not isinstance(function, FunctionType) or _is_from(function, "numpy"):
        hint = "; use asc.printf" if function is print else ""
        raise Refusal(f"{name}() is outside the subset{hint}")
    return call_helper(frame, function, bind(frame, name, inspect.signature(function), given))


def _call_api(frame: Frame, function: Any, given: Arguments) -> Value:
    name = function.__name__
    if function in library.ON_HOST:
        return library.call_on_host(frame, library.ON_HOST[function], given)
    if frame.on_host:
        raise Refusal(f"asc's {name} is not exported for the host")
    if function in api.API_NAMES:
        return api.call_function(frame, function, given)
    if function is asc.ShapeInfo:
        return new_shape_info(frame, bind(frame, name, inspect.signature(function), given))
    if function in tensor_lists.CLASSES:
        return tensor_lists.new_description(frame, function, given)
    if function in (asc.GlobalTensor, asc.LocalTensor, *api.RESOURCES):
        return api.new_object(frame, function, given)
    if is_dataclass(function) and isinstance(function, type):
        bound = bind(frame, name, inspect.signature(function), given)
        return records.new_parameters(frame, function, bound)
    raise Refusal(f"asc's {name} is not exported")


def call_method(frame: Frame, target: Value, name: str, given: Arguments) -> Value:
    kind, is_bare = target.type.kind, not (given.positional or given.named)
    if target.type.cls in tensor_lists.CLASSES:
        return tensor_lists.call_method(frame, target, name, given)
    if kind in ("tensor", "resource"):
        if not target.text:
            raise Refusal(f"assign this {target.type} to a variable first")
        return api.call_method(frame, target, name, given)
    if target.type == SHAPE_INFO:
        return size_in(frame, target, name, given)
    if (kind, name) == ("pointer", "reinterpret_cast"):
        signature = inspect.signature(lambda dtype: None)
        element = require(bind(frame, name, signature, given)["dtype"], "dtype").text
        return call(f"reinterpret_cast<__gm__ {element}*>", values.POINTER.of(element), target)
    if (kind, name, is_bare) == ("dtype", "sizeof", True):
        text = f"{frame.support('size_of')}<{target.text}>"
        return Value(text, values.NATURAL, known=_ELEMENT_BYTES.get(target.known), constant=True)
    if kind == "dtype" and name in _DTYPE_TESTS and is_bare:
        return _dtype_test(frame, target, name)
    if (kind, name, is_bare) == ("DataType", "sizeof", True):
        return replace(call(frame.support("element_size"), values.NATURAL, target), constant=False)
    if target.type == _NUMPY_SHAPE and name == "tolist" and is_bare:
        return replace(target, type=frame.host_type("Shape"))
    raise Refusal(f"{target.type} has no method {name} that is exported")
