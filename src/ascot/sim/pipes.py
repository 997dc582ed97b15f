"""The four pipes of a core, and what each knows to have finished on the others.

Every instruction and every synchronisation of a core passes through `Pipes`, which also writes
them down for the timing model.
"""

from array import array
from collections import defaultdict
from enum import IntEnum
from functools import partial
from typing import NamedTuple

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
SYNC_ALL = "sync_all"

# (pipe, name, site, size, width), as `Pipes.issue` takes them
Work = tuple[Pipe, str, Site, int, int]


class Instruction(NamedTuple):
    """An issued instruction. `tick` is its number on its pipe."""

    tick: int
    pipe: Pipe
    name: str
    site: Site
    core: int


class Signal(NamedTuple):
    """A set flag: for each pipe, the last tick that has finished by the time the flag fires."""

    clock: list[int]
    site: Site


class Journal:
    """What each core of a launch was told to do, in order, at four bytes a step.

    A step is the number of its `Work`, which loops repeat, or if negative a wait.
    """

    def __init__(self) -> None:
        self.works: dict[Work, int] = {}
        self.steps: defaultdict[int, array[int]] = defaultdict(partial(array, "i"))


def read_wait(step: int) -> tuple[int, int, int]:
    """Return the pipe that waits, the one it waits for, and how many instructions that may owe."""
    return ~step & 3, ~step >> 2 & 3, ~step >> 4


def _rivals(auto_sync: bool) -> list[list[Pipe]]:
    """For each pipe, the pipes whose conflicting accesses the kernel itself must order."""
    if auto_sync:  # the compiler orders V after V, and everything to or from S
        return [[], [MTE2, MTE3], [V, MTE2, MTE3], [V, MTE2, MTE3]]
    return [[V, MTE2, MTE3], list(PIPES), list(PIPES), list(PIPES)]


class Pipes:
    """A vector clock for each pipe. Instructions of one pipe may overlap, except on S."""

    def __init__(self, block: int, auto_sync: bool, journal: Journal, core: int) -> None:
        self.block = block
        self.rivals = _rivals(auto_sync)
        # Scalar accesses share a tick until S next signals, so that their records merge.
        self.issued = [1, 0, 0, 0]
        self.finished = [[0, 0, 0, 0] for _ in PIPES]
        # The ticks that S has stalled for. Unlike `finished`, they excuse no race.
        self.awaited = [0, 0, 0, 0]
        self._works = journal.works
        self._note = journal.steps[core].append

    def issue(self, pipe: Pipe, name: str, site: Site, size: int, width: int) -> Instruction:
        """Start an instruction.

        On V it has `size` repeats of `width` lanes, on MTE2 and MTE3 `size` bursts of `width`
        bytes, and on S `size` accesses. Only its time depends on those.
        """
        if pipe is not S:
            self.issued[pipe] += 1
        self._note(self._works.setdefault((pipe, name, site, size, width), len(self._works)))
        return Instruction(self.issued[pipe], pipe, name, site, self.block)

    def signal(self, pipe: Pipe, site: Site) -> Signal:
        """Set a flag that fires when all that `pipe` has been given so far is done."""
        clock = self.finished[pipe].copy()
        clock[pipe] = self.issued[pipe]
        if pipe is S:
            self.issued[S] += 1
        return Signal(clock, site)

    def wait(self, pipe: Pipe, signal: Signal) -> None:
        """Hold `pipe`'s later instructions until `signal` fires."""
        known, clock = self.finished[pipe], signal.clock
        known[S] = max(known[S], clock[S])
        for source in QUEUED_PIPES:
            if clock[source] > known[source]:
                known[source] = clock[source]
                self.stall(pipe, source, clock[source])

    def stall(self, pipe: Pipe, source: Pipe, tick: int) -> None:
        """Spend `pipe`'s time until `source` has finished `tick`. This orders no accesses."""
        if tick > self.awaited[source]:  # else S, which gives every pipe its work, has waited
            self._note(~((self.issued[source] - tick) << 4 | source << 2 | pipe))
            if pipe is S:
                self.awaited[source] = tick

    def drain(self, pipe: Pipe | None) -> None:
        """Finish one pipe's work before it starts more; with None, every pipe's."""
        if pipe is None:
            for source in QUEUED_PIPES:
                self.stall(S, source, self.issued[source])
            self.finished = [self.issued.copy() for _ in PIPES]
            self.issued[S] += 1
        else:
            if pipe is not V:  # whose instructions are timed one after another anyway
                self.stall(pipe, pipe, self.issued[pipe])
            self.finished[pipe][pipe] = self.issued[pipe]
