"""SelectWithBytesMask in Triton."""

import sys
from functools import lru_cache
from typing import Any

import torch
import triton.language as tl

from ascot.base.arrays import Shape, view_tensor
from ascot.ops.select_with_bytes_mask.definition import NAME
from ascot.runtime.cuda.kernels import UINT64, Launch, constant, jit, pointer
from ascot.runtime.cuda.tiles import (
    PLANS,
    WARPS,
    Strides,
    advance,
    broadcast_strides,
    locate,
    merge_axes,
)


def select_with_bytes_mask(src0: Any, src1: Any, mask: torch.Tensor, out: torch.Tensor) -> None:
    """The scalar is a 0-d array or tensor of out's dtype. One on the device is read there."""
    if not out.numel():
        return
    where_true = src1.ndim == 0
    x, scalar = (src0, src1) if where_true else (src1, src0)
    shape, device = out.shape, out.device
    if isinstance(scalar, torch.Tensor) and scalar.device != device:
        scalar = view_tensor(scalar.detach(), NAME, "the scalar")
    on_device = isinstance(scalar, torch.Tensor)
    strides = (x.stride(), broadcast_strides(mask, shape), out.stride())
    launch = _plan(shape, strides, out.itemsize, mask.itemsize, where_true, on_device)
    if on_device:
        launch(device, (x, mask, out, scalar), 0)
    else:
        launch(device, (x, mask, out, None), int.from_bytes(scalar.tobytes(), sys.byteorder))


@lru_cache(PLANS)
def _plan(
    shape: Shape,
    strides: tuple[Strides, ...],
    size: int,
    mask_size: int,
    where_true: bool,
    on_device: bool,
) -> Launch:
    walk = merge_axes(shape, *strides, any_order=True)
    tile = walk.elementwise_tile(max(size, mask_size))
    varying = [pointer(size), pointer(mask_size), pointer(size), pointer(size), UINT64]
    fixed = [constant(where_true), constant(on_device), *walk.describe(tile, size)]
    return Launch(_select, walk.count_tiles(tile), WARPS, varying, fixed)


@jit
def _select(
    x: tl.tensor,
    mask: tl.tensor,
    out: tl.tensor,
    scalar_address: tl.tensor,
    scalar_bits: tl.tensor,
    WHERE_TRUE: tl.constexpr,
    ON_DEVICE: tl.constexpr,
    sizes: tl.tuple,
    x_strides: tl.tuple,
    mask_strides: tl.tuple,
    out_strides: tl.tuple,
    TILE: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    scalar = tl.load(scalar_address) if ON_DEVICE else scalar_bits.to(x.dtype.element_ty)
    tile = tl.program_id(0).to(tl.int64)
    place, inside = locate(tile, sizes, TILE, WIDTH, VECTOR)
    x = advance(x, place, sizes, x_strides)
    mask = advance(mask, place, sizes, mask_strides)
    out = advance(out, place, sizes, out_strides)
    if len(sizes) == 1 and (tile + 1) * TILE <= sizes[0]:
        _select_tile(x, mask, out, scalar, True, WHERE_TRUE)
    else:
        _select_tile(x, mask, out, scalar, inside, WHERE_TRUE)


@jit
def _select_tile(
    x: tl.tensor,
    mask: tl.tensor,
    out: tl.tensor,
    scalar: tl.tensor,
    inside: tl.tensor,
    WHERE_TRUE: tl.constexpr,
) -> None:
    values, truth = tl.load(x, inside), tl.load(mask, inside)
    tl.store(out, tl.where(truth != 0 if WHERE_TRUE else truth == 0, scalar, values), inside)
