from ascot import _native
from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import DType
from ascot.ops.stateless_random_uniform.definition import Region, locate
from ascot.runtime.staging import through_scratch


def stateless_random_uniform(
    shape: Shape, seed: int, offset: int, dtype: DType, out: Array, *, region: Region | None = None
) -> None:
    first, strides = (0, None) if region is None else locate(shape, region)
    low, high = offset & 0xFFFFFFFFFFFFFFFF, offset >> 64
    if not _native.uniform(seed, low, high, first, strides, out):
        through_scratch(
            lambda scratch: _native.uniform(seed, low, high, first, strides, scratch), None, out
        )
