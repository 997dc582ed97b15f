"""Calls an operator's kernel on generated data, to have a launch to profile."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import MASK_DTYPES, DType
from ascot.record.case import MASK_PATTERNS, Case
from ascot.record.draw import asked_case, draw
from ascot.record.given import Given
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import run_on_device
from ascot.sim import Device


@dataclass(frozen=True)
class _PlainCase(Case):
    # The part of a mask that is true at random. None leaves that to the pattern.
    density: float | None = None
    masks_drawn: list[Array] = field(default_factory=list)

    def mask(self, shape: Shape | None = None, dtypes: Sequence[DType] = MASK_DTYPES) -> Array:
        mask = super().mask(shape, dtypes)
        if self.density is not None:
            mask[...] = self.rng.random(mask.shape, np.float32) < self.density
        self.masks_drawn.append(mask)
        return mask


def _read_density(mask: str) -> float:
    word = mask.strip()
    if word.lower() == "half":
        return 0.5
    try:
        density = float(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
    except ValueError:
        density = -1
    if not 0 <= density <= 1:
        raise ValueError(
            f"--mask: cannot read {mask!r}; give the part that is true, from 0 to 1 or as in 10%, "
            f"or one of {', '.join(MASK_PATTERNS)}"
        )
    return density


def plain_case(operator: Operator, device: Device, given: Given, mask: str | None) -> _PlainCase:
    """`mask` is a pattern's name, or the part that is true at random, as in "0.1" or "10%"."""
    case = replace(asked_case(operator, device.soc.family, given, _PlainCase), cores=device.cores)
    if mask is None:
        return case
    if (pattern := mask.strip().lower()) in MASK_PATTERNS:
        return replace(case, pattern=pattern)
    return replace(case, density=_read_density(mask))


def require_mask(operator: Operator, drawn: _PlainCase, mask: str | None) -> None:
    if mask is not None and not drawn.masks_drawn:
        raise ValueError(f"--mask: {operator.name} has no mask that its cases draw with case.mask")


def run_plain_case(operator: Operator, device: Device, given: Given, mask: str | None) -> str:
    """Launch the kernel, and return a title for the call."""
    case = plain_case(operator, device, given, mask)
    arguments, described = draw(operator, device.soc.family, case)
    require_mask(operator, case, mask)
    outputs = {name: np.zeros(*output) for name, output in described.items()}
    run_on_device(operator, device, **arguments | outputs)
    return f"{operator.name} {case.shape} {case.dtype}" + (f", mask {mask}" if mask else "")
