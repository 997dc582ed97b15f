"""UB's banks, and what it costs when one repeat of an instruction needs the same bank twice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ascot.base.arrays import Array
from ascot.sim.soc import ARCH_950, Architecture
from ascot.sim.timing.costs import READ_WRITE_CONFLICT_CYCLES

# A 910B deals blocks round 16 groups. Each group has one bank in every 64 KB.
_GROUPS, _BLOCKS_IN_64_KB = 16, 2048
# A 950 deals blocks round 16 banks, which make 8 groups.
_BANKS_950, _GROUPS_950 = 16, 8

READS, WRITES, READ_AND_WRITE = "read-read", "write-write", "read-write"
ADVICE = {
    READS: "start two sources an odd multiple of 256 bytes apart, and keep block strides odd.",
    WRITES: "make the destination's block stride odd, such as by padding each row with 32 bytes.",
    READ_AND_WRITE: "start the destination a multiple of 256 bytes from its sources, or put it in "
    "another 64 KB of UB.",
}


class Conflict(NamedTuple):
    """The cycles beyond an instruction's usual cost. With no `kind`, they cannot be avoided."""

    cycles: float = 0
    kind: str = ""


def _deepest(blocks: Array, units: int) -> Array:
    """For each row, return the most blocks that fall in one unit. A block counts only once."""
    blocks = np.sort(blocks, axis=1)
    is_new = np.diff(blocks, axis=1, prepend=-1) != 0
    cells = np.arange(len(blocks))[:, None] * units + blocks % units
    counts = np.bincount(cells[is_new], minlength=len(blocks) * units)
    deepest: Array = counts.reshape(-1, units).max(axis=1)
    return deepest


def _collisions(reads: Array, writes: Array) -> Array:
    """Say which repeats read a bank that is being written. The chip may write one repeat late."""
    read, written = (
        each // _BLOCKS_IN_64_KB * _GROUPS + each % _GROUPS for each in (reads, writes)
    )
    at_once = (read[:, :, None] == written[:, None]).any(axis=(1, 2))
    late = np.append(False, (read[1:, :, None] == written[:-1, None]).any(axis=(1, 2)))
    collisions: Array = min(at_once, late, key=np.count_nonzero)
    return collisions


def conflict(
    architecture: Architecture, each_repeat: float, reads: Sequence[Array], writes: Sequence[Array]
) -> Conflict:
    """Price an instruction that usually takes `each_repeat` cycles for each repeat.

    Each operand is an array of block numbers, with a row for each repeat.
    """
    needs: dict[str, Array] = {}
    least = each_repeat
    if architecture is ARCH_950:
        # It staggers its operands, but its banks serve only two of them in a cycle.
        least = max(least, -(-(len(reads) + len(writes)) // 2))
        if reads:
            needs[READS] = np.max([_deepest(each, _BANKS_950) for each in reads], axis=0)
        if writes:
            needs[WRITES] = _deepest(np.hstack(writes), _GROUPS_950)
    else:
        if reads:
            needs[READS] = _deepest(np.hstack(reads), _GROUPS)
        if writes:
            needs[WRITES] = _deepest(np.hstack(writes), _GROUPS)
        if reads and writes:
            collisions = _collisions(np.hstack(reads), np.hstack(writes))
            needs[READ_AND_WRITE] = 1 + READ_WRITE_CONFLICT_CYCLES * collisions
    cycles = np.maximum(np.max(list(needs.values()), axis=0), least)
    worst = max(needs, key=lambda kind: np.maximum(needs[kind], least).sum())
    return Conflict(float((cycles - each_repeat).sum()), worst if cycles.max() > least else "")
