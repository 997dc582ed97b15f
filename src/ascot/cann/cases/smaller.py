"""Smaller twins of a table's large rows, which are written for a chip and not for a simulator."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ascot.base.arrays import Shape
from ascot.cann.cases.case import followed
from ascot.cann.cases.roles import Roles
from ascot.cann.cases.sample import Operand, Sample, Shapes
from ascot.cann.cases.sizes import Sizes

Operands = tuple[Operand, ...]

SUFFIX = ".smaller"
_TWIN_ELEMENTS = 2**17  # in all of its inputs
_LEAST_SIZE = 9  # a shorter axis may have a meaning of its own


def elements_of(sample: Sample) -> int:
    """Return the size of all inputs together, or of the largest output if that is more."""
    inputs = sum(math.prod(each.shape) for group in sample.inputs.values() for each in group)
    return max([inputs, *(math.prod(o.shape) for group in sample.outputs.values() for o in group)])


def smaller_twins(samples: Iterable[Sample], roles: Roles) -> Iterator[Sample]:
    """Yield a twin of each large sample that has a size which is free to change."""
    for sample in samples:
        if elements_of(sample) > 2 * _TWIN_ELEMENTS and (twin := _shrunk(sample, roles)):
            yield replace(twin, name=sample.name + SUFFIX, origin=f"{sample.origin}, made smaller")


def _shrunk(sample: Sample, roles: Roles) -> Sample | None:
    """Halve the longest axis again and again, so that the shape keeps its character."""
    sizes, twin = Sizes(sample, roles), None
    chosen = {free: free.size for free in sizes.free}
    while elements_of(twin or sample) > _TWIN_ELEMENTS:
        halves = {
            free: half
            for free, size in chosen.items()
            if _LEAST_SIZE <= (half := free.nearest(size / 2)) < size
        }
        if not halves:
            break
        longest = max(halves, key=chosen.__getitem__)
        chosen[longest] = halves[longest]
        twin = _with_shapes(sample, sizes.shapes({free.size: n for free, n in chosen.items()}))
    return twin


def _with_shapes(sample: Sample, shapes: Shapes) -> Sample:
    def reshaped(tensors: Mapping[str, Operands], new: Shapes) -> dict[str, Operands]:
        return {name: tuple(map(_reshaped, group, new[name])) for name, group in tensors.items()}

    outputs = {
        name: tuple(followed(each.shape, sample.input_shapes, shapes) for each in group)
        for name, group in sample.outputs.items()
    }
    return replace(
        sample, inputs=reshaped(sample.inputs, shapes), outputs=reshaped(sample.outputs, outputs)
    )


def _reshaped(operand: Operand, shape: Shape) -> Operand:
    if isinstance(operand.values, np.ndarray):
        return replace(operand, shape=shape, values=np.resize(operand.values, shape))
    return replace(operand, shape=shape)
