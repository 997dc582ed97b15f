"""The kernel. Three passes over each row: its maximum, its sum of powers, and the quotients.

A row that fits one tile stays in UB between them. A longer one is loaded again for each.
"""

import math

from ascot import asc, kit

from .tiling import SCRATCH_BYTES, RowSoftmaxTilingData


def load(
    values: asc.LocalTensor, queue: asc.TQue, source: asc.GlobalTensor, count: int, scale: float
) -> None:
    """values = scale * source, in float32."""
    tile = queue.alloc_tensor(source.dtype)
    kit.copy_in(tile, source, count)
    queue.enque(tile)
    tile = queue.deque(source.dtype)
    if source.dtype == asc.float32:
        asc.muls(values, tile, scale, count)
    else:
        asc.cast(values, tile, asc.RoundMode.CAST_NONE, count)
        asc.muls(values, values, scale, count)
    queue.free_tensor(tile)


def exponentiate(values: asc.LocalTensor, count: int, peak: float) -> None:
    """values = exp(values - peak), which cannot overflow."""
    asc.adds(values, values, -peak, count)
    asc.exp(values, values, count)


def store(
    target: asc.GlobalTensor, queue: asc.TQue, values: asc.LocalTensor, count: int, factor: float
) -> None:
    """target = factor * values."""
    tile = queue.alloc_tensor(target.dtype)
    if target.dtype == asc.float32:
        asc.muls(tile, values, factor, count)
    else:
        asc.muls(values, values, factor, count)
        asc.cast(tile, values, asc.RoundMode.CAST_RINT, count)
    queue.enque(tile)
    tile = queue.deque(target.dtype)
    kit.copy_out(target, tile, count)
    queue.free_tensor(tile)


@asc.jit
def row_softmax(
    x: asc.GlobalAddress,
    y: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: RowSoftmaxTilingData,
) -> None:
    x_gm = asc.GlobalTensor()
    y_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x, tiling.rows * tiling.columns)
    y_gm.set_global_buffer(y, tiling.rows * tiling.columns)

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    y_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    values_buffer = asc.TBuf(asc.TPosition.VECCALC)
    scratch_buffer = asc.TBuf(asc.TPosition.VECCALC)
    reduced_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, tiling.tile * x.dtype.sizeof())
    pipe.init_buffer(y_queue, 2, tiling.tile * y.dtype.sizeof())
    pipe.init_buffer(values_buffer, tiling.tile * asc.float32.sizeof())
    pipe.init_buffer(scratch_buffer, tiling.tile * SCRATCH_BYTES)
    pipe.init_buffer(reduced_buffer, kit.BLOCK_BYTES)
    values = values_buffer.get(asc.float32)
    scratch = scratch_buffer.get(asc.float32)
    reduced = reduced_buffer.get(asc.float32)

    reloads = tiling.columns > tiling.tile
    first_row = asc.get_block_idx() * tiling.rows_per_core
    for row in range(first_row, min(first_row + tiling.rows_per_core, tiling.rows)):
        first = row * tiling.columns
        end = first + tiling.columns

        peak = -math.inf
        for start in range(first, end, tiling.tile):
            count = min(tiling.tile, end - start)
            load(values, x_queue, x_gm[start:], count, tiling.scale)
            asc.reduce_max(reduced, values, scratch, count)
            peak = max(peak, reduced.get_value(0))

        total = asc.number(0, asc.float32)
        for start in range(first, end, tiling.tile):
            count = min(tiling.tile, end - start)
            if reloads:
                load(values, x_queue, x_gm[start:], count, tiling.scale)
            exponentiate(values, count, peak)
            asc.reduce_sum(reduced, values, scratch, count)
            total += reduced.get_value(0)

        for start in range(first, end, tiling.tile):
            count = min(tiling.tile, end - start)
            if reloads:
                load(values, x_queue, x_gm[start:], count, tiling.scale)
                exponentiate(values, count, peak)
            store(y_gm[start:], y_queue, values, count, 1 / total)
