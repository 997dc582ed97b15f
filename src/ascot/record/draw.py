"""From a generated case to the arguments of a call."""

from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import DType
from ascot.record.attributes import type_of
from ascot.record.case import Case
from ascot.record.extras import extras
from ascot.record.given import Given
from ascot.record.record import Record, omissible
from ascot.record.signatures import Signature, matching

C = TypeVar("C", bound=Case)

# Arithmetic on inf or NaN is undefined there.
_FINITE_ONLY = "ascend310p"


class Drawn(NamedTuple):
    # The inputs and attributes, and any output that is to be an input's array.
    arguments: dict[str, Any]
    outputs: dict[str, tuple[Shape, DType]]


def shape_problem(operator: Record, name: str, count: int) -> str | None:
    """Why a tensor cannot be given so many shapes, if it cannot."""
    if name not in operator.inputs:
        return f"{name} is an output, whose shape comes from infer_shape"
    if count > 1:
        return f"{name} is one tensor, but it is given {count} shapes"
    if count == 0 and name not in operator.optional_inputs:
        return f"{name} is not optional, so it cannot be left out"
    return None


def read_for(operator: Record, given: Given) -> Given:
    """Check the user's options against a record, and read the attributes as their types."""
    types = {name: type_of(declared) for name, declared in operator.attributes.items()}
    given = given.for_operator(operator.name, operator.tensors, types)
    for name, shapes in given.shapes.items():
        if problem := shape_problem(operator, name, len(shapes)):
            raise ValueError(f"--shape: {problem}")
    return given


def asked_case(operator: Record, backend: str, given: Given, kind: type[C]) -> C:
    """The plain case that the user's options describe, in the first dtypes that fit them."""
    given, first = read_for(operator, given), operator.tensors[0]
    bare = {} if given.dtype is None else {first: given.dtype}
    dtype = matching(operator, backend, bare | dict(given.dtypes))[0][first]
    return kind(given.case_shape(operator.inputs) or (), dtype, given=given)


def _default_arguments(operator: Record, backend: str, case: Case) -> dict[str, Any]:
    absent = {name for name in operator.optional_inputs if case.choose([False, True])}
    asked = {name: group[0] for name, group in case.given.shapes.items() if group}
    shapes = {name: asked.get(name, case.shape) for name in operator.inputs if name not in absent}
    if operator.tolerance == 0 and backend != _FINITE_ONLY:
        return {name: case.values(shape, case.dtypes[name]) for name, shape in shapes.items()}
    special = backend != _FINITE_ONLY and case.choose([False, False, True])
    return {
        name: case.numbers(shape, case.dtypes[name], special=special)
        for name, shape in shapes.items()
    }


def _as_given(operator: Record, drawn: Any, case: Case) -> Any:
    """An input of another shape repeats the values that were drawn, since those are valid."""
    given = case.given
    if not isinstance(drawn, dict) or not (given.shapes or given.attributes):
        return drawn
    changed: dict[str, Array | None] = {}
    for name in (name for name in operator.inputs if name in given.shapes):
        shape = next(iter(given.shapes[name]), None)
        if shape is None:
            changed[name] = None
        elif name in given.ranges:
            low, high = given.ranges[name]
            changed[name] = case.numbers(shape, case.dtypes[name], low=low, high=high)
        elif name in operator.optional_inputs and drawn.get(name) is None:
            changed[name] = case.numbers(shape, case.dtypes[name])
        elif name in drawn and np.shape(drawn[name]) != shape:
            changed[name] = case._resize(np.asarray(drawn[name]), shape)
    kept = {n: value for n, value in drawn.items() if not (changed and n in operator.outputs)}
    return kept | changed | dict(given.attributes)


def _checked_inputs(
    operator: Record, arguments: dict[str, Any], signature: Signature
) -> dict[str, Array]:
    # Arithmetic on an array with no axes leaves a NumPy scalar.
    inputs = {n: np.asarray(arguments[n]) for n in operator.inputs if arguments[n] is not None}
    for name, array in inputs.items():
        if array.dtype != signature[name]:
            raise TypeError(
                f"{operator.name}: cases gives {name} as {array.dtype}, but this case needs "
                f'{signature[name]}, which is case.dtypes["{name}"]'
            )
    return inputs


def draw(operator: Record, backend: str, case: Case) -> Drawn:
    """Raises a ShapeError if the operator refuses the case's shapes."""
    choices = matching(operator, backend, {**case.given.dtypes, operator.tensors[0]: case.dtype})
    signature = choices[case.seed % len(choices)]
    # A copy in any case, because drawing from a case moves its generator.
    case = replace(case, dtypes=signature)
    given = operator.cases(case) if operator.cases else _default_arguments(operator, backend, case)
    arguments = complete(operator, _as_given(operator, given, case), "cases")
    if not extras(operator).host:  # Host code converts inputs, such as masks of any dtype.
        arguments |= _checked_inputs(operator, arguments, signature)
    shapes = zip(operator.outputs, operator.output_shapes(arguments), strict=True)
    return Drawn(arguments, {name: (shape, signature[name]) for name, shape in shapes})


def complete(operator: Record, given: Any, source: str) -> dict[str, Any]:
    """What the record's function `source` returned, with the defaults that it left out."""
    if not isinstance(given, dict):
        got = type(given).__name__
        raise TypeError(f"{operator.name}: {source} must return a dict of arguments, got {got}")
    arguments = given | omissible(operator) | given
    missing = [
        name
        for name in (*operator.inputs, *operator.attributes)
        if name not in arguments
        or (
            name in operator.inputs
            and name not in operator.optional_inputs
            and arguments[name] is None
        )
    ]
    if missing:
        raise TypeError(f"{operator.name}: {source} gives no {', '.join(missing)}")
    return arguments
