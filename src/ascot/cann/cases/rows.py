"""What a row of any table says, and how that becomes a call of one operator."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from ascot.base.spelling import spelling
from ascot.cann.cases.sample import Operand, Sample
from ascot.record.given import read_attribute, write_attribute

_MISSPELT = 0.8  # how alike two names are, from 0 to 1
MAX_ELEMENTS = 2**26  # of a tensor that is run
_MAX_WRITTEN_SIZE = 2**40  # of one that may be made smaller first
_MAX_RANK = 25


class Unusable(ValueError):
    """A well-formed row that describes no call of this operator's kernel."""


class Interface(NamedTuple):
    """The names in an operator's definition. `attributes` maps each to its type."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    attributes: Mapping[str, Any]


@dataclass(frozen=True)
class Row:
    name: str
    origin: str
    # In order. A group has one tensor, several for a list, or none for an absent one.
    inputs: Sequence[tuple[Operand, ...]] = ()
    outputs: Sequence[tuple[Operand, ...]] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    # An ATK table describes the aclnn call, whose parameters need not be the kernel's.
    is_aclnn: bool = False
    # Why the row cannot be run, such as a dtype that NumPy lacks.
    obstacle: str = ""


def as_sample(row: Row, interface: Interface) -> Sample:
    """Give the row's tensors and attributes the operator's names. Raises Unusable."""
    if row.obstacle:
        raise Unusable(row.obstacle)
    for noun, groups, names in (
        ("inputs", row.inputs, interface.inputs),
        ("outputs", row.outputs, interface.outputs),
    ):
        if len(groups) > len(names):
            raise Unusable(f"it has {len(groups)} {noun}, and the operator has {len(names)}")
    shapes = [each.shape for group in (*row.inputs, *row.outputs) for each in group]
    if any(len(s) > _MAX_RANK or math.prod(filter(None, s)) > _MAX_WRITTEN_SIZE for s in shapes):
        raise Unusable(f"it is past the limit of {_MAX_RANK} axes and {_MAX_WRITTEN_SIZE} elements")
    inputs: dict[Any, Any] = dict(zip_longest(interface.inputs, row.inputs, fillvalue=()))
    attribute_names = {spelling(name): name for name in interface.attributes}
    input_names = {spelling(name): name for name in inputs}
    unnamed = attribute_names.keys() - set(map(spelling, row.attributes))
    attributes = {}
    for key, value in row.attributes.items():
        if name := attribute_names.get(spelling(key)):
            if value is not None:
                attributes[name] = _attribute(name, value, interface.attributes[name])
        elif (name := input_names.get(spelling(key))) and len(inputs[name]) == 1:
            inputs[name] = (with_values(name, inputs[name][0], value),)
        elif row.is_aclnn:
            raise Unusable(f"it describes the aclnn call, and the kernel has no {key}")
        elif meant := get_close_matches(spelling(key), unnamed, 1, _MISSPELT):
            # Tables also hold keys for other tools, so only a near miss is taken for a mistake.
            raise Unusable(f"{key} is no attribute, but {attribute_names[meant[0]]} is")
    outputs = dict(zip(interface.outputs, row.outputs, strict=False))
    return Sample(row.name, row.origin, inputs, outputs, attributes, has_fixed_ranges=True)


def _attribute(name: str, value: Any, kind: Any) -> Any:
    try:
        return read_attribute(name, write_attribute(value), kind)
    except ValueError as error:
        raise Unusable(str(error)) from None


def with_values(name: str, operand: Operand, value: Any) -> Operand:
    """Tables list the values of a constant input, such as a list of axes, as an attribute."""
    try:
        with np.errstate(all="ignore"):
            values = np.array(value).astype(operand.dtype)
    except (TypeError, ValueError, OverflowError):
        raise Unusable(f"{value!r} cannot be the values of {name}") from None
    fits = values.size == np.prod(operand.shape)
    values = values.reshape(operand.shape) if fits else values
    return replace(operand, shape=values.shape, values=values)
