"""Calls to try on an operator whose folder shows none."""

import itertools
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

from ascot.base.arrays import Shape
from ascot.cann.cases.case import Typing
from ascot.cann.cases.roles import Roles
from ascot.cann.cases.sample import Operand, Sample
from ascot.cann.folder import Prototype, Tensor

GUESS = "guess"

_SHAPES: tuple[Shape, ...] = ((8, 32), (256,), (2, 8, 32), (2, 4, 8, 32), (32, 32))
_LIST_LENGTH = 2
_ATTRIBUTE_VALUES: tuple[dict[str, Any], ...] = (
    {"int": 1, "float": 0.5, "bool": False, "list[int]": (1,), "list[float]": (0.5,)},
    {"int": 0, "float": 1.0, "bool": True, "list[int]": (0,), "list[float]": (1.0,)},
)


def guesses(
    prototype: Prototype, typing: Typing, roles: Roles, given: Container[str]
) -> Iterator[Sample]:
    """First those that leave the outputs to shape inference, which a folder need not have.

    `given` has the names whose values the user gives.
    """
    samples = list(_of_inputs(prototype, typing, roles, given))
    yield from samples
    for sample in samples:
        shape = next((group[0].shape for group in sample.inputs.values() if group), _SHAPES[0])
        outputs = {t.name: (Operand(shape, typing.dtypes[t.name]),) for t in prototype.outputs}
        doubt = sample.doubt or "the outputs' shapes are not known"
        yield replace(sample, outputs=outputs, is_inferable=False, doubt=doubt)


def _of_inputs(
    prototype: Prototype, typing: Typing, roles: Roles, given: Container[str]
) -> Iterator[Sample]:
    """The likeliest first: inputs of one shape, then later inputs that are a row or a number."""
    unknown = [each for each in prototype.attributes if each.required and each.default is None]
    doubtful = [*sorted(roles.indices | roles.constants)]
    doubtful += [each.name for each in unknown if each.type not in ("float", "bool")]
    doubtful = [name for name in doubtful if name not in given]
    doubt = f"valid values of {', '.join(doubtful)} are not known" if doubtful else ""
    has_optional = any(tensor.kind == "optional" for tensor in prototype.inputs)
    for later, shape, values, with_optional in itertools.product(
        ("same", "row", "number") if len(prototype.inputs) > 1 else ("same",),
        _SHAPES,
        _ATTRIBUTE_VALUES[: 1 + bool(unknown)],
        (True, False)[: 1 + has_optional],
    ):
        inputs = {}
        for position, tensor in enumerate(prototype.inputs):
            own = {"same": shape, "row": shape[-1:], "number": (1,)}[later if position else "same"]
            own = (1,) if tensor.scalar or tensor.value_dependent else own
            operand = Operand(own, typing.dtypes[tensor.name], typing.formats[tensor.name])
            inputs[tensor.name] = (operand,) * _count(tensor, with_optional)
        attributes = {each.name: values.get(each.type, "") for each in unknown}
        yield Sample(GUESS, "a guess", inputs, attributes=attributes, doubt=doubt)


def _count(tensor: Tensor, with_optional: bool) -> int:
    return {"required": 1, "optional": int(with_optional), "dynamic": _LIST_LENGTH}[tensor.kind]
