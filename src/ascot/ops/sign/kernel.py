"""Sign on Ascend: copy in, compute, copy out, double buffered."""

from ascot import asc
from ascot.base.integers import round_up
from ascot.kit.elementwise import ElementwiseTilingData, core_start
from ascot.kit.moves import copy_in, copy_out, vector_barrier
from ascot.sim.soc import REPEAT_BYTES

BITS_PER_WORD = 16


def sign_of_integers(y: asc.LocalTensor, x: asc.LocalTensor, count: int) -> None:
    """Clamps to [-1, 1], since integers have no greater-than."""
    asc.maxs(y, x, -1, count)
    vector_barrier()
    asc.mins(y, y, 1, count)


def sign_of_floats(
    y: asc.LocalTensor,
    x: asc.LocalTensor,
    zeros: asc.LocalTensor,
    x_tile: asc.LocalTensor,
    out_tile: asc.LocalTensor,
    count: int,
) -> None:
    """Two compares and two selects. NaN is neither positive nor negative, so it gives 0.

    The compares' bits need no scratch: they pass through the two tiles, which may be x and y.
    """
    compared = round_up(count, REPEAT_BYTES // x.dtype.sizeof())
    positive = out_tile.reinterpret_cast(asc.uint8)
    negative = x_tile.reinterpret_cast(asc.uint8)
    not_negative = x_tile.reinterpret_cast(asc.uint16)
    not_positive = not_negative[not_negative.get_size() // 2 :]
    vector_barrier()
    asc.compare_scalar(positive, x, 0, asc.CMPMODE.GT, compared)
    vector_barrier()
    asc.compare_scalar(negative, x, 0, asc.CMPMODE.LT, compared)
    vector_barrier()
    # Select takes its scalar where a bit is 0. LE and GE would not do: they are false for NaN.
    words = compared // BITS_PER_WORD
    asc.bitwise_not(not_positive, positive.reinterpret_cast(asc.uint16), words)
    asc.bitwise_not(not_negative, not_negative, words)
    vector_barrier()
    asc.select(y, not_positive, zeros, 1, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, count)
    vector_barrier()
    asc.select(y, not_negative, y, -1, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, count)


@asc.jit
def sign(
    x: asc.GlobalAddress,
    out: asc.GlobalAddress,
    workspace: asc.GlobalAddress,
    tiling: ElementwiseTilingData,
) -> None:
    """out = 1 where x > 0, -1 where x < 0, else 0."""
    x_gm = asc.GlobalTensor()
    out_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x, tiling.total)
    out_gm.set_global_buffer(out, tiling.total)
    first = core_start(tiling, asc.get_block_idx())
    is_big = asc.get_block_idx() < tiling.big_cores
    tiles = tiling.big_tiles if is_big else tiling.small_tiles
    last_tile = tiling.big_last_tile if is_big else tiling.small_last_tile

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    wide_buffer = asc.TBuf(asc.TPosition.VECCALC)
    zeros_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, tiling.tile * x.dtype.sizeof())
    pipe.init_buffer(out_queue, 2, tiling.tile * x.dtype.sizeof())
    longest = tiling.tile if tiles > 1 else last_tile
    if x.dtype == asc.bfloat16:
        pipe.init_buffer(wide_buffer, tiling.tile * asc.float32.sizeof())
        pipe.init_buffer(zeros_buffer, tiling.tile * asc.float32.sizeof())
        asc.duplicate(zeros_buffer.get(asc.float32), 0, longest)
    elif x.dtype == asc.float16 or x.dtype == asc.float32:
        pipe.init_buffer(zeros_buffer, tiling.tile * x.dtype.sizeof())
        asc.duplicate(zeros_buffer.get(x.dtype), 0, longest)

    for index in range(tiles):
        start = first + index * tiling.tile
        # Tiles are whole blocks, but the tensor may end inside its last one.
        count = min(last_tile if index == tiles - 1 else tiling.tile, tiling.total - start)
        x_tile = x_queue.alloc_tensor(x.dtype)
        copy_in(x_tile, x_gm[start:], count)
        x_queue.enque(x_tile)

        x_tile = x_queue.deque(x.dtype)
        out_tile = out_queue.alloc_tensor(x.dtype)
        if x.dtype == asc.bfloat16:
            wide = wide_buffer.get(asc.float32)
            vector_barrier()
            asc.cast(wide, x_tile, asc.RoundMode.CAST_NONE, count)
            sign_of_floats(wide, wide, zeros_buffer.get(asc.float32), x_tile, out_tile, count)
            vector_barrier()
            asc.cast(out_tile, wide, asc.RoundMode.CAST_RINT, count)
        elif x.dtype == asc.float16 or x.dtype == asc.float32:
            sign_of_floats(out_tile, x_tile, zeros_buffer.get(x.dtype), x_tile, out_tile, count)
        else:
            sign_of_integers(out_tile, x_tile, count)
        out_queue.enque(out_tile)
        x_queue.free_tensor(x_tile)

        out_tile = out_queue.deque(x.dtype)
        copy_out(out_gm[start:], out_tile, count)
        out_queue.free_tensor(out_tile)
