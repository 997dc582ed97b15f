"""The kernels that benchmarks/ascend_kernels.py compares ascot's with.

They are double buffered, share the work evenly, and are given the tile size that suits them best.
"""

from ascot import asc
from ascot.base.integers import round_up
from ascot.kit.moves import copy_in, copy_out
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

VECIN, VECOUT, VECCALC = asc.TPosition.VECIN, asc.TPosition.VECOUT, asc.TPosition.VECCALC


def tiles(total, tile, narrowest):
    """This core's (start, count) pairs. Whole blocks are shared out, as Sign's tiling does."""
    per_block = BLOCK_BYTES // narrowest.sizeof()
    each, extra = divmod(-(-total // per_block), asc.get_block_num())
    core = asc.get_block_idx()
    first, end = (min((i * each + min(i, extra)) * per_block, total) for i in (core, core + 1))
    return [(start, min(tile, end - start)) for start in range(first, end, tile)]


def at(pointer, start):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(pointer + start)
    return tensor


def double_buffered(pipe, queue, size):
    pipe.init_buffer(queue, 2, size)
    return queue


def scratch(pipe, dtype, count):
    buffer = asc.TBuf(VECCALC)
    pipe.init_buffer(buffer, count * dtype.sizeof())
    return buffer.get(dtype)


def load(queue, pointer, start, count):
    tile = queue.alloc_tensor(pointer.dtype)
    copy_in(tile, at(pointer, start), count)
    queue.enque(tile)
    return queue.deque(pointer.dtype)


@asc.jit
def copy_only(x, others, out, total, tile):
    """out = x. `others` is None, or a tensor as long that is loaded and ignored."""
    pipe = asc.TPipe()
    through = double_buffered(pipe, asc.TQueBind(VECIN, VECOUT), tile * x.dtype.sizeof())
    if others:
        ignored = double_buffered(pipe, asc.TQue(VECIN), tile * others.dtype.sizeof())
    for start, count in tiles(total, tile, (others or x).dtype):
        values = load(through, x, start, count)
        if others:
            ignored.free_tensor(load(ignored, others, start, count))
        copy_out(at(out, start), values, count)
        through.free_tensor(values)


def subtract_comparisons(y, x, ones, negatives, bits, count):
    """(x > 0) - (x < 0): two compares, two selects of 1 or 0, and a subtraction."""
    compared = round_up(count, REPEAT_BYTES // x.dtype.sizeof())
    above, below = bits, bits[bits.get_size() // 2 :]
    asc.compare_scalar(above, x, 0, asc.CMPMODE.GT, compared)
    asc.compare_scalar(below, x, 0, asc.CMPMODE.LT, compared)
    asc.select(y, above, ones, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, count)
    asc.select(negatives, below, ones, 0, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, count)
    asc.sub(y, y, negatives, count)


@asc.jit
def tbe_sign(x, out, total, tile):
    """TBE's sequence: int32 is clamped to [-1, 1], and bfloat16 is computed in float32."""
    pipe = asc.TPipe()
    inputs = double_buffered(pipe, asc.TQue(VECIN), tile * x.dtype.sizeof())
    outputs = double_buffered(pipe, asc.TQue(VECOUT), tile * x.dtype.sizeof())
    widens = x.dtype == asc.bfloat16
    if x.dtype != asc.int32:
        dtype = asc.float32 if widens else x.dtype
        ones, negatives = scratch(pipe, dtype, tile), scratch(pipe, dtype, tile)
        bits = scratch(pipe, asc.uint8, 2 * round_up(tile // 8, BLOCK_BYTES))
        wide = scratch(pipe, dtype, tile * widens)
        asc.duplicate(ones, 1, tile)
    for start, count in tiles(total, tile, x.dtype):
        values = load(inputs, x, start, count)
        signs = outputs.alloc_tensor(x.dtype)
        if x.dtype == asc.int32:
            asc.mins(signs, values, 1, count)
            asc.maxs(signs, signs, -1, count)
        elif widens:
            asc.cast(wide, values, asc.RoundMode.CAST_NONE, count)
            subtract_comparisons(wide, wide, ones, negatives, bits, count)
            asc.cast(signs, wide, asc.RoundMode.CAST_RINT, count)
        else:
            subtract_comparisons(signs, values, ones, negatives, bits, count)
        outputs.enque(signs)
        inputs.free_tensor(values)
        signs = outputs.deque(x.dtype)
        copy_out(at(out, start), signs, count)
        outputs.free_tensor(signs)
