"""The record that describes an operator, built in or a user's own."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from ascot.core.dtypes import DType

if TYPE_CHECKING:
    from ascot.ops.case import Case
    from ascot.ops.tiling import Layout, Tiling
    from ascot.ops.workload import Workload

Shape: TypeAlias = tuple[int, ...]


class Launchable(Protocol):
    """A kernel in Python or Ascend C: `kernel[blocks](*arguments)` launches it."""

    def __getitem__(self, blocks: int, /) -> Callable[..., Any]: ...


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
    # The output's, by SoC family, and under "cpu" for the CPU and GPU back ends.
    dtypes: Mapping[str, Sequence[DType]]
    # What the kernel takes for each input that does not have the output's dtype.
    input_dtypes: Mapping[str, Sequence[DType]] = field(default_factory=dict)
    # Both take the inputs' shapes, in which -1 is an unknown size and (-2,) an unknown rank.
    # `infer_shape` also gets the attributes that it names as parameters.
    infer_shape: Callable[..., Shape]
    check_supported: Callable[..., bool | None] = _any_shapes
    reference: Callable[..., Any]
    # One case's arguments by name. Naming an input array as an output too runs it in place.
    cases: Callable[["Case"], dict[str, Any]]
    # Further tests for `ascot verify`, by name. Each takes a back end and a dtype, and says what
    # is wrong, if anything.
    acceptance: Mapping[str, Callable[..., str | None]] = field(default_factory=dict)
    # Takes a Platform, then a launch's arguments, with a TensorInfo for each tensor.
    tiling: Callable[..., "Tiling"] | None = None
    # Takes pointers to the inputs, the outputs and the workspace, then the tiling data.
    kernel: Launchable | None = None
    # Takes a Platform, then a call's arguments, and yields those of each launch, outputs last.
    # Without it, a call is one launch with the same arguments.
    host: Callable[..., Iterable[Sequence[Any]]] | None = None
    # For `ascot tiling`. Takes the Tiling, then what `tiling` took.
    explain: Callable[..., "Layout"] | None = None
    cpu: Callable[..., None] | None = None
    # Like `cpu`, on torch CUDA tensors.
    gpu: Callable[..., None] | None = None
    workloads: Callable[[], Iterable["Workload"]] | None = None

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of a call's arguments, in order."""
        return (*self.inputs, *self.attributes, *self.outputs)

    @property
    def socs(self) -> tuple[str, ...]:
        """The SoC families that the kernel runs on. The first is the default."""
        return tuple(name for name in self.dtypes if name != "cpu") if self.kernel else ()

    def output_shape(self, arguments: Mapping[str, Any]) -> Shape:
        """`infer_shape` for a call's arguments, given by name."""
        wanted = inspect.signature(self.infer_shape).parameters
        attributes = {name: arguments[name] for name in self.attributes if name in wanted}
        return self.infer_shape(*(arguments[name].shape for name in self.inputs), **attributes)
