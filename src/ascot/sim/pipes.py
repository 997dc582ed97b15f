"""The pipes of a vector core, and the journal of what each was told to do."""

from array import array
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ascot.sim.findings import Site


class Pipe(IntEnum):
    """Scalar unit, vector unit, copies into UB, and copies out of it."""

    S = 0
    V = 1
    MTE2 = 2
    MTE3 = 3


S, V, MTE2, MTE3 = PIPES = tuple(Pipe)
# S hands these their work, and goes on without waiting for it.
QUEUED_PIPES = V, MTE2, MTE3
ALL_PIPES = -1
SYNC_ALL = "sync_all"
ARRIVAL = "arrival"
# A kind of core may have this many pipes.
_MAX_PIPES = 8

# A pipe, a name, a line, a size and a width. On V the size is the cycles, and the width is the
# number of a footprint, or 0. A copy has `size` bursts of `width` bytes, and S makes `size`
# accesses of width 1. Where cores meet, the size is the meeting's number: an ARRIVAL follows the
# work of the pipe in its width, and any other work of S with a width of 0 waits for them all.
Work = tuple[Pipe, str, Site, float, float]
# A function and its arguments. It returns the number of repeats, and then the blocks of UB that a
# vector instruction reads and those that it writes. It is called only if the time is asked for.
Footprint = tuple[Any, ...]


def event_between(first: Pipe, second: Pipe) -> int:
    """Return the machine's number for the event that makes `second` wait for `first`."""
    return first * _MAX_PIPES + second


def event_name(event: int) -> str:
    """Spell one of those numbers as HardEvent does."""
    return "_".join(Pipe(pipe).name for pipe in divmod(event, _MAX_PIPES))


@dataclass
class Journal:
    """What each core of a launch was told to do, in order, at four bytes a step.

    A step is the number of its `Work`, which loops repeat, or if negative a wait.
    """

    works: list[Work] = field(default_factory=list)
    steps: dict[int, "array[int]"] = field(default_factory=dict)
    footprints: list[Footprint] = field(default_factory=list)  # numbered from 1
    uncached_bytes: int = 0  # the size of the arrays that the kernel asked to read past L2


def read_wait(step: int) -> tuple[int, int, int]:
    """Return the pipe that waits, the one it waits for, and how many instructions that may owe."""
    return ~step & 15, ~step >> 4 & 15, ~step >> 8
