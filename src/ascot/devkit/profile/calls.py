"""Calls an operator's kernel on generated data, to have a launch to profile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ascot.core.arrays import Array
from ascot.core.dtypes import MASK_DTYPES, DType
from ascot.ops.ascend import run_on_device
from ascot.ops.case import MASK_PATTERNS, Case
from ascot.ops.draw import draw
from ascot.ops.operator import Operator, Shape
from ascot.sim import Device


@dataclass(frozen=True)
class _CaseOfDensity(Case):
    density: float = 0.5

    def mask(self, shape: Shape | None = None, dtypes: Sequence[DType] = MASK_DTYPES) -> Array:
        draws = self.rng.random(self.shape if shape is None else shape, np.float32)
        return np.asarray(draws < self.density, dtypes[0])


def plain_case(shape: Shape, dtype: DType, mask: str = "random") -> Case:
    """`mask` is a pattern's name, or the part that is true at random, as in "0.1" or "10%"."""
    word = mask.strip().lower()
    if word in MASK_PATTERNS:
        return Case(shape, dtype, word)
    try:
        density = float(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
    except ValueError:
        density = -1
    if not 0 <= density <= 1:
        raise ValueError(
            f"--mask: cannot read {mask!r}; give the part that is true, from 0 to 1 or as in 10%, "
            f"or one of {', '.join(MASK_PATTERNS)}"
        )
    return _CaseOfDensity(shape, dtype, density=density)


def run_case(operator: Operator, device: Device, case: Case) -> Array:
    """Returns the output. The launches are in `device.launches`."""
    arguments, described = draw(operator, device.soc.family, case)
    outputs = {name: np.zeros(*output) for name, output in described.items()}
    run_on_device(operator, device, **arguments | outputs)
    return outputs[operator.outputs[0]]
