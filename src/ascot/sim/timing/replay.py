"""The timing model: replays a launch's journal on all cores at once, in modelled cycles.

Blocks run one after another in the simulator, but compete for GM on a chip. So time is worked out
afterwards, and only when somebody asks for it.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ascot.base.integers import round_up
from ascot.sim.findings import Site
from ascot.sim.pipes import PIPES, QUEUED_PIPES, SYNC_ALL, Journal, Pipe, S, V, Work, read_wait
from ascot.sim.soc import BLOCK_BYTES, SoC
from ascot.sim.timing import costs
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
    conflict_cycles: float = 0  # the part of `cycles` that bank conflicts add


# Is told of each task as it ends: its core, itself, and when it had the pipe to itself.
Observer = Callable[[int, Task, float, float], None]


def _price(work: Work) -> Task:
    pipe, name, site, size, width = work
    if name == SYNC_ALL:
        return Task(pipe, name, site, costs.SYNC_ALL_CYCLES)
    if pipe is S:
        return Task(pipe, name, site, size * costs.SCALAR_ACCESS_CYCLES, instructions=int(size))
    if pipe is V:
        return Task(pipe, name, site, size + width, conflict_cycles=width)
    return Task(
        pipe, name, site, costs.LEAST_COPY_CYCLES, int(size) * round_up(int(width), BLOCK_BYTES)
    )


class _Replay:
    """One core. S walks the journal and queues work for the other pipes, as on the chip."""

    def __init__(
        self, index: int, steps: Iterable[int], tasks: list[Task], bus: Bus, tell: Observer | None
    ) -> None:
        self.index, self._steps = index, iter(steps)
        self._tasks, self._bus, self._tell = tasks, bus, tell
        self.free = [0.0] * len(PIPES)  # when each pipe can start its next task
        self.busy = [0.0] * len(PIPES)
        self.held: list[Task | None] = [None] * len(PIPES)  # a copy on the bus, or a sync_all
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
                self._given[pipe] += 1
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
                elif item.name == SYNC_ALL:
                    self.held[pipe] = item
                else:
                    free[pipe] += item.cycles
                    self._end(item, start, free[pipe])
            queue.popleft()
        return len(queue) < waiting

    def resume(self, pipe: Pipe, time: float) -> None:
        """Go on from a copy whose bytes had all moved by `time`, or a barrier that all reached."""
        task, self.held[pipe] = self.held[pipe], None
        assert task
        start = self.free[pipe] if task.gm_bytes else time
        self.free[pipe] = max(time, start + task.cycles)
        self._end(task, start, self.free[pipe] + (pipe is not S) * costs.COPY_LATENCY_CYCLES)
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


def replay(journal: Journal, soc: SoC, observer: Observer | None = None) -> tuple[CoreTime, ...]:
    """Return the time of each core that was given a block."""
    bus, tasks = Bus(soc), [_price(work) for work in journal.works]
    cores = [_Replay(i, steps, tasks, bus, observer) for i, steps in sorted(journal.steps.items())]
    for core in cores:
        core.advance()
    while True:
        while moved := bus.next_moved():
            time, index, pipe = moved
            cores[index].resume(pipe, time)
        if not cores or not all(core.held[S] for core in cores):
            return tuple(core.result() for core in cores)
        last_arrival = max(core.free[S] for core in cores)
        for core in cores:
            core.resume(S, last_arrival)
