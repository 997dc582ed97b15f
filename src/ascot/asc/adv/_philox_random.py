"""PhiloxRandom: the Philox4x32 counter-based generator."""

from collections.abc import Sequence

import numpy as np

from ascot.asc.context import current, integer
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UINT16, UINT32
from ascot.asc.vector.lanes import count_lanes
from ascot.asc.vector.operands import destination, dtype_of
from ascot.base.arrays import Array
from ascot.sim.core import Core

_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)
_ONE_BITS, _FRACTION_BITS = 0x3F800000, 0x7FFFFF  # of a float32


def _words(core: Core, name: str, words: Sequence[int], length: int) -> list[int]:
    if np.ndim(words) != 1 or len(words) != length:
        core.fail("invalid-argument", f"{name} must be {length} uint32 words, got {words!r}.")
    return [integer(core, f"A word of {name}", word, 0, UINT32) for word in words]


def _stream(key: list[int], counter: list[int], steps: int, rounds: int) -> Array:
    state = []
    carry: Array = np.arange(steps, dtype=np.uint64)
    for word in counter:
        carry = carry + word
        state.append(carry & UINT32)
        carry = carry >> 32
    for done in range(rounds):
        k0, k1 = ((word + done * step) & UINT32 for word, step in zip(key, _KEY_STEPS, strict=True))
        p0, p1 = state[0] * _MULTIPLIERS[0], state[2] * _MULTIPLIERS[1]
        state = [p1 >> 32 ^ state[1] ^ k0, p1 & UINT32, p0 >> 32 ^ state[3] ^ k1, p0 & UINT32]
    return np.stack(state, axis=1).astype(np.uint32).ravel()


def philox_random(
    dst: LocalTensor, key: Sequence[int], counter: Sequence[int], count: int, rounds: int = 7
) -> None:
    """Fill `dst` with word i % 4 of Philox(counter + i // 4); as float32, with values in [0, 1).

    `key` is 2 uint32 words and `counter` 4, lowest first. `rounds` is 7 or 10.
    """
    core = current()
    dtype = dtype_of(core, "philox_random", dst=dst)
    if rounds not in (7, 10):
        core.fail("invalid-argument", f"rounds must be 7 or 10, got {rounds}.")
    key, counter = _words(core, "key", key, 2), _words(core, "counter", counter, 4)
    lanes = count_lanes(core, dtype.size, integer(core, "count", count, 0, UINT16))
    if not lanes.total:
        return
    core.issue_vector("philox_random", 22 + 1.5 * lanes.repeats * rounds)
    output = destination(core, dst, lanes)
    words = _stream(key, counter, -(-lanes.total // 4), rounds)[: lanes.total]
    if dtype.integral:
        output.store(words.view(dtype.numpy))
    else:
        output.store((words & _FRACTION_BITS | _ONE_BITS).view(np.float32) - 1)
