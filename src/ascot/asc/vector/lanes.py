"""Which elements a vector instruction covers: a count, or a mask, repeats and strides."""

import functools
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ascot.asc.context import instance, integer, not_modelled
from ascot.asc.declare import Flag, Group, Int, Mask, Struct
from ascot.asc.params import UINT8, Record, checked
from ascot.asc.vector.masks import COUNTER_MODE, FULL_MASK, MASK, clear_mask
from ascot.asc.vector.patterns import Pattern, active_lanes, dense, scattered, strided
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_950, BLOCK_BYTES, REPEAT_BYTES

BLOCKS_PER_REPEAT = REPEAT_BYTES // BLOCK_BYTES
# Far more elements than UB holds, and too many to lay out.
MAX_LANES = 1 << 24


class Lanes(NamedTuple):
    """The lanes of one call. `strides` has each operand's block stride, then its repeat stride.

    In the counter mode `mask` is full, and `total` may end inside the last repeat.
    """

    total: int
    width: int  # of a full repeat
    repeats: int
    mask: int = 0
    strides: Sequence[int] = ()
    counted: bool = False

    @property
    def lanes_in_a_repeat(self) -> int:
        """The number of active lanes in a repeat."""
        return self.mask.bit_count() or self.width

    def pattern(self, operand: int, size: int) -> Pattern:
        """Lay out the call's `operand`th tensor (dst is 0), whose elements have `size` bytes."""
        if not self.strides:
            return dense(self.total, self.width)
        block_stride = self.strides[operand]
        repeat_stride = self.strides[len(self.strides) // 2 + operand]
        if not self.counted:
            return strided(size, self.mask, self.repeats, block_stride, repeat_stride)
        if block_stride == 1 and repeat_stride * BLOCK_BYTES == self.width * size:
            return dense(self.total, self.width)
        return scattered(self.offsets(operand, BLOCK_BYTES // size), self.width)

    def offsets(self, operand: int, per_block: int) -> Array:
        """Return each lane's element of an operand that has `per_block` elements in a block."""
        if not self.strides:
            return np.arange(self.total)
        repeat, lane = np.divmod(self.positions(), self.width)
        blocks = repeat * self.strides[len(self.strides) // 2 + operand]
        blocks += lane // per_block * self.strides[operand]
        offsets: Array = blocks * per_block + lane % per_block
        return offsets

    def positions(self) -> Array:
        """Return each active lane's number, counting the masked lanes too."""
        if not self.strides or self.counted:
            return np.arange(self.total)
        return (np.arange(self.repeats)[:, None] * self.width + active_lanes(self.mask)).ravel()

    def unmasked(self) -> "Lanes":
        """The same repeats with every lane active."""
        total, mask = self.repeats * self.width, (1 << self.width) - 1
        return self._replace(total=total, mask=mask, counted=False)


@functools.lru_cache(maxsize=256)
def _first(total: int, size: int) -> Lanes:
    width = REPEAT_BYTES // size
    return Lanes(total, width, -(-total // width))


def count_lanes(core: Core, size: int, count: Any, is_set_mask: Any = True) -> Lanes:
    """The count form, where the widest operand's elements have `size` bytes."""
    if core.architecture is not ARCH_950:  # whose count forms do not use the mask register
        if not is_set_mask:
            strides = (1, 1, 1, *[BLOCKS_PER_REPEAT] * 3)
            return masked_lanes(core, size, 0, 1, strides, is_set_mask=False)
        if core.registers or core.modes:
            clear_mask(core)
    if type(count) is not int or not 0 <= count < 2**31:
        count = integer(core, api("count"), count)
    return _first(count, size)


def _mask_bits(core: Core, mask: Any, width: int, counts: bool) -> int:
    """Return what a call's `mask` argument puts in the mask register."""
    if type(mask) is not int and isinstance(mask, list | tuple | np.ndarray):
        if len(mask) not in (1, 2):
            core.fail("invalid-argument", f"A bitwise mask has two 64-bit words, got {len(mask)}.")
        words = [integer(core, "A mask word", word, -(2**63), 2**64 - 1) % 2**64 for word in mask]
        return sum(word << (64 * i) for i, word in enumerate(words))
    lanes = integer(core, "mask", mask, 0, 2**64 - 1)
    if counts:
        return lanes
    return FULL_MASK | (1 << width) - 1 if lanes >= width else (1 << lanes) - 1


def masked_lanes(
    core: Core,
    size: int,
    mask: Any,
    repeats: Any,
    strides: Sequence[int],
    most: int = UINT8,
    is_set_mask: Any = True,
) -> Lanes:
    """The repeat form, with at most `most` repeats."""
    if size in (1, 8):  # a 950 has nearly all of its instructions for these in the count form only
        not_modelled(core, f"the repeat form for {8 * size}-bit elements")
    width, modes = REPEAT_BYTES // size, core.modes
    counts = COUNTER_MODE in modes
    if is_set_mask:
        bits = core.registers[MASK] = _mask_bits(core, mask, width, counts)
        if MASK in modes:
            core.clear_mode(MASK)
    else:
        bits = core.registers.get(MASK, FULL_MASK)
    if counts:
        return _counted(core, bits % 2**64, width, strides)
    bits &= (1 << width) - 1
    repeats = integer(core, "The repeat count", repeats, 0, most)
    return Lanes(bits.bit_count() * repeats, width, repeats, bits, strides)


def _counted(core: Core, total: int, width: int, strides: Sequence[int]) -> Lanes:
    if total > MAX_LANES:
        core.fail(
            "out-of-bounds",
            f"In the counter mode the mask is a number of elements, and it is {total}.",
            f"call {api('set_vector_mask')} with the count, or leave the mode with "
            f"{api('set_mask_norm')}.",
        )
    return Lanes(total, width, -(-total // width), (1 << width) - 1, strides, True)


def strides_reader(record: type[Record]) -> Callable[[Core, Any], Sequence[int]]:
    """Return a function that checks a record of strides, and remembers the ones that passed."""
    fields = attrgetter(*record.__match_args__[: len(record.limits)])
    passed: dict[tuple[Any, ...], Sequence[int]] = {}

    def read(core: Core, params: Any) -> Sequence[int]:
        if type(params) is not record:
            instance(core, api("repeat_params"), params, record)
        if (strides := passed.get(key := fields(params))) is None:
            strides = tuple(checked(core, params))
            if len(passed) < _MAX_REMEMBERED_STRIDES:
                passed[key] = strides
        return strides

    return read


_MAX_REMEMBERED_STRIDES = 1024

SET_MASK = Flag("is_set_mask", default=True, template=True)
# Release 0.1.0 took a repeat form's mask by the keyword `count` too.
LANE_MASK = Mask("mask", aka="count")
# pyasc has `is_set_mask` on every count form, but Ascend C has it only on those with a scalar.
COUNT = Group(
    "lanes",
    lambda core, size, count, _: count_lanes(core, size, count),
    Int("count"),
    Flag("is_set_mask", default=True, in_cpp=False),
)
COUNT_OR_REGISTER = Group("lanes", count_lanes, Int("count"), SET_MASK)
PLAIN_COUNT = Group("lanes", count_lanes, Int("count"))


def repeats(record: type[Record], times: str = "repeat_times") -> Group:
    """The parameters of a repeat form whose strides are a `record`."""
    read_strides = strides_reader(record)

    def read(core: Core, size: int, mask: Any, count: Any, params: Any, sets: Any) -> Lanes:
        return masked_lanes(core, size, mask, count, read_strides(core, params), UINT8, sets)

    return Group("lanes", read, LANE_MASK, Int(times), Struct("repeat_params", record), SET_MASK)
