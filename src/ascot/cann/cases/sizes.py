"""Which of a sample's sizes can change while its call stays valid.

Axes of equal size are taken to be tied to one another, so a size changes everywhere at once.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascot.base.arrays import Shape
from ascot.base.integers import round_up
from ascot.cann.cases.case import FolderCase
from ascot.cann.cases.roles import Roles
from ascot.cann.cases.sample import Sample, Shapes, Span

# The number in such an attribute is no size.
_NAMES_NO_SIZE = re.compile(
    r"(^|_)(dims?|ax[ie]s)$|^dimension|^(begin|start|end)_.*(axis|dim)|perm|type|^to$|mode|seed"
    r"|reduction|^p$",
    re.IGNORECASE,
)
# A kernel that works a row at a time takes long over more.
_MOST_ROWS = 4100


@dataclass(frozen=True)
class FreeSize:
    size: int
    # How many axes of the largest tensor have it.
    axes: int
    # Any other size must be at least `least`, and a multiple of `step`.
    least: int
    step: int

    def nearest(self, wanted: float) -> int:
        return round_up(max(round(wanted), self.least), self.step)


def _integers(value: Any) -> Iterator[int]:
    if isinstance(value, np.ndarray):
        yield from _integers(np.unique(value).tolist())
    elif isinstance(value, Span):
        yield from (
            int(bound) for bound in value[:2] if bound and bound > 0 and math.isfinite(bound)
        )
    elif isinstance(value, list | tuple):
        yield from (number for each in value for number in _integers(each))
    elif type(value) is int and value >= 0:
        yield value


def _is_on_the_same_axes(size: int, shapes: list[Shape]) -> bool:
    """Axes may be counted from either end."""
    return any(
        len({tuple(axis for axis, n in enumerate(s[::step]) if n == size) for s in shapes}) == 1
        for step in (1, -1)
    )


class Sizes:
    """The sizes of one sample that are free, from the outermost axis to the innermost."""

    def __init__(self, sample: Sample, roles: Roles) -> None:
        self._sample = sample
        self._fixed = {name for name in sample.inputs if roles.is_fixed(sample, name)}
        shapes = [
            each.shape
            for name, group in (*sample.inputs.items(), *sample.outputs.items())
            for each in group
            if math.prod(each.shape) > 1 and name not in roles.constants
        ]
        self._largest = largest = max(shapes, key=lambda s: (math.prod(s), len(s)), default=())
        counts = Counter(largest)
        # A size that the largest tensor does not explain is computed from the others in some way.
        # Then only a size that all tensors share, such as a batch, is safe to change.
        is_explained = all(
            Counter(size for size in shape if size > 1) <= counts or self._is_flat(shape)
            for shape in shapes
        )
        numbers = [
            number
            for name, value in sample.attributes.items()
            if not _NAMES_NO_SIZE.search(name)
            for number in _integers(value)
        ] + [
            number
            for name in roles.constants
            if not _NAMES_NO_SIZE.search(name)
            for each in sample.inputs[name]
            for number in _integers(each.values)
        ]
        positions = [
            number
            for name in roles.indices - roles.constants
            for each in sample.inputs[name]
            for number in _integers(each.values)
        ]
        tied = {
            size
            for name in self._fixed - roles.constants
            for each in sample.inputs[name]
            for size in each.shape
        }
        # An index may also be a length, which is at most the size and not below it.
        tied |= {1, *numbers} | {n for n in positions if n == max(positions)}
        # An axis may count the tensors of a list, as when they are stacked.
        tied |= {len(group) for group in (*sample.inputs.values(), *sample.outputs.values())}
        # An axis of 1 in a table of indices may be another axis less one, as labels are to steps.
        tables = (each.shape for name in roles.indices for each in sample.inputs[name])
        tied |= {2 for shape in tables if len(shape) > 1 and 1 in shape}
        if math.prod(largest) in tied:
            tied |= set(largest)
        self.free = [
            FreeSize(
                size,
                axes,
                least=max((n + 1 for n in (*numbers, *positions) if n < size), default=1),
                step=math.lcm(*(n for n in numbers if n and size % n == 0)),
            )
            for size, axes in counts.items()
            if size not in tied and (is_explained or _is_on_the_same_axes(size, shapes))
        ]

    def _is_flat(self, shape: Shape) -> bool:
        return shape == (math.prod(self._largest),)

    @property
    def row_length(self) -> int:
        return self._largest[-1] if self._largest else 1

    def of_total(self, total: int, rows: int | None = None) -> dict[int, int]:
        """Sizes that give the largest tensor about `total` elements.

        Where two sizes are free the outermost becomes `rows`. With None, rows keep their length.
        """
        if not self.free:
            return {}
        *outer, grown = self.free
        sizes = {}
        if rows is None:
            grown = self.free[0]
        elif outer:
            sizes = {outer[0].size: outer[0].nearest(rows ** (1 / outer[0].axes))}
        others = math.prod(sizes.get(size, size) for size in self._largest if size != grown.size)
        wanted = (total / others) ** (1 / grown.axes)
        is_innermost = grown.size == [size for size in self._largest if size > 1][-1]
        return sizes | {
            grown.size: grown.nearest(wanted if is_innermost else min(wanted, _MOST_ROWS))
        }

    def resized(self, case: FolderCase, sizes: Mapping[int, int]) -> FolderCase:
        return replace(case, shapes=self.shapes(sizes), sizes=sizes)

    def shapes(self, sizes: Mapping[int, int]) -> Shapes:
        """The inputs' shapes, with these sizes standing in for the sample's."""

        def change(shape: Shape) -> Shape:
            if self._is_flat(shape) and shape != self._largest:
                return (math.prod(change(self._largest)),)
            return tuple(sizes.get(size, size) for size in shape)

        return {
            name: group if name in self._fixed else tuple(map(change, group))
            for name, group in self._sample.input_shapes.items()
        }
