"""MaskedScatter's fast kernel: cores count their own shares, then gather each tile."""

from ascot import asc
from ascot.base.integers import round_up
from ascot.kit.moves import copy_in, copy_out, vector_barrier
from ascot.ops.masked_scatter.fast_count import count_before, count_tile, start_mask_load
from ascot.ops.masked_scatter.fast_offsets import (
    drop_flags,
    make_flags,
    make_offsets,
    prepare_scan,
    sum_flags,
    sums_at,
)
from ascot.ops.masked_scatter.fast_tiling import (
    BITS_PER_BYTE,
    FLAGS_AT,
    SHORT_SHIFTS,
    MaskedScatterFastTilingData,
    lane_bytes,
    pattern_words,
    scan_words,
)
from ascot.sim.soc import BLOCK_BYTES


def gather_lanes(
    y: asc.LocalTensor,
    both: asc.LocalTensor,
    offsets: asc.LocalTensor,
    wide_buffer: asc.TBuf,
    count: int,
) -> None:
    if y.dtype.sizeof() == 1:  # Gather has no such form, but float16 holds every byte exactly
        wide = wide_buffer.get(asc.float16)
        gathered = wide[both.get_size() :]
        octets = both.reinterpret_cast(asc.uint8)
        asc.cast(wide, octets, asc.RoundMode.CAST_NONE, y.get_size() + count)
        vector_barrier()
        asc.gather(gathered, wide, offsets, 0, count)
        vector_barrier()
        asc.cast(y.reinterpret_cast(asc.uint8), gathered, asc.RoundMode.CAST_NONE, count)
    else:
        lane = asc.uint16 if y.dtype.sizeof() == 2 else asc.uint32
        asc.gather(y.reinterpret_cast(lane), both.reinterpret_cast(lane), offsets, 0, count)


@asc.jit
def masked_scatter_fast(
    x: asc.GlobalAddress,
    mask: asc.GlobalAddress,
    updates: asc.GlobalAddress,
    out: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: MaskedScatterFastTilingData,
) -> None:
    """out = the next unused update where the mask is true and one is left, else x."""
    x_gm = asc.GlobalTensor()
    mask_gm = asc.GlobalTensor()
    updates_gm = asc.GlobalTensor()
    out_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x, tiling.x_size)
    mask_gm.set_global_buffer(mask, tiling.x_size)
    updates_gm.set_global_buffer(updates, tiling.updates_size)
    out_gm.set_global_buffer(out, tiling.x_size)
    pipe = asc.TPipe()
    next_update = min(count_before(pipe, mask_gm, workspace, tiling), tiling.updates_size)

    tile = tiling.tile
    lanes = tiling.lanes
    lanes_per_element = lanes // tile
    mask_queue = asc.TQue(asc.TPosition.VECIN, 2)
    both_queue = asc.TQue(asc.TPosition.VECIN, 2)
    offsets_queue = asc.TQue(asc.TPosition.VECCALC, 2)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    scan_buffer = asc.TBuf(asc.TPosition.VECCALC)
    bit_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pattern_buffer = asc.TBuf(asc.TPosition.VECCALC)
    own_buffer = asc.TBuf(asc.TPosition.VECCALC)
    wide_buffer = asc.TBuf(asc.TPosition.VECCALC)
    # In this order the two places of the sums lie either side of 64 KB, and so share no bank.
    pipe.init_buffer(offsets_queue, 2, lanes * asc.uint32.sizeof())
    pipe.init_buffer(own_buffer, lanes * asc.int16.sizeof())
    pipe.init_buffer(scan_buffer, scan_words(lanes) * asc.int16.sizeof())
    pipe.init_buffer(mask_queue, 2, tile)
    pipe.init_buffer(both_queue, 2, 2 * tile * x.dtype.sizeof())
    pipe.init_buffer(out_queue, 2, tile * x.dtype.sizeof())
    pipe.init_buffer(bit_buffer, lanes // BITS_PER_BYTE)
    pipe.init_buffer(pattern_buffer, SHORT_SHIFTS * pattern_words(lanes) * asc.uint16.sizeof())
    if x.dtype.sizeof() == 1:
        pipe.init_buffer(wide_buffer, 3 * lanes * asc.float16.sizeof())
    scan = scan_buffer.get(asc.int16)
    flags = scan[FLAGS_AT:]
    # Counting borrows the places of the sums.
    halves = scan[sums_at(0, lanes) :].reinterpret_cast(asc.float16)
    kept = scan[sums_at(1, lanes) :].reinterpret_cast(asc.float16)
    patterns = pattern_buffer.get(asc.uint16)
    own = own_buffer.get(asc.int16)
    prepare_scan(scan, patterns, own)

    # Three tiles are under way: one's mask loads, one's offsets are made, and one is gathered.
    first = asc.get_block_idx() * tiling.per_core
    end = min(first + tiling.per_core, tiling.x_size)
    start_mask_load(mask_queue, mask_gm, first, min(tile, end - first))
    was_mixed = False
    for start in range(first, end + tile, tile):
        start_mask_load(mask_queue, mask_gm, start + tile, min(tile, end - start - tile))
        mixed = False
        if start < end:
            count = min(tile, end - start)
            selected = count_tile(mask_queue, halves, bit_buffer.get(asc.uint8), kept, count)
            placed = min(selected, tiling.updates_size - next_update)
            # Under a mask of whole rows, most tiles are a plain copy of x or of updates.
            mixed = placed > 0 and placed < count
            both = both_queue.alloc_tensor(x.dtype)
            if placed == count:
                copy_in(both, updates_gm[next_update:], count)
            else:
                copy_in(both, x_gm[start:], count)
            if mixed:
                copy_in(both[tile:], updates_gm[next_update:], placed)
                used = count * lanes_per_element
                make_flags(flags, halves, count, lanes_per_element)
                step = sum_flags(scan, patterns, used, lanes)
                sums = scan[sums_at(step, lanes) :]
                if placed < selected:
                    spare = scan[sums_at(step + 1, lanes) :]
                    drop_flags(flags, sums, spare, placed * lanes_per_element, used)
                made = offsets_queue.alloc_tensor(asc.uint32)
                make_offsets(made, flags, sums, own, lane_bytes(x.dtype.sizeof()), used)
                offsets_queue.enque(made)
            both_queue.enque(both)
            next_update += placed

        if start > first:
            count = min(tile, end - start + tile)
            source = both_queue.deque(x.dtype)
            y = out_queue.alloc_tensor(x.dtype)
            vector_barrier()
            if was_mixed:
                offsets = offsets_queue.deque(asc.uint32)
                gather_lanes(y, source, offsets, wide_buffer, count * lanes_per_element)
                offsets_queue.free_tensor(offsets)
            else:
                asc.data_copy(y, source, round_up(count, BLOCK_BYTES))
            both_queue.free_tensor(source)
            out_queue.enque(y)

            y = out_queue.deque(x.dtype)
            copy_out(out_gm[start - tile :], y, count)
            out_queue.free_tensor(y)
        was_mixed = mixed
