"""Sign in Triton, on the bits, so that no float mode can flush a subnormal."""

from functools import lru_cache

import numpy as np
import torch
import triton.language as tl

from ascot.base.arrays import Shape
from ascot.base.dtypes import FLOATS
from ascot.base.torch_dtypes import FROM_TORCH
from ascot.runtime.cuda.kernels import Launch, constant, jit, pointer
from ascot.runtime.cuda.tiles import PLANS, WARPS, Strides, advance, locate, merge_axes


def sign(x: torch.Tensor, out: torch.Tensor) -> None:
    if out.numel():
        _plan(x.shape, x.stride(), out.stride(), x.dtype)(out.device, (x, out))


@lru_cache(PLANS)
def _plan(shape: Shape, x: Strides, out: Strides, torch_dtype: torch.dtype) -> Launch:
    dtype = FROM_TORCH[torch_dtype]
    size = dtype.itemsize
    if dtype in FLOATS:
        bits = np.array([1, -1, np.inf], dtype).view(f"i{size}").tolist()
    else:
        bits = [1, -1 if dtype.kind == "i" else 1, 0]
    walk = merge_axes(shape, x, out, any_order=True)
    tile = walk.elementwise_tile(size)
    fixed = [*map(constant, bits), *walk.describe(tile, size)]
    return Launch(_sign, walk.count_tiles(tile), WARPS, [pointer(size)] * 2, fixed)


@jit
def _sign(
    x: tl.tensor,
    out: tl.tensor,
    ONE: tl.constexpr,
    IF_TOP_BIT: tl.constexpr,
    INFINITY: tl.constexpr,
    sizes: tl.tuple,
    x_strides: tl.tuple,
    out_strides: tl.tuple,
    TILE: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    tile = tl.program_id(0).to(tl.int64)
    place, inside = locate(tile, sizes, TILE, WIDTH, VECTOR)
    x = advance(x, place, sizes, x_strides)
    out = advance(out, place, sizes, out_strides)
    # Whole tiles move in vectors whatever the total size is.
    if len(sizes) == 1 and (tile + 1) * TILE <= sizes[0]:
        _sign_tile(x, out, True, ONE, IF_TOP_BIT, INFINITY)
    else:
        _sign_tile(x, out, inside, ONE, IF_TOP_BIT, INFINITY)


@jit
def _sign_tile(
    x: tl.tensor,
    out: tl.tensor,
    inside: tl.tensor,
    ONE: tl.constexpr,
    IF_TOP_BIT: tl.constexpr,
    INFINITY: tl.constexpr,
) -> None:
    bits = tl.load(x, inside)
    if INFINITY:
        magnitude = bits & (INFINITY | INFINITY - 1)
        has_sign = (magnitude != 0) & (magnitude <= INFINITY)
    else:
        has_sign = bits != 0
    unit = tl.where(bits < 0, tl.full((), IF_TOP_BIT, bits.dtype), tl.full((), ONE, bits.dtype))
    tl.store(out, tl.where(has_sign, unit, 0), inside)
