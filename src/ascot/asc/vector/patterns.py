"""Where the elements of one operand lie."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ascot._machine import Runs
from ascot.base.arrays import Array
from ascot.sim.soc import BLOCK_BYTES


class Pattern(NamedTuple):
    """The elements of one operand, lane by lane, as offsets from the tensor's start."""

    lanes: int
    per_repeat: int
    offsets: Array | None  # None stands for 0, 1, 2, ...
    runs: Runs | None  # the same offsets, for the machine


@lru_cache(maxsize=256)
def dense(count: int, per_repeat: int = 0) -> Pattern:
    """The first `count` elements."""
    return Pattern(count, per_repeat or count, None, None)


def scattered(offsets: Array, per_repeat: int = 0) -> Pattern:
    """Any elements, in any order, some perhaps more than once."""
    offsets = offsets.ravel()
    return Pattern(offsets.size, per_repeat or offsets.size, offsets, Runs(offsets))


def active_lanes(mask: int) -> Array:
    """Return the numbers of the bits that are set in `mask`."""
    octets = np.frombuffer(mask.to_bytes(mask.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(octets, bitorder="little"))


@lru_cache(maxsize=128)
def strided(size: int, mask: int, repeats: int, block_stride: int, repeat_stride: int) -> Pattern:
    """The lanes in `mask` of each repeat, for elements of `size` bytes. Strides are in blocks."""
    per_block = BLOCK_BYTES // size
    lanes = active_lanes(mask)
    in_repeat = lanes // per_block * (block_stride * per_block) + lanes % per_block
    offsets = (np.arange(repeats)[:, None] * (repeat_stride * per_block) + in_repeat).ravel()
    if np.array_equal(offsets, np.arange(offsets.size)):
        return dense(offsets.size, lanes.size)
    return scattered(offsets, lanes.size)
