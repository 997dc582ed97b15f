"""The timing model: replays a launch's journal on all cores at once, in modelled cycles.

Blocks run one after another in the simulator, but compete for GM on a chip. So time is worked out
afterwards, and only when somebody asks for it.
"""

from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ascot.base.integers import round_up
from ascot.sim.findings import Site
from ascot.sim.pipes import (
    ARRIVAL,
    MTE2,
    PIPES,
    QUEUED_PIPES,
    Journal,
    Pipe,
    S,
    V,
    Work,
    read_wait,
)
from ascot.sim.soc import BLOCK_BYTES, SoC
from ascot.sim.timing import banks, costs
from ascot.sim.timing.bus import Bus


@dataclass(frozen=True)
class CoreTime:
    """In modelled cycles: when a core finishes, and how long each pipe, by name, is at work."""

    cycles: int
    busy: Mapping[str, int]


class Task(NamedTuple):
    """An instruction and its cost. A copy's time also depends on the other copies under way."""

    pipe: Pipe
    name: str
    site: Site
    cycles: float
    gm_bytes: int = 0
    instructions: int = 1  # a line's scalar accesses come in batches
    conflict: banks.Conflict = banks.Conflict()  # its part of `cycles`
    meeting: int = 0  # the number of the one that it arrives at, or waits for


# Is told of each task as it ends: its core, itself, and when it had the pipe to itself.
Observer = Callable[[int, Task, float, float], None]


def _price(work: Work, journal: Journal, soc: SoC) -> Task:
    pipe, name, site, size, width = work
    if name == ARRIVAL:
        return Task(Pipe(int(width)), name, site, 0, meeting=int(size))
    if pipe is S and not width:
        return Task(pipe, name, site, costs.CROSS_CORE_CYCLES, meeting=int(size))
    if pipe is S:
        return Task(pipe, name, site, size * costs.SCALAR_ACCESS_CYCLES, instructions=int(size))
    if pipe is not V:
        gm_bytes = int(size) * round_up(int(width), BLOCK_BYTES)
        return Task(pipe, name, site, costs.LEAST_COPY_CYCLES, gm_bytes)
    if not width:
        return Task(pipe, name, site, size)
    lay_out, *arguments = journal.footprints[int(width) - 1]
    repeats, reads, writes = lay_out(*arguments)
    each_repeat = (size - costs.VECTOR_START_CYCLES) / repeats
    conflict = banks.conflict(soc.architecture, each_repeat, reads, writes)
    return Task(pipe, name, site, size + conflict.cycles, conflict=conflict)


@dataclass
class _Meeting:
    """Cores wait here until the arrivals that are still `due` have come."""

    due: int
    last_arrival: float = 0
    waiting: list["_Replay"] = field(default_factory=list)


@dataclass
class _Chip:
    """What the cores share."""

    tasks: list[Task]
    bus: Bus
    meetings: dict[int, _Meeting]
    tell: Observer | None
    released: list[tuple["_Replay", float]] = field(default_factory=list)

    def release(self, meeting: _Meeting) -> None:
        """Let the cores that wait at `meeting` go on, if nobody is still due there."""
        if not meeting.due:
            self.released += [(core, meeting.last_arrival) for core in meeting.waiting]
            meeting.waiting.clear()


