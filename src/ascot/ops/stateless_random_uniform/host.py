"""Splits a draw, or a region of one, into launches that each fill a run of the stream."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import native
from ascot.base.scalars import as_integer, as_unsigned
from ascot.kit.tiling import Platform
from ascot.ops.stateless_random_uniform import tiling
from ascot.ops.stateless_random_uniform.definition import NAME, Region, locate, read_dtype_code

# Drawing this many values that nobody wants costs about as much as one more launch.
_LAUNCH_COST = 8192


def _as_int64(bits: int) -> int:
    """The lowest 64 bits, as CANN's integer attributes hold them."""
    return (bits + 2**63) % 2**64 - 2**63


def _draw(
    seed: int, offset: int, first: int, steps: tuple[int, ...], out: Array
) -> Iterator[tuple[Any, ...]]:
    """Fills `out`, whose element at index i is the stream's value `first + i . steps`."""
    counter, unwanted = offset + first // 4, first % 4
    span = unwanted + 1 + sum((size - 1) * s for size, s in zip(out.shape, steps, strict=True))
    attributes = (_as_int64(seed), _as_int64(counter), _as_int64(counter >> 64))
    if span > min(2 * out.size + _LAUNCH_COST, tiling.MAX_LAUNCH):
        axis = next(axis for axis, size in enumerate(out.shape) if size > 1)
        half = out.shape[axis] // 2
        front, back = np.split(out, [half], axis)
        yield from _draw(seed, offset, first, steps, front)
        yield from _draw(seed, offset, first + half * steps[axis], steps, back)
    elif span == out.size:
        yield (*attributes, out)
    else:
        run = np.empty(span, native(out.dtype))
        yield (*attributes, run)
        # An axis of one element may have a step too large for a stride.
        strides = [min(step, span) * run.itemsize for step in steps]
        out[...] = as_strided(run[unwanted:], out.shape, strides)


def launches(
    platform: Platform,
    shape: Shape,
    seed: int,
    offset: int,
    dtype: Any,
    out: Array,
    *,
    region: Region | None = None,
) -> Iterator[tuple[Any, ...]]:
    # aclnn's attributes come here unchecked.
    seed, offset = as_unsigned(seed, 64, NAME, "seed"), as_unsigned(offset, 128, NAME, "offset")
    for size in np.array(shape, object).flat:
        as_integer(size, NAME, "each size in shape")
    if (kind := read_dtype_code(dtype)) != native(out.dtype):
        raise TypeError(f"{NAME}: dtype means {kind}, but out is {out.dtype}")
    if region is None:
        shape, region = out.shape, tuple(map(range, out.shape))
    if out.size:
        yield from _draw(seed, offset, *locate(shape, region), out)
