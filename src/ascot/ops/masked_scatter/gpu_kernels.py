"""The Triton kernels of MaskedScatter and of its gradient, a compaction.

`ends[t]` is the number of true mask elements in tiles 0 to t. `packed` is the contiguous side,
of `available` elements: the updates of a scatter, or the output of a compaction.
"""

from typing import Any

import triton.language as tl

from ascot.runtime.cuda.kernels import jit
from ascot.runtime.cuda.tiles import advance, locate


@jit
def count(
    mask: tl.tensor,
    counts: tl.tensor,
    tiles: tl.tensor,
    GROUP: tl.constexpr,
    sizes: tl.tuple,
    mask_strides: tl.tuple,
    SPAN: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    """Each program counts a span of GROUP tiles."""
    # Last first, so that the next pass finds the start of the mask still in the L2 cache.
    span = (tl.num_programs(0) - 1 - tl.program_id(0)).to(tl.int64)
    place, inside = locate(span, sizes, SPAN, WIDTH, VECTOR)
    mask = advance(mask, place, sizes, mask_strides)
    tile = span * GROUP + tl.arange(0, GROUP)
    if len(sizes) == 1 and (span + 1) * SPAN <= sizes[0]:
        totals = _count_tiles(tl.load(mask), GROUP)
    else:
        totals = _count_tiles(tl.load(mask, inside, 0), GROUP)
    tl.store(counts + tile, totals.to(tl.int64), tile < tiles)


@jit
def _count_tiles(truth: tl.tensor, GROUP: tl.constexpr) -> tl.tensor:
    return tl.sum(tl.reshape((truth != 0).to(tl.int32), (GROUP, truth.shape[0] // GROUP)), 1)


@jit
def scan(
    counts: tl.tensor, ends: tl.tensor, tiles: tl.tensor, share: tl.tensor, STEP: tl.constexpr
) -> None:
    """Each program scans its share. It adds up the earlier shares itself, so none waits."""
    done = tl.program_id(0) * share
    lanes, added = tl.arange(0, 8 * STEP), tiles * 0
    sums = tl.zeros(lanes.shape, tl.int64)
    while added < done:
        sums += tl.load(counts + added + lanes, lanes < done - added, 0)
        added += 8 * STEP
    total, stop = tl.sum(sums), tl.minimum(done + share, tiles)
    while done < stop:
        index = done + tl.arange(0, STEP)
        step = tl.load(counts + index, index < stop, 0).to(tl.int32)
        tl.store(ends + index, total + tl.cumsum(step, 0), index < stop)
        total += tl.sum(step)
        done += STEP


@jit
def _rank(mask: tl.tensor, inside: tl.tensor, left: tl.tensor) -> Any:
    """Each lane's place among the tile's true lanes, and whether it is one of the first `left`."""
    truth = tl.load(mask, inside, 0) != 0
    rank = tl.cumsum(truth.to(tl.int32), 0) - 1
    return rank, truth & (rank < tl.minimum(tl.maximum(left, 0), mask.shape[0]).to(tl.int32))


@jit
def scatter(
    mask: tl.tensor,
    ends: tl.tensor,
    packed: tl.tensor,
    x: tl.tensor,
    out: tl.tensor,
    available: tl.tensor,
    IN_PLACE: tl.constexpr,
    sizes: tl.tuple,
    mask_strides: tl.tuple,
    x_strides: tl.tuple,
    out_strides: tl.tuple,
    TILE: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    tile = tl.program_id(0).to(tl.int64)
    start = tl.load(ends + tile - 1, tile > 0, 0)
    if not IN_PLACE or tl.load(ends + tile) > start:
        place, inside = locate(tile, sizes, TILE, WIDTH, VECTOR)
        masks = advance(mask, place, sizes, mask_strides)
        xs = advance(x, place, sizes, x_strides)
        outs = advance(out, place, sizes, out_strides)
        if len(sizes) == 1 and (tile + 1) * TILE <= sizes[0]:
            _scatter_tile(masks, packed + start, xs, outs, available - start, True)
        else:
            _scatter_tile(masks, packed + start, xs, outs, available - start, inside)


@jit
def _scatter_tile(
    mask: tl.tensor,
    packed: tl.tensor,
    x: tl.tensor,
    out: tl.tensor,
    left: tl.tensor,
    inside: tl.tensor,
) -> None:
    values = tl.load(x, inside)
    rank, taken = _rank(mask, inside, left)
    tl.store(out, tl.where(taken, tl.load(packed + rank, taken), values), inside)


@jit
def compact(
    mask: tl.tensor,
    ends: tl.tensor,
    packed: tl.tensor,
    x: tl.tensor,
    available: tl.tensor,
    sizes: tl.tuple,
    mask_strides: tl.tuple,
    x_strides: tl.tuple,
    TILE: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    tile = tl.program_id(0).to(tl.int64)
    start = tl.load(ends + tile - 1, tile > 0, 0)
    if tl.load(ends + tile) > start:
        place, inside = locate(tile, sizes, TILE, WIDTH, VECTOR)
        masks = advance(mask, place, sizes, mask_strides)
        xs = advance(x, place, sizes, x_strides)
        if len(sizes) == 1 and (tile + 1) * TILE <= sizes[0]:
            _compact_tile(masks, packed + start, xs, available - start, True)
        else:
            _compact_tile(masks, packed + start, xs, available - start, inside)


@jit
def _compact_tile(
    mask: tl.tensor, packed: tl.tensor, x: tl.tensor, left: tl.tensor, inside: tl.tensor
) -> None:
    values = tl.load(x, inside)
    rank, taken = _rank(mask, inside, left)
    tl.store(packed + rank, values, taken)


@jit
def _rows_before(
    mask: tl.tensor, ends: tl.tensor, row: tl.tensor, stride: tl.tensor, COUNTED: tl.constexpr
) -> tl.tensor:
    """The true rows before this one: those of earlier tiles, and of its own, counted afresh."""
    tile = row // COUNTED
    lanes = tl.arange(0, COUNTED)
    earlier = lanes < (row - tile * COUNTED).to(tl.int32)
    truth = tl.load(mask + (tile * COUNTED + lanes) * stride, earlier, 0) != 0
    return tl.load(ends + tile - 1, tile > 0, 0) + tl.sum(truth.to(tl.int32))


@jit
def scatter_rows(
    mask: tl.tensor,
    ends: tl.tensor,
    packed: tl.tensor,
    x: tl.tensor,
    out: tl.tensor,
    available: tl.tensor,
    IN_PLACE: tl.constexpr,
    COUNTED: tl.constexpr,
    sizes: tl.tuple,
    mask_strides: tl.tuple,
    x_strides: tl.tuple,
    out_strides: tl.tuple,
    TILE: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    """For a mask of one value a row. In place, an unselected row is not touched."""
    place, inside = locate(tl.program_id(0).to(tl.int64), sizes, TILE, WIDTH, VECTOR)
    row, first, lanes = place
    x = advance(x, place, sizes, x_strides)
    out = advance(out, place, sizes, out_strides)
    if tl.load(mask + row * mask_strides[1]) != 0:
        start = _rows_before(mask, ends, row, mask_strides[1], COUNTED) * sizes[0]
        if start + sizes[0] <= available:
            tl.store(out, tl.load(packed + start + first + lanes, inside), inside)
        else:
            taken = inside & (lanes < available - start - first)
            updates = tl.load(packed + start + first + lanes, taken)
            tl.store(out, tl.where(taken, updates, tl.load(x, inside)), inside)
    elif not IN_PLACE:
        tl.store(out, tl.load(x, inside), inside)


@jit
def compact_rows(
    mask: tl.tensor,
    ends: tl.tensor,
    packed: tl.tensor,
    x: tl.tensor,
    available: tl.tensor,
    COUNTED: tl.constexpr,
    sizes: tl.tuple,
    mask_strides: tl.tuple,
    x_strides: tl.tuple,
    TILE: tl.constexpr,
    WIDTH: tl.constexpr,
    VECTOR: tl.constexpr,
) -> None:
    place, inside = locate(tl.program_id(0).to(tl.int64), sizes, TILE, WIDTH, VECTOR)
    row, first, lanes = place
    if tl.load(mask + row * mask_strides[1]) != 0:
        values = tl.load(advance(x, place, sizes, x_strides), inside)
        start = _rows_before(mask, ends, row, mask_strides[1], COUNTED) * sizes[0]
        if start + sizes[0] <= available:
            tl.store(packed + start + first + lanes, values, inside)
        else:
            tl.store(
                packed + start + first + lanes, values, inside & (lanes < available - start - first)
            )


@jit
def zero_rest(
    packed: tl.tensor,
    ends: tl.tensor,
    tiles: tl.tensor,
    repeat: tl.tensor,
    available: tl.tensor,
    TILE: tl.constexpr,
) -> None:
    """Zeroes what a compaction left unwritten."""
    written = tl.load(ends + tiles - 1) * repeat
    first = tl.program_id(0).to(tl.int64) * TILE
    index = first + tl.arange(0, TILE)
    if (first >= written) & (first + TILE <= available):
        tl.store(packed + index, 0)
    elif first + TILE > written:
        tl.store(packed + index, 0, (index >= written) & (index < available))
