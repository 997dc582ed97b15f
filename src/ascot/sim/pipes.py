"""The four pipes of a core, and what each knows to have finished on the others.

Every instruction and every synchronisation of a core passes through one of the four methods of
`Pipes`: `issue`, `signal`, `wait` and `drain`.
"""

from enum import IntEnum
from typing import NamedTuple

from ascot.sim.findings import Site


class Pipe(IntEnum):
    """Scalar unit, vector unit, copies into UB, and copies out of it."""

    S = 0
    V = 1
    MTE2 = 2
    MTE3 = 3


S, V, MTE2, MTE3 = PIPES = tuple(Pipe)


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


def _rivals(auto_sync: bool) -> list[list[Pipe]]:
    """For each pipe, the pipes whose conflicting accesses the kernel itself must order."""
    if auto_sync:  # the compiler orders V after V, and everything to or from S
        return [[], [MTE2, MTE3], [V, MTE2, MTE3], [V, MTE2, MTE3]]
    return [[V, MTE2, MTE3], list(PIPES), list(PIPES), list(PIPES)]


class Pipes:
    """A vector clock for each pipe. Instructions of one pipe may overlap, except on S."""

    def __init__(self, core: int, auto_sync: bool) -> None:
        self.core = core
        self.rivals = _rivals(auto_sync)
        # Scalar accesses share a tick until S next signals, so that their records merge.
        self.issued = [1, 0, 0, 0]
        self.finished = [[0, 0, 0, 0] for _ in PIPES]

    def issue(self, pipe: Pipe, name: str, site: Site, size: int, bursts: int) -> Instruction:
        """Start an instruction.

        `size` counts repeats on V, scalar accesses on S, and the bytes of each of `bursts` bursts
        on MTE2 and MTE3. Order does not depend on either.
        """
        if pipe is not S:
            self.issued[pipe] += 1
        return Instruction(self.issued[pipe], pipe, name, site, self.core)

    def signal(self, pipe: Pipe, site: Site) -> Signal:
        """Set a flag that fires when all that `pipe` has been given so far is done."""
        clock = self.finished[pipe].copy()
        clock[pipe] = self.issued[pipe]
        if pipe is S:
            self.issued[S] += 1
        return Signal(clock, site)

    def wait(self, pipe: Pipe, signal: Signal) -> None:
        """Hold `pipe`'s later instructions until `signal` fires."""
        self.finished[pipe] = list(map(max, self.finished[pipe], signal.clock))

    def drain(self, pipe: Pipe | None) -> None:
        """Finish one pipe's work before it starts more; with None, every pipe's."""
        if pipe is None:
            self.finished = [self.issued.copy() for _ in PIPES]
            self.issued[S] += 1
        else:
            self.finished[pipe][pipe] = self.issued[pipe]
