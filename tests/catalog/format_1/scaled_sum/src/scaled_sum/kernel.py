"""The kernel. Each core takes its share a tile at a time: copy in, compute, copy out."""

from ascot import asc, kit

from .tiling import ScaledSumTilingData


@asc.jit
def scaled_sum(
    a: asc.GlobalAddress,
    b: asc.GlobalAddress,
    index: asc.GlobalAddress,
    total: asc.GlobalAddress,
    kept: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: ScaledSumTilingData,
) -> None:
    first = kit.core_start(tiling.split, asc.get_block_idx())
    end = kit.core_start(tiling.split, asc.get_block_idx() + 1)
    pipe = asc.TPipe()

    a_gm = asc.GlobalTensor()
    a_gm.set_global_buffer(a, tiling.split.total)
    a_queue = asc.TQue(asc.TPosition.VECIN, 1)
    pipe.init_buffer(a_queue, 2, tiling.split.tile * a.dtype.sizeof())

    b_gm = asc.GlobalTensor()
    b_gm.set_global_buffer(b, tiling.split.total)
    b_queue = asc.TQue(asc.TPosition.VECIN, 1)
    pipe.init_buffer(b_queue, 2, tiling.split.tile * b.dtype.sizeof())

    index_gm = asc.GlobalTensor()
    index_gm.set_global_buffer(index, tiling.split.total)
    index_queue = asc.TQue(asc.TPosition.VECIN, 1)
    pipe.init_buffer(index_queue, 2, tiling.split.tile * index.dtype.sizeof())

    total_gm = asc.GlobalTensor()
    total_gm.set_global_buffer(total, tiling.split.total)
    total_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(total_queue, 2, tiling.split.tile * total.dtype.sizeof())

    kept_gm = asc.GlobalTensor()
    kept_gm.set_global_buffer(kept, tiling.split.total)
    kept_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(kept_queue, 2, tiling.split.tile * kept.dtype.sizeof())

    for start in range(first, end, tiling.split.tile):
        count = min(tiling.split.tile, end - start)

        # Copy in.
        a_tile = a_queue.alloc_tensor(a.dtype)
        kit.copy_in(a_tile, a_gm[start:], count)
        a_queue.enque(a_tile)
        b_tile = b_queue.alloc_tensor(b.dtype)
        kit.copy_in(b_tile, b_gm[start:], count)
        b_queue.enque(b_tile)
        index_tile = index_queue.alloc_tensor(index.dtype)
        kit.copy_in(index_tile, index_gm[start:], count)
        index_queue.enque(index_tile)

        # Compute. This is a stand-in: total = a + b; kept = index.
        a_tile = a_queue.deque(a.dtype)
        b_tile = b_queue.deque(b.dtype)
        index_tile = index_queue.deque(index.dtype)
        total_tile = total_queue.alloc_tensor(total.dtype)
        asc.add(total_tile, a_tile, b_tile, count)
        total_queue.enque(total_tile)
        kept_tile = kept_queue.alloc_tensor(kept.dtype)
        asc.data_copy(kept_tile, index_tile, kit.round_up(count, kit.BLOCK_BYTES // kept.dtype.sizeof()))
        kept_queue.enque(kept_tile)
        a_queue.free_tensor(a_tile)
        b_queue.free_tensor(b_tile)
        index_queue.free_tensor(index_tile)

        # Copy out.
        total_tile = total_queue.deque(total.dtype)
        kit.copy_out(total_gm[start:], total_tile, count)
        total_queue.free_tensor(total_tile)
        kept_tile = kept_queue.deque(kept.dtype)
        kit.copy_out(kept_gm[start:], kept_tile, count)
        kept_queue.free_tensor(kept_tile)
