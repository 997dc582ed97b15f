"""Where each core starts in the updates: cores count their own shares, and tell each other."""

from ascot import asc
from ascot.base.integers import round_up
from ascot.kit.moves import copy_in, copy_out, order, vector_barrier
from ascot.ops.masked_scatter.fast_tiling import (
    BITS_PER_BYTE,
    TILES_PER_COUNT,
    MaskedScatterFastTilingData,
)
from ascot.sim.soc import BLOCK_BYTES

HALVES_PER_REPEAT = 128
INT64_PER_BLOCK = 4


def start_mask_load(queue: asc.TQue, mask_gm: asc.GlobalTensor, start: int, count: int) -> None:
    """Reading a count stalls the scalar unit, so the next tile's load is started before that."""
    if count > 0:
        tile = queue.alloc_tensor(asc.uint8)
        copy_in(tile, mask_gm[start:], count)
        queue.enque(tile)


def count_tile(
    queue: asc.TQue,
    halves: asc.LocalTensor,
    bits: asc.LocalTensor,
    kept: asc.LocalTensor,
    count: int,
) -> int:
    """Casts the queue's next tile into `halves`, and has GatherMask count those that are not 0."""
    tile = queue.deque(asc.uint8)
    vector_barrier()
    asc.cast(halves, tile, asc.RoundMode.CAST_NONE, count)
    queue.free_tensor(tile)
    vector_barrier()
    asc.compare_scalar(bits, halves, 0, asc.CMPMODE.GT, round_up(count, HALVES_PER_REPEAT))
    vector_barrier()
    pattern = bits.reinterpret_cast(asc.uint16)
    total = asc.gather_mask(kept, halves, pattern, True, count, asc.GatherMaskParams(1, 1, 8, 8))
    vector_barrier()
    return total


def count_share(pipe: asc.TPipe, mask_gm: asc.GlobalTensor, first: int, end: int, tile: int) -> int:
    queue = asc.TQue(asc.TPosition.VECIN, 2)
    half_buffer = asc.TBuf(asc.TPosition.VECCALC)
    bit_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(queue, 2, tile)
    pipe.init_buffer(half_buffer, tile * asc.float16.sizeof())
    pipe.init_buffer(bit_buffer, tile // BITS_PER_BYTE)
    halves = half_buffer.get(asc.float16)

    total = 0
    start_mask_load(queue, mask_gm, first, min(tile, end - first))
    for start in range(first, end, tile):
        start_mask_load(queue, mask_gm, start + tile, min(tile, end - start - tile))
        count = min(tile, end - start)
        total += count_tile(queue, halves, bit_buffer.get(asc.uint8), halves, count)
    queue.free_all_event()
    return total


def count_before(
    pipe: asc.TPipe,
    mask_gm: asc.GlobalTensor,
    workspace: asc.GlobalAddress,
    tiling: MaskedScatterFastTilingData,
) -> int:
    """The true elements in the shares of earlier cores. Leaves `pipe` with no buffers."""
    core = asc.get_block_idx()
    last_core = asc.get_block_num() - 1
    if last_core == 0:
        return 0
    counts_gm = asc.GlobalTensor()
    counts_gm.set_global_buffer(workspace, last_core * BLOCK_BYTES)
    counts_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(counts_buffer, last_core * BLOCK_BYTES)
    count_bytes = counts_buffer.get(asc.uint8)
    counts = counts_buffer.get(asc.int64)
    if core < last_core:
        first = core * tiling.per_core
        tile = TILES_PER_COUNT * tiling.lanes
        counts.set_value(0, count_share(pipe, mask_gm, first, first + tiling.per_core, tile))
        order(asc.HardEvent.S_MTE3)
        copy_out(counts_gm[core * BLOCK_BYTES :], count_bytes, asc.int64.sizeof())
    asc.sync_all()

    total = 0
    if core > 0:
        copy_in(count_bytes, counts_gm, core * BLOCK_BYTES)
        order(asc.HardEvent.MTE2_S)
        for earlier in range(core):
            total += counts.get_value(earlier * INT64_PER_BLOCK)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    pipe.reset()
    return total
