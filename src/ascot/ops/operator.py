"""The record that describes an operator, built in or a user's own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from ascot.core.dtypes import DType

if TYPE_CHECKING:
    from ascot.ops.case import Case
    from ascot.ops.workload import Workload

Shape: TypeAlias = tuple[int, ...]


def _any_shapes(*shapes: Sequence[int]) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class Operator:
    """One definition and its implementations.

    `reference` takes the inputs, then the attributes, and returns the result. A back end takes
    the outputs after those, and fills them. All are also called by the names given here.
    """

    name: str
    inputs: tuple[str, ...]
    attributes: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ("out",)
    # By SoC name, and under "cpu" for the CPU and GPU back ends.
    dtypes: Mapping[str, Sequence[DType]]
    # Both take the inputs' shapes, in which -1 is an unknown size and (-2,) an unknown rank.
    infer_shape: Callable[..., Shape]
    check_supported: Callable[..., bool | None] = _any_shapes
    reference: Callable[..., Any]
    # One case's arguments by name. Naming an input array as an output too runs it in place.
    cases: Callable[["Case"], dict[str, Any]]
    cpu: Callable[..., None] | None = None
    workloads: Callable[[], Iterable["Workload"]] | None = None
