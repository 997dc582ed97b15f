"""Who last touched each byte, and whether a new access is ordered after them."""

from typing import NamedTuple

import numpy as np

from ascot.base.arrays import Array
from ascot.sim.checks.spans import Runs, Spans
from ascot.sim.findings import brief
from ascot.sim.pipes import PIPES, Instruction, Pipe, Pipes


def runs_of(starts: Array, size: int) -> Runs:
    """Merge the ranges [start, start + size), which may come in any order and more than once."""
    ordered = np.sort(starts)
    gaps = np.flatnonzero(ordered[1:] - ordered[:-1] > size)
    firsts = [int(ordered[0]), *ordered[gaps + 1].tolist()]
    ends = [*(ordered[gaps] + size).tolist(), int(ordered[-1]) + size]
    return list(zip(firsts, ends, strict=True))


class Conflict(NamedTuple):
    """An earlier access to [start, end) that nothing orders before the present one."""

    start: int
    end: int
    earlier: Instruction
    wrote: bool

    def describe(self, later: Instruction, writes: bool, what: str, origin: int) -> str:
        """Give both accesses. Bytes of `what` are counted from address `origin`."""
        earlier = self.earlier
        where = earlier.pipe.name if earlier.core == later.core else f"core {earlier.core}"
        return (
            f"{later.name} on {later.pipe.name} {'writes' if writes else 'reads'} "
            f"bytes [{self.start - origin}, {self.end - origin}) of {what}.\n"
            f"{earlier.name} on {where} {'writes' if self.wrote else 'reads'} them at "
            f"{brief(earlier.site)}, and nothing orders the two."
        )

    def missing_event(self, later: Instruction) -> str:
        """Say what would order two accesses of one core."""
        first, second = self.earlier.pipe.name, later.pipe.name
        if first == second:
            return f"put pipe_barrier(PipeID.PIPE_{first}) between them."
        return (
            f"put set_flag and wait_flag of HardEvent.{first}_{second} between them, "
            "or pass the tensor through a queue that implies that event."
        )


def _find(
    spans: Spans[Instruction],
    runs: Runs,
    wrote: bool,
    tick: int = -1,
    own: Instruction | None = None,
) -> Conflict | None:
    """Return something that `spans` holds inside `runs` from after `tick`, other than `own`."""
    found = spans.find(runs, lambda earlier: earlier.tick > tick and earlier is not own)
    return found and Conflict(*found, wrote)


class History:
    """One core's last read and last write of each byte of one memory, for each pipe."""

    def __init__(self, pipes: Pipes) -> None:
        self.pipes = pipes
        self.reads: list[Spans[Instruction]] = [Spans() for _ in PIPES]
        self.writes: list[Spans[Instruction]] = [Spans() for _ in PIPES]

    def record(self, instruction: Instruction, runs: Runs, writes: bool) -> Conflict | None:
        """Note an access, or return the earlier one that it races with."""
        pipe, issued = instruction.pipe, self.pipes.issued
        finished = self.pipes.finished[pipe]
        for rival in self.pipes.rivals[pipe]:
            if finished[rival] >= issued[rival] - (rival is pipe):
                continue
            for wrote in (True, False) if writes else (True,):
                spans = (self.writes if wrote else self.reads)[rival]
                if spans.pages and (
                    found := _find(spans, runs, wrote, finished[rival], instruction)
                ):
                    return found
        (self.writes if writes else self.reads)[pipe].put_all(runs, instruction)
        return None

    def last_conflict(self, pipe: Pipe, runs: Runs, writes: bool) -> int:
        """Return the tick of `pipe`'s last instruction that an access must follow, or 0."""
        tick = 0
        for spans in (self.writes[pipe], self.reads[pipe]) if writes else (self.writes[pipe],):
            for start, end in runs if spans.pages else ():
                for _, _, earlier in spans.overlapping(start, end):
                    tick = max(tick, earlier.tick)
        return tick


class SharedHistory:
    """What the cores that have already had their turn did to GM since the last barrier."""

    def __init__(self) -> None:
        self.reads: Spans[Instruction] = Spans()
        self.writes: Spans[Instruction] = Spans()

    def find(self, runs: Runs, writes: bool) -> Conflict | None:
        """Return another core's access that conflicts with this one."""
        for wrote in (True, False) if writes else (True,):
            spans = self.writes if wrote else self.reads
            if spans.pages and (found := _find(spans, runs, wrote)):
                return found
        return None

    def absorb(self, history: History) -> None:
        """Take in the accesses of a core whose turn is over."""
        for pipe in PIPES:
            self.reads.update(history.reads[pipe], _without_tick)
            self.writes.update(history.writes[pipe], _without_tick)


def _without_tick(instruction: Instruction) -> Instruction:
    """Ticks mean nothing to other cores, and without them a loop's tiles become one range."""
    return Instruction(0, *instruction[1:])
