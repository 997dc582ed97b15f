"""One test case of an operator folder: a sample, and how the case differs from it."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ascot.ascendc.loader.ge import DTYPE_NUMBERS
from ascot.base.arrays import Shape
from ascot.base.dtypes import DType, names
from ascot.cann.cases.sample import Sample, Shapes
from ascot.cann.folder import Prototype, Refused

NAMES_A_DTYPE = re.compile(r"type|^to$", re.IGNORECASE)


@dataclass(frozen=True)
class Typing:
    """One of the definition's combinations of dtypes and formats."""

    index: int
    # By name. An in-place output shares its input's entry.
    dtypes: Mapping[str, DType]
    formats: Mapping[str, str]

    @property
    def leading(self) -> str:
        """The name of the first tensor's dtype. An operator need not have any tensor."""
        return next((each.name for each in self.dtypes.values()), "no tensor")


@dataclass(frozen=True, eq=False)
class FolderCase:
    sample: Sample
    typing: Typing
    # The inputs' shapes.
    shapes: Shapes
    # Those of the outputs that the user gave. The others follow from the inputs.
    output_shapes: Shapes = field(default_factory=dict)
    # What `--attr` says, which may be an input's values. The other attributes are the sample's.
    given_attributes: Mapping[str, Any] = field(default_factory=dict)
    # None is all of the chip's.
    cores: int | None = None
    # With seed 0, an input of the sample's shape has the sample's own values.
    seed: int = 0
    # For some of the sample's sizes, the size that stands in for each.
    sizes: Mapping[int, int] = field(default_factory=dict)

    @property
    def elements(self) -> int:
        return sum(math.prod(shape) for group in self.shapes.values() for shape in group)

    @property
    def changed_dtypes(self) -> dict[str, DType]:
        return {
            name: self.typing.dtypes[name]
            for name, group in self.sample.tensors.items()
            if group and group[0].dtype != self.typing.dtypes[name]
        }

    @property
    def attributes(self) -> dict[str, Any]:
        """An attribute that names a tensor's dtype, as a cast's does, changes with that dtype."""
        attributes = dict(self.sample.attributes)
        for name, value in self.sample.attributes.items():
            if NAMES_A_DTYPE.search(name) and type(value) is int:
                # Outputs come first, since such an attribute is most often an output's.
                meant = (
                    n
                    for n, g in self.sample.tensors.items()
                    if g and DTYPE_NUMBERS[g[0].dtype] == value
                )
                if tensor := next(meant, None):
                    attributes[name] = DTYPE_NUMBERS[self.typing.dtypes[tensor]]
        return attributes | {n: v for n, v in self.given_attributes.items() if n not in self.shapes}

    @property
    def known_outputs(self) -> Shapes:
        """The outputs' shapes, but for those that are left to the operator's shape inference."""
        sample = self.sample
        if sample.is_inferable and (self.shapes != sample.input_shapes or self.given_attributes):
            return self.output_shapes
        shapes = {
            name: tuple(followed(each.shape, sample.input_shapes, self.shapes) for each in group)
            for name, group in sample.outputs.items()
        }
        return shapes | dict(self.output_shapes)


def followed(shape: Shape, before: Shapes, after: Shapes) -> Shape:
    """What a shape becomes when the inputs' shapes change."""
    pairs = [pair for name in before for pair in zip(before[name], after[name], strict=False)]
    if alike := [new for old, new in pairs if old == shape]:
        return alike[0]
    sizes = {math.prod(old): math.prod(new) for old, new in reversed(pairs) if len(shape) == 1}
    for old, new in reversed(pairs):
        sizes |= dict(zip(old, new, strict=True)) if len(old) == len(new) else {}
    return tuple(size if size == 1 else sizes.get(size, size) for size in shape)


def typings(prototype: Prototype, soc: str) -> list[Typing]:
    tensors = [tensor.name for tensor in (*prototype.inputs, *prototype.outputs)]
    return [
        Typing(
            index,
            dict(zip(tensors, signature.dtypes, strict=True)),
            dict(zip(tensors, signature.formats, strict=True)),
        )
        for index, signature in enumerate(prototype.signatures(soc))
    ]


def with_dtypes(choices: Sequence[Typing], dtypes: Mapping[str, DType]) -> list[Typing]:
    """Those in which the named tensors have these dtypes. Raises Refused if there is none."""
    for name, dtype in dtypes.items():
        allowed = list(dict.fromkeys(each.dtypes[name] for each in choices))
        if dtype not in allowed:
            raise Refused(f"{name} is {dtype}, and the definition takes {names(allowed)}")
        choices = [each for each in choices if each.dtypes[name] == dtype]
    return list(choices)


def nearest(choices: Sequence[Typing], sample: Sample) -> Typing:
    """The combination that is most like the sample's."""
    present = {name: group[0] for name, group in sample.tensors.items() if group}

    def likeness(typing: Typing) -> tuple[int, int]:
        dtypes = sum(typing.dtypes[name] == each.dtype for name, each in present.items())
        return dtypes, sum(typing.formats[name] == each.format for name, each in present.items())

    return max(choices, key=likeness)


def own_case(
    sample: Sample, choices: Sequence[Typing], constants: Collection[str] = ()
) -> FolderCase:
    """The sample as it is. Raises Refused if the definition does not list its dtypes.

    A table gives the values of `constants` as attributes, and may name any dtype for them.
    """
    dtypes = {
        name: group[0].dtype
        for name, group in sample.tensors.items()
        if group
        if name not in constants or any(each.dtypes[name] == group[0].dtype for each in choices)
    }
    return FolderCase(sample, nearest(with_dtypes(choices, dtypes), sample), sample.input_shapes)
