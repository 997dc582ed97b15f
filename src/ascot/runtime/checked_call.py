"""Checks a call against an operator's record, as CANN's host code would."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import BOOL, DType, parse_dtype
from ascot.base.scalars import as_scalar
from ascot.record.attributes import read_attributes
from ascot.record.record import Record, omissible
from ascot.record.shapes import ASCEND_MAX_RANK
from ascot.record.signatures import Signature, matching
from ascot.runtime.inputs import read
from ascot.runtime.outputs import check_output, read_output
from ascot.runtime.simulated import choose_device, run_for_caller


def bind(
    function: str, names: list[str], optional: Mapping[str, Any], /, *given: Any, **named: Any
) -> dict[str, Any]:
    """Arguments by name. Unlike in Python, one with a default may stand before one without."""
    bound = dict(zip(names, given, strict=False))
    values = {**optional, **bound, **named}
    problems = [
        *(["too many positional arguments"] if len(given) > len(names) else []),
        *(f"{name} is given twice" for name in named if name in bound),
        *(f"there is no argument {name}" for name in named if name not in names),
        *(f"missing a required argument: {name}" for name in names if name not in values),
    ]
    if problems:
        raise TypeError(f"{function}({', '.join(names)}): {problems[0]}")
    return values


def _check_shapes(operator: Record, arguments: dict[str, Any], labels: Mapping[str, str]) -> None:
    for name in operator.tensors:
        if arguments.get(name) is not None and arguments[name].ndim > ASCEND_MAX_RANK:
            raise ValueError(
                f"{operator.name}: {labels[name]} has {arguments[name].ndim} axes; "
                f"the limit is {ASCEND_MAX_RANK}"
            )
    shapes = {labels[name]: getattr(arguments[name], "shape", None) for name in operator.inputs}
    if not operator.check_supported(
        *shapes.values(), **{n: arguments[n] for n in operator.attributes}
    ):
        operator.output_shapes(arguments)  # for its own reason, if it has one
        shown = ", ".join(f"{label} {shape}" for label, shape in shapes.items())
        raise ValueError(
            f"{operator.name}: the kernel does not support these shapes: {shown}. aclnn does not "
            "broadcast, and a scalar input must have no axes"
        )


def read_call(
    operator: Record, soc: str, given: Mapping[str, Any], labels: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """The checked arguments, with a new array for each output that is not given.

    Errors call the arguments by their `labels`.
    """
    name, labels = operator.name, labels or {each: each for each in operator.parameters}
    arrays = {each: read_output(given[each], name) for each in operator.outputs if each in given}
    # Python numbers stand for CANN's aclScalar, and take the dtype that the tensors leave them.
    scalars = [each for each in operator.inputs if isinstance(given[each], int | float)]
    absent = dict.fromkeys(each for each in operator.optional_inputs if given[each] is None)
    for each in operator.inputs:
        if each not in scalars and each not in absent:
            arrays[each] = read(given[each], name, labels[each])
    dtypes = {each: array.dtype for each, array in arrays.items()}
    signature = choose_signature(operator, soc, dtypes, given, labels)
    arrays |= {
        each: as_scalar(given[each], signature[each], name, labels[each]) for each in scalars
    }
    arguments = arrays | absent | read_attributes(name, operator.attributes, given)
    _check_shapes(operator, arguments, labels)
    for each, shape in zip(operator.outputs, operator.output_shapes(arguments), strict=True):
        if each not in arrays:
            arguments[each] = _unwritten(shape, signature[each])
        elif arrays[each].shape != shape:
            raise ValueError(
                f"{name}: {labels[each]} has shape {arrays[each].shape}, but the result has {shape}"
            )
        else:
            check_output(arrays[each], shape, signature[each], name)
    return arguments


def choose_signature(
    operator: Record,
    backend: str,
    dtypes: Mapping[str, DType],
    given: Mapping[str, Any],
    labels: Mapping[str, str] | None = None,
) -> Signature:
    """The first that fits, unless an attribute called `dtype` names another's first output."""
    choices = matching(operator, backend, dtypes, labels)
    if "dtype" in operator.attributes:
        with suppress(TypeError):
            wanted = parse_dtype(given["dtype"])
            choices = [each for each in choices if each[operator.outputs[0]] == wanted] or choices
    return choices[0]


def _unwritten(shape: tuple[int, ...], dtype: DType) -> Array:
    """All ones, which is NaN in a float, so that an element which the kernel skips shows."""
    array = np.zeros(shape, dtype)
    if dtype != BOOL:
        array.reshape(-1).view(np.uint8).fill(0xFF)
    return array


def call(operator: Record, /, *given: Any, **named: Any) -> Any:
    names = [*operator.inputs, *operator.attributes]
    bound = bind(operator.name, names, omissible(operator), *given, **named)
    device = choose_device(operator)
    arguments = read_call(operator, device.soc.family, bound)
    run_for_caller(operator, device, **arguments)
    outputs = tuple(arguments[name] for name in operator.outputs)
    return outputs if len(outputs) > 1 else outputs[0]
