"""Plans a call of any size without data, to show its tiling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ascot.core.arrays import Array
from ascot.core.dtypes import MASK_DTYPES, DType
from ascot.ops.ascend import describe, plan, platform_of, require_dtype
from ascot.ops.case import Case
from ascot.ops.operator import Operator, Shape
from ascot.ops.tiling import Layout, Tiling
from ascot.sim import Device


def _blank(shape: Shape, dtype: DType) -> Array:
    return np.broadcast_to(np.ones((), dtype), shape)


class _BlankCase(Case):
    """The plain case, in arrays that take no memory. Masks are all true."""

    def values(self, shape: Shape | None = None) -> Array:
        return _blank(self.shape if shape is None else shape, self.dtype)

    def mask(self, shape: Shape | None = None, dtypes: Sequence[DType] = MASK_DTYPES) -> Array:
        return _blank(self.shape if shape is None else shape, dtypes[0])

    def restride(self, array: Array) -> Array:
        return array


@dataclass(frozen=True)
class FirstLaunch:
    tiling: Tiling
    layout: Layout
    # The output elements that later launches fill.
    elements_left: int


def plan_first_launch(
    operator: Operator, device: Device, shape: Shape, dtype: DType
) -> FirstLaunch | None:
    """None if the call launches nothing."""
    require_dtype(operator, device.soc, dtype)
    arguments = operator.cases(_BlankCase(shape, dtype))
    out = _blank(operator.output_shape(arguments), dtype)
    for launch, tiling in plan(
        operator, device, **arguments | dict.fromkeys(operator.outputs, out)
    ):
        layout = Layout([], {})
        if operator.explain:
            layout = operator.explain(tiling, platform_of(device), *describe(launch))
        return FirstLaunch(tiling, layout, out.size - launch[-1].size)
    return None
