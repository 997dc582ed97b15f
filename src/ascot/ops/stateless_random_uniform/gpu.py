"""StatelessRandomUniformV2 in Triton. Each Philox counter is computed once, for four lanes."""

from functools import lru_cache

import torch
import triton.language as tl

from ascot.base.arrays import Shape
from ascot.base.dtypes import DType
from ascot.ops.stateless_random_uniform.definition import FORMATS, Region, locate
from ascot.runtime.cuda.kernels import INT64, UINT64, Launch, constant, integer, jit, pointer
from ascot.runtime.cuda.tiles import PLANS, TILE_BYTES, WARPS, Strides, Walk, advance, merge_axes
from ascot.runtime.cuda.tiles import locate as locate_lanes

_WORDS = 4


def stateless_random_uniform(
    shape: Shape,
    seed: int,
    offset: int,
    dtype: DType,
    out: torch.Tensor,
    *,
    region: Region | None = None,
) -> None:
    if not out.numel():
        return
    first, places = (0, None) if region is None else locate(shape, region)
    launch = _plan(out.shape, places, out.stride(), dtype, first % _WORDS == 0)
    launch(out.device, (out,), seed, offset & 0xFFFFFFFFFFFFFFFF, offset >> 64, first)


@lru_cache(PLANS)
def _plan(
    shape: Shape, places: Strides | None, out: Strides, dtype: DType, aligned: bool
) -> Launch:
    """`places` is the stream's step along each axis, if the output is only a region of it."""
    places = places or locate(shape, tuple(map(range, shape)))[1]
    walk = merge_axes(shape, places, out)
    if walk.strides[0][0] != 1:
        # Neighbours in the output are not neighbours in the stream, so each is a row.
        walk = Walk((1, *walk.sizes), tuple((1, *strides) for strides in walk.strides))
    columns, size = walk.sizes[0], dtype.itemsize
    aligned = aligned and all(step % _WORDS == 0 for step in walk.strides[0][1:])
    # A row's lanes start at its first counter's word 0, up to three before its first column.
    lanes = max(columns, _WORDS) if aligned else columns + _WORDS - 1
    walk, tile = Walk((lanes, *walk.sizes[1:]), walk.strides), TILE_BYTES // size
    fixed = [constant(FORMATS[dtype][0]), constant(aligned and lanes == columns), integer(columns)]
    varying = [pointer(size), UINT64, UINT64, UINT64, INT64]
    return Launch(
        _uniform, walk.count_tiles(tile), WARPS, varying, fixed + walk.describe(tile, size)
    )


@jit
def _uniform(
    out: tl.tensor,
    seed: tl.tensor,
    offset_low: tl.tensor,
    offset_high: tl.tensor,
    first: tl.tensor,
    MANTISSA_BITS: tl.constexpr,
    ALIGNED: tl.constexpr,
    columns: tl.tensor,
    sizes: tl.tuple,
    place_strides: tl.tuple,
    out_strides: tl.tuple,
    TILE: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    tile = tl.program_id(0).to(tl.int64)
    place, inside = locate_lanes(tile, sizes, TILE, WIDTH, VECTOR)

    row, first_column, lanes = place

    # The same tile again, with one lane for each vector: that is one counter, or two.
    vectors = tl.arange(0, TILE // VECTOR) * VECTOR
    if WIDTH == TILE:
        starts = (row, first_column, vectors)
    else:
        starts = (tile * (TILE // WIDTH) + vectors // WIDTH, first_column, vectors % WIDTH)
    step = (advance(first, starts, sizes, place_strides) >> 2).to(tl.uint64)
    words = _philox(seed, offset_low, offset_high, step)
    if VECTOR == 8:
        pairs = tl.join(words, _philox(seed, offset_low, offset_high, step + 1))
        words = tl.permute(pairs, (0, 3, 1, 2))
    words = tl.reshape(words, (TILE,))

    # Every value is exact in float32, and so is its narrowing.
    mantissa = words << (32 - MANTISSA_BITS) >> 9
    values = (mantissa | 0x3F800000).to(tl.float32, bitcast=True) - 1.0
    if MANTISSA_BITS == 10:
        bits = values.to(tl.float16).to(tl.int16, bitcast=True)
    elif MANTISSA_BITS == 7:
        bits = (values.to(tl.int32, bitcast=True) >> 16).to(tl.int16)
    else:
        bits = values.to(tl.int32, bitcast=True)

    if not ALIGNED:
        lanes -= (advance(first, (row, first_column, 0), sizes, place_strides) & 3).to(tl.int32)
        inside &= (lanes >= -first_column) & (lanes < columns - first_column)
    out = advance(out, (row, first_column, lanes), sizes, out_strides)
    if ALIGNED and len(sizes) == 1 and (tile + 1) * TILE <= sizes[0]:
        tl.store(out, bits)
    else:
        tl.store(out, bits, inside)


@jit
def _philox(
    seed: tl.tensor, offset_low: tl.tensor, offset_high: tl.tensor, step: tl.tensor
) -> tl.tensor:
    """The four words of each 128-bit counter `offset + step`, on two new axes."""
    low = offset_low + step
    high = offset_high + (low < offset_low).to(tl.uint64)
    c0, c1 = low.to(tl.uint32), (low >> 32).to(tl.uint32)
    c2, c3 = high.to(tl.uint32), (high >> 32).to(tl.uint32)
    k0, k1 = seed.to(tl.uint32), (seed >> 32).to(tl.uint32)
    for _ in tl.static_range(10):
        p0, p1 = c0.to(tl.uint64) * 0xD2511F53, c2.to(tl.uint64) * 0xCD9E8D57
        c0, c1 = (p1 >> 32).to(tl.uint32) ^ c1 ^ k0, p1.to(tl.uint32)
        c2, c3 = (p0 >> 32).to(tl.uint32) ^ c3 ^ k1, p0.to(tl.uint32)
        k0, k1 = k0 + 0x9E3779B9, k1 + 0xBB67AE85
    return tl.join(tl.join(c0, c2), tl.join(c1, c3))
