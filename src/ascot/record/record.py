"""The record that describes an operator, built in or a user's own."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ascot.base.arrays import Shape
from ascot.record.attributes import defaults
from ascot.record.shapes import common_shape, is_dynamic

if TYPE_CHECKING:
    from ascot.kit.tiling import Tiling
    from ascot.record.case import Case


class Launchable(Protocol):
    """A kernel in Python or Ascend C: `kernel[blocks](*arguments)` launches it."""

    def __getitem__(self, blocks: int, /) -> Callable[..., Any]: ...


@dataclass(frozen=True, kw_only=True)
class Record:
    """An operator's definition and its implementations. `ascot.Operator` adds the call."""

    name: str
    # CANN's name for it, where that is not `name` in camel case, as with "Conv2DV2".
    op_type: str | None = None
    inputs: Sequence[str]
    # The inputs that a call may leave out. Each function of the record then gets None for them.
    optional_inputs: Sequence[str] = ()
    # A type for an attribute that is required, and a value for one that has that default.
    attributes: Mapping[str, Any] = field(default_factory=dict)
    outputs: Sequence[str] = ("out",)
    # By SoC family, and under "cpu" for `cpu` and `gpu`. Each entry is one combination: a dtype
    # that all tensors share, or a tuple with one for each input and output.
    dtypes: Mapping[str, Sequence[Any]]
    # Takes the inputs' shapes, and the attributes that it names as parameters. Returns the shape
    # of every output, or a list with one for each. A ValueError refuses the call.
    infer_shape: Callable[..., Any] = common_shape
    # Takes the inputs and attributes by name. Returns the output, or a tuple of several.
    reference: Callable[..., Any]
    # For float outputs. None is CANN's for the dtype, and 0 is bit for bit.
    tolerance: float | None = None
    # One case's arguments by name. Naming an input array as an output too runs it in place.
    cases: Callable[["Case"], dict[str, Any]] | None = None
    # The arguments of `ascot example`, by name.
    example: Callable[[], dict[str, Any]] | None = None
    # Takes a Platform, then the inputs, attributes and outputs, with a TensorInfo for each tensor.
    tiling: Callable[..., "Tiling"] | None = None
    # Takes pointers to the inputs, the outputs and the workspace, then the tiling data.
    kernel: Launchable | Path | None = None
    # Other kernels by name, each with the `kernel`, `tiling` and `dtypes` that replace these.
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # Both take the inputs, attributes and outputs by name, and fill the outputs.
    cpu: Callable[..., None] | None = None
    gpu: Callable[..., None] | None = None

    @property
    def tensors(self) -> tuple[str, ...]:
        """The names of the inputs, then the outputs."""
        return (*self.inputs, *self.outputs)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of a call's arguments, in order."""
        return (*self.inputs, *self.attributes, *self.outputs)

    @property
    def socs(self) -> tuple[str, ...]:
        """The SoC families that the kernel runs on. The first is the default."""
        return tuple(name for name in self.dtypes if name != "cpu") if self.kernel else ()

    def check_supported(self, *shapes: Sequence[int] | None, **attributes: Any) -> bool | None:
        """Whether the kernel takes inputs of these shapes. None if a size is -1 or -2, unknown."""
        shapes += (None,) * sum(n in self.optional_inputs for n in self.inputs[len(shapes) :])
        if any(shape is not None and is_dynamic(shape) for shape in shapes):
            return None
        try:
            self._infer(shapes, attributes)
        except ValueError:
            return False
        return True

    def output_shapes(self, arguments: Mapping[str, Any]) -> list[Shape]:
        """Each output's shape for a call's inputs and attributes, given by name."""
        shapes = [None if arguments[n] is None else arguments[n].shape for n in self.inputs]
        inferred = self._infer(shapes, arguments)
        if not isinstance(inferred, Sequence):
            raise TypeError(f"{self.name}: infer_shape must return a shape, got {inferred!r}")
        if not (inferred and isinstance(inferred[0], Sequence)):
            inferred = [inferred] * len(self.outputs)
        if len(inferred) != len(self.outputs):
            raise TypeError(
                f"{self.name}: infer_shape returned {len(inferred)} shapes "
                f"for {len(self.outputs)} outputs"
            )
        return [tuple(shape) for shape in inferred]

    def _infer(self, shapes: Sequence[Sequence[int] | None], arguments: Mapping[str, Any]) -> Any:
        present = {n: tuple(s) for n, s in zip(self.inputs, shapes, strict=False) if s is not None}
        if self.infer_shape is common_shape and any(
            s != present[self.inputs[0]] for s in present.values()
        ):
            shown = ", ".join(f"{name} {shape}" for name, shape in present.items())
            raise ShapeError(f"{self.name}: the inputs must have one shape, got {shown}")
        signature = inspect.signature(self.infer_shape)
        # A parameter that takes an input's shape may have an attribute's name, such as `shape`.
        wanted = signature.parameters.keys() - signature.bind_partial(*shapes).arguments.keys()
        given = {**self.attributes, **arguments}
        try:
            return self.infer_shape(
                *shapes, **{n: given[n] for n in self.attributes if n in wanted}
            )
        except ValueError as error:
            raise ShapeError(f"{self.name}: {error}") from None


def camel_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def cann_name(operator: Record) -> str:
    """The operator's type in CANN, such as "AddRmsNorm"."""
    return operator.op_type or camel_case(operator.name)


def omissible(operator: Record) -> dict[str, Any]:
    """The arguments that a call may leave out, each with the value that it then has."""
    return dict.fromkeys(operator.optional_inputs) | defaults(operator.attributes)


class ShapeError(ValueError):
    """An operator's `infer_shape` refuses a call."""
