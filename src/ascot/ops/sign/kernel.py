"""Sign on Ascend: copy in, compute, copy out, double buffered."""

from ascot import asc
from ascot.ops.elementwise import ElementwiseTilingData, core_start
from ascot.ops.moves import copy_in, copy_out, vector_barrier
from ascot.sim.soc import REPEAT_BYTES, round_up

BITS_PER_WORD = 16


def sign_of_integers(y: asc.LocalTensor, x: asc.LocalTensor, count: int) -> None:
    """Clamps to [-1, 1], since integers have no greater-than."""
    asc.maxs(y, x, -1, count)
    vector_barrier()
    asc.mins(y, y, 1, count)


def sign_of_floats(
    y: asc.LocalTensor, x: asc.LocalTensor, ones: asc.LocalTensor, bits: asc.LocalTensor, count: int
) -> None:
    """Two compares and two selects. NaN is neither positive nor negative, so it gives 0."""
    compared = round_up(count, REPEAT_BYTES // x.dtype.sizeof())
    positive = bits
    negative = bits[bits.get_size() // 2 :]
    vector_barrier()
    asc.compare_scalar(positive, x, 0, asc.CMPMODE.GT, compared)
    asc.compare_scalar(negative, x, 0, asc.CMPMODE.LT, compared)
    vector_barrier()
    # Select takes its scalar where a bit is 0. GE would not do for this: it is false for NaN.
    not_negative = negative.reinterpret_cast(asc.uint16)
    asc.bitwise_not(not_negative, not_negative, compared // BITS_PER_WORD)
    asc.select(y, positive, ones, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, count)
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
    end = core_start(tiling, asc.get_block_idx() + 1)

    pipe = asc.TPipe()
    x_queue = asc.TQue(asc.TPosition.VECIN, 1)
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    wide_buffer = asc.TBuf(asc.TPosition.VECCALC)
    ones_buffer = asc.TBuf(asc.TPosition.VECCALC)
    bits_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(x_queue, 2, tiling.tile * x.dtype.sizeof())
    pipe.init_buffer(out_queue, 2, tiling.tile * x.dtype.sizeof())
    longest = min(tiling.tile, end - first)
    if x.dtype == asc.bfloat16:
        pipe.init_buffer(wide_buffer, tiling.tile * asc.float32.sizeof())
        pipe.init_buffer(ones_buffer, tiling.tile * asc.float32.sizeof())
        pipe.init_buffer(bits_buffer, tiling.tile)
        asc.duplicate(ones_buffer.get(asc.float32), 1, longest)
    elif x.dtype == asc.float16 or x.dtype == asc.float32:
        pipe.init_buffer(ones_buffer, tiling.tile * x.dtype.sizeof())
        pipe.init_buffer(bits_buffer, tiling.tile)
        asc.duplicate(ones_buffer.get(x.dtype), 1, longest)

    for start in range(first, end, tiling.tile):
        count = min(tiling.tile, end - start)
        x_tile = x_queue.alloc_tensor(x.dtype)
        copy_in(x_tile, x_gm[start:], count)
        x_queue.enque(x_tile)

        x_tile = x_queue.deque(x.dtype)
        out_tile = out_queue.alloc_tensor(x.dtype)
        if x.dtype == asc.bfloat16:
            wide = wide_buffer.get(asc.float32)
            vector_barrier()
            asc.cast(wide, x_tile, asc.RoundMode.CAST_NONE, count)
            sign_of_floats(
                wide, wide, ones_buffer.get(asc.float32), bits_buffer.get(asc.uint8), count
            )
            vector_barrier()
            asc.cast(out_tile, wide, asc.RoundMode.CAST_RINT, count)
        elif x.dtype == asc.float16 or x.dtype == asc.float32:
            sign_of_floats(
                out_tile, x_tile, ones_buffer.get(x.dtype), bits_buffer.get(asc.uint8), count
            )
        else:
            sign_of_integers(out_tile, x_tile, count)
        out_queue.enque(out_tile)
        x_queue.free_tensor(x_tile)

        out_tile = out_queue.deque(x.dtype)
        copy_out(out_gm[start:], out_tile, count)
        out_queue.free_tensor(out_tile)
