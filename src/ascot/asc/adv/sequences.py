"""Calls that make their own data: arithmetic progressions and random numbers."""

from typing import Any

import numpy as np

from ascot.asc.adv.parameters import only_950
from ascot.asc.adv.records import PhiloxRandomParams
from ascot.asc.adv.work import Work, routine
from ascot.asc.declare import Form, Int, Local, Scalar, Struct, Words
from ascot.asc.enums import HardEvent
from ascot.asc.memory.sync import order_pipes
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import FLOATS, INT32, by_chip
from ascot.base.arrays import Array
from ascot.base.integers import ceil_div, round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_ONE_BITS, _FRACTION_BITS = 0x3F800000, 0x7FFFFF  # of a float32
_WORD = 2**32 - 1
_WORDS_PER_COUNTER = 4


def _extended(start: Array, step: Any, count: int) -> Array:
    """Repeat `start` up to `count` elements. Each copy is the one before it, plus its span."""
    rows = np.empty((ceil_div(count, start.size), start.size), start.dtype)
    rows[0], rows[1:] = start, np.asarray(step * start.size).astype(start.dtype)
    return np.add.accumulate(rows, dtype=start.dtype).ravel()[:count]


@routine(
    "Arange",
    Form(Local("dst"), Scalar("first_value"), Scalar("diff_value"), Int("count", 1)),
    dtypes=by_chip(f"{FLOATS} int16 int32", a950=f"{FLOATS} int16 int32 int64"),
    passes=8,
    aliases=("ArithProgression",),
)
def arange(work: Work, dst: LocalTensor, first_value: Any, diff_value: Any, count: int) -> None:
    """first_value + i * diff_value.

    Before the 950, it computes one block and adds a step to that again and again, so rounding
    errors grow along the result. It also fills its last block, unless that is the only one.
    """
    wide: Any = np.int64 if dst.dtype.integral else np.float32
    dtype = dst.dtype.numpy
    first, step, block = wide(first_value), wide(diff_value), BLOCK_BYTES // dtype.itemsize
    direct = count if work.on_950 else min(count, block)
    values = (first + step * np.arange(direct, dtype=wide)).astype(dtype)
    if direct < count:
        repeat = _extended(values, step, REPEAT_BYTES // dtype.itemsize)
        values = _extended(repeat, step, round_up(count, block))
    work.begin(count, size=dtype.itemsize)
    work.write("dst", dst, values)
    if count <= block and not work.on_950:
        # The scalar unit writes so short a result itself, and may read it at once.
        order_pipes(work.core, HardEvent.V_S)


def _philox(key: list[int], counter: list[int], steps: Array, rounds: int) -> Array:
    """Return the four words for the counter plus each of `steps`."""
    state = []
    carry: Array = steps.astype(np.uint64)
    for word in counter:
        carry = carry + word
        state.append(carry & _WORD)
        carry = carry >> 32
    for done in range(rounds):
        k0, k1 = ((word + done * step) & _WORD for word, step in zip(key, _KEY_STEPS, strict=True))
        p0, p1 = state[0] * _MULTIPLIERS[0], state[2] * _MULTIPLIERS[1]
        state = [p1 >> 32 ^ state[1] ^ k0, p1 & _WORD, p0 >> 32 ^ state[3] ^ k1, p0 & _WORD]
    return np.stack(state, axis=1).astype(np.uint32).ravel()


_KEY, _COUNTER = Words("key", "uint32_t", 2), Words("counter", "uint32_t", 4)
_KEY.c_type, _COUNTER.c_type = "const PhiloxKey&", "const PhiloxCounter&"  # so that braces work
_SEED = Local("dst"), _KEY, _COUNTER
_ROUNDS = Int("rounds", default=7, template=True)


@routine(
    "PhiloxRandom",
    Form(*_SEED, Int("count", 0, 2**16 - 1), _ROUNDS, template=["rounds, T"]),
    Form(*_SEED, Struct("params", PhiloxRandomParams), _ROUNDS, template=["rounds, T"]),
    dtypes=only_950(f"float32 {INT32}"),
    passes=2,
)
def philox_random(
    work: Work,
    dst: LocalTensor,
    key: list[int],
    counter: list[int],
    count: int,
    params: PhiloxRandomParams | None,
    rounds: int,
) -> None:
    """Number i is word i % 4 of Philox4x32(counter + i // 4). As float32 it lies in [0, 1).

    `key` is 2 uint32 words and `counter` 4, lowest first. `rounds` is 7 or 10. With `params`,
    `dst` gets runs from that stream, one after another.
    """
    work.require(rounds in (7, 10), f"rounds must be 7 or 10, got {rounds}")
    if params is None:
        steps = np.arange(ceil_div(count, _WORDS_PER_COUNTER))
    else:
        count, (stride, column) = params.row * params.column, (params.stride, params.column)
        work.require(count > 0 and stride >= column, f"0 < column <= stride and row > 0: {params}")
        rule = f"column and stride must be multiples of {_WORDS_PER_COUNTER}, got {params}"
        work.require(column % _WORDS_PER_COUNTER == stride % _WORDS_PER_COUNTER == 0, rule)
        work.require(count <= dst.get_size(), f"dst must hold row * column elements: {params}")
        starts = np.arange(params.row)[:, None] * stride + np.arange(0, column, _WORDS_PER_COUNTER)
        steps = starts.ravel() // _WORDS_PER_COUNTER
    work.begin(count * rounds * 3 // 4)  # a round takes 1.5 cycles a repeat
    words = _philox(key, counter, steps, rounds)[:count]
    if dst.dtype.integral:
        work.write("dst", dst, words.view(dst.dtype.numpy))
    else:
        work.write("dst", dst, (words & _FRACTION_BITS | _ONE_BITS).view(np.float32) - 1)
