"""Which elements a vector instruction covers: a count, or a mask, repeats and strides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascot.asc.context import instance, integer, not_modelled
from ascot.asc.params import UINT8, Record, checked
from ascot.asc.vector.patterns import Pattern, active_lanes, dense, strided
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.soc import REPEAT_BYTES

Mask = int | Sequence[int]


class Lanes(NamedTuple):
    """The lanes of one call. `strides` has each operand's block stride, then its repeat stride."""

    total: int
    width: int  # of a full repeat
    repeats: int
    mask: int = 0
    strides: Sequence[int] = ()

    def pattern(self, operand: int, size: int) -> Pattern:
        """Lay out the call's `operand`th tensor (dst is 0), whose elements have `size` bytes."""
        if not self.strides:
            return dense(self.total, self.width)
        repeat_stride = self.strides[len(self.strides) // 2 + operand]
        return strided(size, self.mask, self.repeats, self.strides[operand], repeat_stride)

    def positions(self) -> Array:
        """Return each active lane's number, counting the masked lanes too."""
        if not self.strides:
            return np.arange(self.total)
        return (np.arange(self.repeats)[:, None] * self.width + active_lanes(self.mask)).ravel()

    def unmasked(self) -> "Lanes":
        """The same repeats with every lane active."""
        return self._replace(total=self.repeats * self.width, mask=(1 << self.width) - 1)


def count_lanes(core: Core, size: int, count: Any) -> Lanes:
    """The count form, where the widest operand's elements have `size` bytes."""
    total, width = integer(core, "count", count), REPEAT_BYTES // size
    return Lanes(total, width, -(-total // width))


def masked_lanes(
    core: Core, size: int, mask: Any, repeats: Any, strides: Sequence[int], most: int = UINT8
) -> Lanes:
    """The repeat form, with at most `most` repeats."""
    if size in (1, 8):  # a 950 has nearly all of its instructions for these in the count form only
        not_modelled(core, f"the repeat form for {8 * size}-bit elements")
    width = REPEAT_BYTES // size
    if isinstance(mask, list | tuple | np.ndarray):
        if len(mask) not in (1, 2):
            core.fail("invalid-argument", f"A bitwise mask has two 64-bit words, got {len(mask)}.")
        words = [integer(core, "A mask word", word, -(2**63), 2**64 - 1) % 2**64 for word in mask]
        bits = sum(word << (64 * i) for i, word in enumerate(words)) % (1 << width)
    else:
        bits = (1 << min(integer(core, "mask", mask, 0, 2**64 - 1), width)) - 1
    repeats = integer(core, "The repeat count", repeats, 0, most)
    return Lanes(bits.bit_count() * repeats, width, repeats, bits, strides)


def require_set_mask(core: Core, is_set_mask: object) -> None:
    """Refuse a call that leaves its mask to SetVectorMask."""
    if not is_set_mask:
        not_modelled(core, "masks set outside the instruction (is_set_mask=False)")


def count_or_repeats(
    core: Core,
    size: int,
    record: type[Record],
    /,
    count: Any = None,
    repeat_times: Any = None,
    repeat_params: Any = None,
    is_set_mask: object = True,
    *,
    mask: Mask | None = None,
) -> Lanes:
    """Read a call's last arguments: `count`, or `mask, repeat_times, repeat_params`."""
    if repeat_params is None and isinstance(repeat_times, bool):  # (count, is_set_mask)
        repeat_times, is_set_mask = None, repeat_times
    require_set_mask(core, is_set_mask)
    if mask is None and repeat_times is None and repeat_params is None:
        return count_lanes(core, size, count)
    if mask is not None and count is not None:
        core.fail("invalid-argument", "Give a count, or a mask with repeats, but not both.")
    strides = checked(core, instance(core, "repeat_params", repeat_params, record))
    return masked_lanes(core, size, count if mask is None else mask, repeat_times, strides)
