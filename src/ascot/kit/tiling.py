"""What a tiling function is given and what it returns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ascot import asc
from ascot.base.arrays import Shape


class Platform(asc.Struct):
    """The chip, as host code sees it."""

    cores = asc.Field(asc.int64)
    # What CANN reports: 196,352 of a 910B's 196,608 bytes.
    ub_bytes = asc.Field(asc.int64)
    # How much of that a kernel must leave free if it uses Select.
    select_ub_bytes = asc.Field(asc.int64)
    # 0 where there is no DataCopyPad, so that only whole blocks move.
    has_copy_pad = asc.Field(asc.int64)


@dataclass(frozen=True)
class TensorInfo:
    """A contiguous tensor without its data. As in a kernel, bool is uint8."""

    shape: Shape
    dtype: asc.DataType

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)


@dataclass(frozen=True)
class Tiling:
    """The plan of one launch. `data` is the Struct that the kernel receives."""

    data: Any
    blocks: int
    key: int = 0
    workspace_bytes: int = 0
    # The host pads every tensor with zeros to a multiple of this many elements.
    pad_to: int = 1


@dataclass(frozen=True)
class Layout:
    """What a tiling means, for people."""

    # The output elements of each block, in order.
    shares: Sequence[range]
    # Bytes of UB, by use.
    buffers: Mapping[str, int]


def share_start(core: int, each: int, larger_cores: int) -> int:
    """Where a core's share starts, if all take `each` and the first `larger_cores` one more."""
    return core * each + min(core, larger_cores)


def equal_shares(count: int, each: int) -> list[range]:
    """Shares of `each` elements, and a last one with the rest."""
    return [range(start, min(start + each, count)) for start in range(0, count, each)]
