"""StatelessRandomUniformV2 on Ascend: Philox words, turned into floats by their bits."""

from ascot import asc
from ascot.base.integers import ceil_div
from ascot.kit.moves import copy_out, vector_barrier
from ascot.ops.stateless_random_uniform.tiling import (
    WORD_BYTES,
    WORD_VALUES,
    StatelessRandomUniformV2TilingData,
)

WORD_BITS = 32
WORDS_PER_STEP = 4
ROUNDS = 10


class Counter(asc.Struct):
    """Philox's 128-bit counter, lowest word first."""

    words = asc.Field(asc.uint32, length=4)


def skip(counter: Counter, elements: int) -> Counter:
    """The counter that follows so many elements."""
    result = Counter(words=[0, 0, 0, 0])
    carry = ceil_div(elements, WORDS_PER_STEP)
    for i in range(4):
        carry += counter.words[i]
        result.words[i] = carry % WORD_VALUES
        carry //= WORD_VALUES
    return result


def keep_mantissa(words: asc.LocalTensor, bits: int, one: int, count: int) -> None:
    """Puts each word's lowest `bits` under `one`, the bits of 1.0: a number in [1, 2)."""
    asc.shift_left(words, words, WORD_BITS - bits, count)
    vector_barrier()
    asc.shift_right(words, words, WORD_BITS - bits, count)
    vector_barrier()
    signed_words = words.reinterpret_cast(asc.int32)
    asc.adds(signed_words, signed_words, one, count)
    vector_barrier()


def narrow_to_unit(y: asc.LocalTensor, words: asc.LocalTensor, count: int) -> None:
    """Packs the 16-bit floats in the words' low halves into `y`, less 1."""
    low_halves = y.reinterpret_cast(asc.int16)
    asc.cast(low_halves, words.reinterpret_cast(asc.int32), asc.RoundMode.CAST_NONE, count)
    vector_barrier()
    asc.adds(y, y, -1, count)


@asc.jit
def stateless_random_uniform(
    out: asc.GlobalAddress, workspace: asc.GlobalAddress, tiling: StatelessRandomUniformV2TilingData
) -> None:
    """out[i] = a value in [0, 1) from word i % 4 of Philox(counter + i / 4)."""
    first = asc.get_block_idx() * tiling.per_core
    share = tiling.per_core
    if asc.get_block_idx() == tiling.blocks - 1:
        share = tiling.last_core
    out_gm = asc.GlobalTensor()
    out_gm.set_global_buffer(out + first, share)

    pipe = asc.TPipe()
    out_queue = asc.TQue(asc.TPosition.VECOUT, 1)
    word_buffer = asc.TBuf(asc.TPosition.VECCALC)
    pipe.init_buffer(out_queue, 2, tiling.tile * out.dtype.sizeof())
    pipe.init_buffer(word_buffer, tiling.tile * WORD_BYTES)
    words = word_buffer.get(asc.uint32)

    counter = skip(Counter(words=tiling.counter), first)
    for start in range(0, share, tiling.tile):
        count = min(tiling.tile, share - start)
        vector_barrier()
        asc.adv.philox_random(words, tiling.key, counter.words, count, rounds=ROUNDS)
        vector_barrier()
        out_tile = out_queue.alloc_tensor(out.dtype)
        if out.dtype == asc.float32:
            keep_mantissa(words, 23, 0x3F800000, count)
            asc.adds(out_tile, words.reinterpret_cast(asc.float32), -1, count)
        elif out.dtype == asc.float16:
            keep_mantissa(words, 10, 0x3C00, count)
            narrow_to_unit(out_tile, words, count)
        else:
            keep_mantissa(words, 7, 0x3F80, count)
            narrow_to_unit(out_tile, words, count)
        out_queue.enque(out_tile)

        out_tile = out_queue.deque(out.dtype)
        copy_out(out_gm[start:], out_tile, count)
        out_queue.free_tensor(out_tile)
        counter = skip(counter, count)
