"""Plans a call of any size without data, to show its tiling."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import MASK_DTYPES, DType, parse_dtype
from ascot.kit.elementwise import ElementwiseTilingData, elementwise_shares
from ascot.kit.tiling import Layout, Tiling
from ascot.record.case import Case
from ascot.record.draw import draw
from ascot.record.extras import extras
from ascot.record.given import Given
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import describe, launch_kernel, launch_tensors, plan, platform_of
from ascot.sim import Device, KernelError
from ascot.sim.soc import SoC

# Past this, address space for a tensor may not be had.
_MAX_PROBED_BYTES = 2**31
# More elements than any UB holds.
_LONG_VECTOR = 2**20


def _blank(shape: Shape, dtype: DType) -> Array:
    return np.broadcast_to(np.ones((), dtype), shape)


class _BlankCase(Case):
    """The plain case, in arrays that take no memory. Masks are all true."""

    def values(self, shape: Shape | None = None, dtype: Any = None) -> Array:
        kind = self.dtype if dtype is None else parse_dtype(dtype)
        return _blank(self.shape if shape is None else shape, kind)

    def numbers(self, shape: Shape | None = None, dtype: Any = None, **_: Any) -> Array:
        return self.values(shape, dtype)

    def mask(self, shape: Shape | None = None, dtypes: Sequence[DType] = MASK_DTYPES) -> Array:
        return _blank(self.shape if shape is None else shape, dtypes[0])

    def restride(self, array: Array) -> Array:
        return array

    def _resize(self, array: Array, shape: Shape) -> Array:
        return _blank(shape, array.dtype)


@dataclass(frozen=True)
class FirstLaunch:
    tiling: Tiling
    layout: Layout
    # The output elements that later launches fill.
    elements_left: int


def _blank_call(operator: Operator, soc: SoC, case: Case) -> dict[str, Any]:
    arguments, outputs = draw(operator, soc.family, case)
    return arguments | {name: _blank(*output) for name, output in outputs.items()}


def full_tiles(operator: Operator, soc: SoC, dtypes: Sequence[DType]) -> dict[DType, int]:
    """The elements in a tile of a long vector, where the tiling data has a field `tile`."""
    tiles = {}
    for dtype in dtypes:
        # An operator may refuse the shape. Its real faults show in the cases.
        with suppress(Exception):
            call = _blank_call(operator, soc, _BlankCase((_LONG_VECTOR,), dtype))
            _, tiling = next(plan(operator, Device(soc.name, cores=1), **call))
            tile = _split(tiling).tile
            if 0 < tile < _LONG_VECTOR:
                tiles[dtype] = tile
    return tiles


def plan_first_launch(
    operator: Operator, device: Device, shape: Shape, dtype: DType, given: Given | None = None
) -> FirstLaunch | None:
    """None if the call launches nothing."""
    call = _blank_call(operator, device.soc, _BlankCase(shape, dtype, given=given or Given()))
    for launch, tiling in plan(operator, device, **call):
        explain = extras(operator).explain
        if explain:
            layout = explain(tiling, platform_of(device), *describe(launch))
        else:
            layout = Layout(_known_shares(tiling), _buffers(operator, device, launch, tiling))
        return FirstLaunch(tiling, layout, call[operator.outputs[-1]].size - launch[-1].size)
    return None


def _buffers(
    operator: Operator, device: Device, arguments: Sequence[Any], tiling: Tiling
) -> dict[str, int]:
    """What the kernel lays out in UB. On empty arrays, it stops at its first access to one."""
    tensors = launch_tensors(operator, arguments)
    sizes = (each.nbytes for each in tensors if each is not None)
    if max(tiling.workspace_bytes, *sizes) > _MAX_PROBED_BYTES:
        return {}
    # Untouched memory lies behind each, since Ascend C can also go through a raw pointer.
    empty = [None if each is None else np.empty(each.size, each.dtype)[:0] for each in tensors]
    try:
        with device:
            launch_kernel(operator, empty, np.empty(tiling.workspace_bytes, np.uint8), tiling)
    except KernelError as error:
        if error.kind == "ub-overflow":
            raise
    buffers: Counter[str] = Counter()
    for each in device.launches[-1].layout:
        buffers[each.label] += each.buffers * each.size
    return buffers


def _split(tiling: Tiling) -> Any:
    """The elementwise helper's data, if the tiling data holds that. Else the tiling data."""
    inner = (each for each in vars(tiling.data).values() if isinstance(each, ElementwiseTilingData))
    return next(inner, tiling.data)


def _known_shares(tiling: Tiling) -> list[range]:
    split = _split(tiling)
    is_known = isinstance(split, ElementwiseTilingData)
    return elementwise_shares(Tiling(split, tiling.blocks)) if is_known else []
