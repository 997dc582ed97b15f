"""A call that is known to be valid, from which test cases are made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import DType

# For each name: one shape for a tensor, several for a list, and none for an absent tensor.
Shapes: TypeAlias = Mapping[str, tuple[Shape, ...]]


class Span(NamedTuple):
    """A range of values, and further values that must occur. A bound of None is left open."""

    low: float | None = None
    high: float | None = None
    extras: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Operand:
    """One tensor of a call. Its values are known exactly, as a range, or not at all."""

    shape: Shape
    dtype: DType
    format: str = "ND"
    values: Array | Span | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """A row of a table, a call that an example makes, or a guess."""

    # What `--case` calls it.
    name: str
    # Where it comes from, in words.
    origin: str
    inputs: Mapping[str, tuple[Operand, ...]]
    # This is empty where the source does not say.
    outputs: Mapping[str, tuple[Operand, ...]] = field(default_factory=dict)
    attributes: Mapping[str, Any] = field(default_factory=dict)
    # For an output that shares an input's memory, that input's name.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # The outputs whose values the caller puts in before the launch, for the kernel to build on.
    prefilled: frozenset[str] = frozenset()
    # Whether the operator's shape inference gives these outputs, so that it can be relied on.
    is_inferable: bool = True
    # Why the call may not be valid after all. A failure is then not held against the operator.
    doubt: str = ""
    # Whether the values were chosen by the operator's authors, and must not be widened.
    has_fixed_ranges: bool = False

    @property
    def tensors(self) -> dict[str, tuple[Operand, ...]]:
        """An in-place output has its input's name, and counts once."""
        return {**self.outputs, **self.inputs}

    @property
    def input_shapes(self) -> Shapes:
        return shapes_of(self.inputs)


def shapes_of(tensors: Mapping[str, tuple[Operand, ...]]) -> Shapes:
    return {name: tuple(each.shape for each in group) for name, group in tensors.items()}
