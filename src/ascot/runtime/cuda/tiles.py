"""Cuts operands of any strides into tiles, one for each program of a kernel.

Axes are merged wherever every operand allows it. The innermost is then the columns, and the others
together the rows. A tile is part of one row, or several whole short rows, so tiles and their lanes
both come in row-major order. Contiguous operands are a single row, and need no division.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
import triton.language as tl

from ascot.base.arrays import Shape
from ascot.runtime.cuda.kernels import VECTOR_BYTES, Fixed, constant, group, integer, jit

Strides: TypeAlias = tuple[int, ...]

WARPS = 8
# Elementwise kernels give each thread two vectors.
TILE_BYTES = 2 * VECTOR_BYTES * 32 * WARPS
# In short rows of many axes each lane has its own divisions, so more lanes would spill registers.
_SHORT_ROW, _SHORT_ROW_TILE = 32, 2 * 32 * WARPS
# How many layouts each operator remembers its launches for.
PLANS = 1024


@dataclass(frozen=True)
class Walk:
    """The merged axes, innermost first, and each operand's strides along them, in elements."""

    sizes: Shape
    strides: tuple[Strides, ...]

    @property
    def rows(self) -> int:
        return math.prod(self.sizes[1:])

    def elementwise_tile(self, itemsize: int) -> int:
        if len(self.sizes) > 2 and self.sizes[0] <= _SHORT_ROW:
            return _SHORT_ROW_TILE
        return TILE_BYTES // itemsize

    def width(self, tile: int) -> int:
        """The columns that a tile spans."""
        return tile if len(self.sizes) == 1 else min(tile, next_power_of_two(self.sizes[0]))

    def count_tiles(self, tile: int) -> int:
        width = self.width(tile)
        return -(-self.sizes[0] // width) * -(-self.rows // (tile // width))

    def describe(self, tile: int, itemsize: int) -> list[Fixed]:
        """A kernel's last arguments: sizes, each operand's strides, TILE, WIDTH and VECTOR."""
        width = self.width(tile)
        vector = min(VECTOR_BYTES // itemsize, width)
        if len(self.sizes) == 1:
            sizes = group(integer(self.sizes[0]))
        else:
            # The outermost size is never divided by, so the count of rows takes its place.
            outer = map(integer, (*self.sizes[1:-1], self.rows))
            sizes = group(integer(self.sizes[0], vector), *outer)
        strides = [
            group(
                constant(step) if step < 2 else integer(step), *(integer(s, vector) for s in rest)
            )
            for step, *rest in self.strides
        ]
        return [sizes, *strides, constant(tile), constant(width), constant(vector)]


def next_power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()


def merge_axes(shape: Shape, *operands: Strides, any_order: bool = False) -> Walk:
    """In row-major order, or with `any_order` in the order of the last operand's memory."""
    axes = [axis for axis in reversed(range(len(shape))) if shape[axis] != 1]
    if any_order:
        axes.sort(key=operands[-1].__getitem__)
    sizes: list[int] = []
    steps: list[Strides] = []
    for axis in axes:
        step = tuple(strides[axis] for strides in operands)
        if sizes and step == tuple(inner * sizes[-1] for inner in steps[-1]):
            sizes[-1] *= shape[axis]
        else:
            sizes.append(shape[axis])
            steps.append(step)
    if not sizes:
        return Walk((1,), ((1,),) * len(operands))
    return Walk(tuple(sizes), tuple(zip(*steps, strict=True)))


def broadcast_strides(mask: torch.Tensor, shape: Sequence[int]) -> Strides:
    """The mask's strides over `shape`. The excess of a longer axis is simply never reached."""
    sizes = mask.shape
    if sizes == shape:
        return mask.stride()
    own = [0 if size == 1 else stride for size, stride in zip(sizes, mask.stride(), strict=True)]
    return (0,) * (len(shape) - len(own)) + tuple(own)


@jit
def locate(
    tile: tl.tensor, sizes: tl.tuple, TILE: tl.constexpr, WIDTH: tl.constexpr, VECTOR: tl.constexpr
) -> Any:
    """The tile's row (each lane's, if several), its first column, each lane's distance from that,
    and whether the lane lies inside the operands."""
    lanes = tl.arange(0, TILE)
    if len(sizes) == 1:
        row, first = tile * 0, tile * TILE
    elif WIDTH == TILE:
        across = (sizes[0] + (TILE - 1)) // TILE
        row = tile // across
        first = (tile - row * across) * TILE
    else:
        row, first = tile * (TILE // WIDTH) + lanes // WIDTH, tile * 0
        lanes %= WIDTH
    # Left alone, a byte mask would take 16 lanes a thread, and the values be shuffled to match.
    lanes = tl.max_contiguous(tl.multiple_of(lanes, VECTOR), VECTOR)
    inside = lanes < tl.minimum(sizes[0] - first, TILE).to(tl.int32)
    if WIDTH < TILE:
        inside &= row < sizes[len(sizes) - 1]
    return (row, first, lanes), inside


@jit
def advance(base: tl.tensor, place: tl.tuple, sizes: tl.tuple, strides: tl.tuple) -> tl.tensor:
    """Moves a pointer or an index to each lane of a `place` from `locate`."""
    row, first, lanes = place
    base += first * strides[0]
    for axis in tl.static_range(1, len(sizes) - 1):
        outer = row // sizes[axis]
        base += (row - outer * sizes[axis]) * strides[axis]
        row = outer
    if len(sizes) > 1:
        base += row * strides[len(sizes) - 1]
    # Last, so that lanes become constant offsets from one register.
    return base + lanes * strides[0]