class _Replay:
    """One core. S walks the journal and queues work for the other pipes, as on the chip."""

    def __init__(self, index: int, steps: Iterable[int], chip: _Chip) -> None:
        self.index, self._steps, self._chip = index, iter(steps), chip
        self._tasks, self._bus, self._tell = chip.tasks, chip.bus, chip.tell
        self.free = [0.0] * len(PIPES)  # when each pipe can start its next task
        self.busy = [0.0] * len(PIPES)
        self.held: list[Task | None] = [None] * len(PIPES)  # a copy on the bus, or a wait
        self._given = [0] * len(PIPES)
        self._ends = [array("d", [0]) for _ in PIPES]  # by tick
        # When S queued it, and a task or the (pipe, tick) to wait for.
        self._queues: list[deque[tuple[float, Task | tuple[int, int]]]] = [deque() for _ in PIPES]

    def advance(self) -> None:
        """Run every pipe until it needs the bus or the other cores."""
        while sum(map(self._run, PIPES)) or self._dispatch():
            pass

    def _dispatch(self) -> bool:
        """Queue steps, up to the next that is S's own. Say whether there were any."""
        if self._queues[S] or self.held[S]:
            return False
        queued = False
        for step in self._steps:
            item: Task | tuple[int, int]
            if step < 0:
                pipe, source, owed = read_wait(step)
                item = source, self._given[source] - owed
            else:
                item = self._tasks[step]
                pipe = item.pipe
                self._given[pipe] += item.name != ARRIVAL
            self._queues[pipe].append((self.free[S], item))
            queued = True
            if pipe == S:
                break
        return queued

    def _run(self, pipe: Pipe) -> bool:
        queue, free = self._queues[pipe], self.free
        waiting = len(queue)
        while queue and not self.held[pipe]:
            queued, item = queue[0]
            if not isinstance(item, Task):
                source, tick = item
                if tick >= len(self._ends[source]):
                    break
                free[pipe] = max(free[pipe], self._ends[source][tick])
            else:
                start = free[pipe] = max(free[pipe], queued)
                if item.gm_bytes:
                    self.held[pipe] = item
                    self._bus.request(start, self.index, pipe, item.gm_bytes)
                elif item.meeting:
                    self._meet(item)
                else:
                    free[pipe] += item.cycles
                    self._end(item, start, free[pipe])
            queue.popleft()
        return len(queue) < waiting

    def _meet(self, task: Task) -> None:
        meeting = self._chip.meetings[task.meeting]
        if task.name == ARRIVAL:
            meeting.due -= 1
            done = max(self.free[task.pipe], self._ends[task.pipe][-1])
            meeting.last_arrival = max(meeting.last_arrival, done)
        else:
            self.held[S] = task
            meeting.waiting.append(self)
        self._chip.release(meeting)

    def resume(self, pipe: Pipe, time: float) -> None:
        """Go on from a copy whose bytes had all moved by `time`, or a meeting complete by then."""
        task, self.held[pipe] = self.held[pipe], None
        assert task
        start = self.free[pipe]
        if task.gm_bytes:
            self.free[pipe] = max(time, start + task.cycles)
            self._end(task, start, self.free[pipe] + costs.COPY_LATENCY_CYCLES)
        else:
            self.free[pipe] = max(start, time + task.cycles)
            self._end(task, max(start, time), self.free[pipe])
        self.advance()

    def _end(self, task: Task, start: float, end: float) -> None:
        ends = self._ends[task.pipe]
        start = max(start, ends[-1])  # copies overlap, and their time counts once
        ends.append(end)
        self.busy[task.pipe] += end - start
        if self._tell:
            self._tell(self.index, task, start, end)

    def result(self) -> CoreTime:
        cycles = max(self.free[S], *(self._ends[pipe][-1] for pipe in QUEUED_PIPES))
        return CoreTime(round(cycles), {pipe.name: round(self.busy[pipe]) for pipe in PIPES})


def _uses(journal: Journal) -> list[int]:
    """Count how often each work was done."""
    uses = np.zeros(len(journal.works), np.int64)
    for each in journal.steps.values():
        steps = np.frombuffer(each, np.int32)
        uses += np.bincount(steps[steps >= 0], minlength=uses.size)
    return list(map(int, uses))


def store_weight(journal: Journal, loaded_bytes: int) -> float:
    """Return the part of the stored bytes that takes GM's bandwidth during the launch."""
    return costs.WRITTEN_BACK * max(1 - journal.uncached_bytes / max(loaded_bytes, 1), 0)


def replay(journal: Journal, soc: SoC, observer: Observer | None = None) -> tuple[CoreTime, ...]:
    """Return the time of each core that was given a block."""
    tasks = [_price(work, journal, soc) for work in journal.works]
    arrivals: Counter[int] = Counter()
    loaded_bytes = 0
    for task, uses in zip(tasks, _uses(journal), strict=True):
        arrivals[task.meeting] += uses * (task.name == ARRIVAL)
        loaded_bytes += uses * task.gm_bytes * (task.pipe is MTE2)
    meetings = {number: _Meeting(due) for number, due in arrivals.items()}
    chip = _Chip(tasks, Bus(soc, store_weight(journal, loaded_bytes)), meetings, observer)
    cores = {index: _Replay(index, steps, chip) for index, steps in sorted(journal.steps.items())}
    for core in cores.values():
        core.advance()
    while True:
        if chip.released:
            core, time = chip.released.pop()
            core.resume(S, time)
        elif moved := chip.bus.next_moved():
            time, index, pipe = moved
            cores[index].resume(pipe, time)
        else:
            return tuple(core.result() for core in cores.values())
