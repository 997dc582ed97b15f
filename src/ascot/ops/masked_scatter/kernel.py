"""MaskedScatter on Ascend: count the mask before this core's run, then place updates one by one."""

from ascot import asc
from ascot.base.integers import round_up
from ascot.kit.moves import copy_in, copy_out, order, vector_barrier
from ascot.ops.masked_scatter.tiling import (
    MAX_TASK,
    MaskedScatterTilingData,
    run_start,
    task_length,
)
from ascot.sim.soc import BLOCK_BYTES

FLOATS_PER_REPEAT = 64
BLOCKS_PER_REPEAT = 8


def count_true(pipe: asc.TPipe, mask_gm: asc.GlobalTensor, end: int) -> int:
    """The non-zero bytes before `end`. Runs start on whole repeats, so nothing needs padding."""
    bool_buffer = asc.TBuf(asc.TPosition.VECCALC)
    half_buffer = asc.TBuf(asc.TPosition.VECCALC)
    float_buffer = asc.TBuf(asc.TPosition.VECCALC)
    sum_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(bool_buffer, MAX_TASK)
    pipe.init_buffer(half_buffer, MAX_TASK * asc.float16.sizeof())
    pipe.init_buffer(float_buffer, MAX_TASK * asc.float32.sizeof())
    pipe.init_buffer(sum_buffer, MAX_TASK * asc.float32.sizeof())
    bools = bool_buffer.get(asc.uint8)
    halves = half_buffer.get(asc.float16)
    floats = float_buffer.get(asc.float32)
    sums = sum_buffer.get(asc.float32)

    total = 0
    for start in range(0, end, MAX_TASK):
        count = min(MAX_TASK, end - start)
        repeats = count // FLOATS_PER_REPEAT
        asc.data_copy(bools, mask_gm[start:], count)
        order(asc.HardEvent.MTE2_V)
        asc.cast(halves, bools, asc.RoundMode.CAST_NONE, count)
        order(asc.HardEvent.V_MTE2)
        vector_barrier()
        asc.cast(floats, halves, asc.RoundMode.CAST_NONE, count)
        vector_barrier()
        asc.abs(floats, floats, count)
        vector_barrier()
        asc.mins(floats, floats, 1, count)
        vector_barrier()
        asc.whole_reduce_sum(sums, floats, FLOATS_PER_REPEAT, repeats, 1, 1, BLOCKS_PER_REPEAT)
        vector_barrier()
        asc.whole_reduce_sum(sums, sums, repeats, 1, 1, 1, BLOCKS_PER_REPEAT)
        order(asc.HardEvent.V_S)
        total += asc.number(sums.get_value(0) + 0.5, asc.int64)
        order(asc.HardEvent.S_V)
    return total


def load_updates(
    updates: asc.LocalTensor, updates_gm: asc.GlobalTensor, first: int, count: int, size: int
) -> int:
    """Loads `count` updates from `first` on, and returns the back offset: where they start."""
    whole_blocks = round_up(count, BLOCK_BYTES // updates.dtype.sizeof())
    if whole_blocks > size:
        copy_in(updates, updates_gm[first:], count)
        return 0
    back_offset = max(first + whole_blocks - size, 0)
    asc.data_copy(updates, updates_gm[first - back_offset :], whole_blocks)
    return back_offset


def place_updates(
    y: asc.LocalTensor,
    mask: asc.LocalTensor,
    updates: asc.LocalTensor,
    count: int,
    back_offset: int,
    available: int,
) -> int:
    """The scalar loop. Returns how many updates it used."""
    used = 0
    for i in range(count):
        if mask.get_value(i) != 0:
            y.set_value(i, updates.get_value(back_offset + used))
            used += 1
            if used == available:
                break
    return used


@asc.jit
def masked_scatter(
    x: asc.GlobalAddress,
    mask: asc.GlobalAddress,
    updates: asc.GlobalAddress,
    out: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: MaskedScatterTilingData,
) -> None:
    """out = the next unused update where the mask is true and one is left, else x."""
    first = run_start(tiling.x_size, tiling.cores, asc.get_block_idx())
    end = run_start(tiling.x_size, tiling.cores, asc.get_block_idx() + 1)
    if first == end:
        return
    x_gm = asc.GlobalTensor()
    mask_gm = asc.GlobalTensor()
    updates_gm = asc.GlobalTensor()
    out_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x, tiling.x_size)
    mask_gm.set_global_buffer(mask, tiling.mask_size)
    updates_gm.set_global_buffer(updates, tiling.updates_size)
    out_gm.set_global_buffer(out, tiling.x_size)

    pipe = asc.TPipe()
    # x is loaded straight into the output buffer. Only a bound queue orders those two copies.
    y_queue = asc.TQueBind(asc.TPosition.VECIN, asc.TPosition.VECOUT, 1)
    mask_queue = asc.TQue(asc.TPosition.VECIN, 1)
    updates_queue = asc.TQue(asc.TPosition.VECIN, 1)
    pipe.init_buffer(y_queue, 1, MAX_TASK * x.dtype.sizeof())
    pipe.init_buffer(mask_queue, 1, MAX_TASK)
    pipe.init_buffer(updates_queue, 1, MAX_TASK * x.dtype.sizeof())

    next_update = count_true(pipe, mask_gm, first)
    length = task_length(tiling.x_size, tiling.cores)
    for start in range(first, end, length):
        count = min(length, end - start)
        y_tile = y_queue.alloc_tensor(x.dtype)
        copy_in(y_tile, x_gm[start:], count)
        y_queue.enque(y_tile)
        y_tile = y_queue.deque(x.dtype)

        available = min(tiling.updates_size - next_update, length)
        if available > 0:
            mask_tile = mask_queue.alloc_tensor(asc.uint8)
            updates_tile = updates_queue.alloc_tensor(x.dtype)
            copy_in(mask_tile, mask_gm[start:], count)
            back_offset = load_updates(
                updates_tile, updates_gm, next_update, available, tiling.updates_size
            )
            mask_queue.enque(mask_tile)
            updates_queue.enque(updates_tile)

            mask_tile = mask_queue.deque(asc.uint8)
            updates_tile = updates_queue.deque(x.dtype)
            order(asc.HardEvent.MTE2_S)
            next_update += place_updates(
                y_tile, mask_tile, updates_tile, count, back_offset, available
            )
            order(asc.HardEvent.S_MTE2)
            order(asc.HardEvent.S_MTE3)
            mask_queue.free_tensor(mask_tile)
            updates_queue.free_tensor(updates_tile)

        copy_out(out_gm[start:], y_tile, count)
        y_queue.free_tensor(y_tile)
