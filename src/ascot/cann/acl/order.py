"""The order of work on streams, and the races that a missing synchronisation leaves.

Work is done as soon as it is queued, so that a finding has the queuing line on its stack. But it
counts as unfinished for the host, and for any other stream, until that has waited for it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ascot.ascendc.loader.faults import describe, host_fail_or_allow
from ascot.ascendc.loader.heap import Allocation, heap
from ascot.ascendc.loader.host import Caller, caller
from ascot.sim.findings import brief

Clock = dict["Stream", int]  # how many tasks of each stream are known to be finished


class Region(NamedTuple):
    """The bytes from `start` to `end` of an allocation."""

    allocation: Allocation
    start: int
    end: int


class _Task(NamedTuple):
    name: str
    number: int
    queued: Caller


# The last task of each stream to read, or to write, each region. The host has waited for none.
_unfinished: dict[Allocation, dict[tuple["Stream", int, int, bool], _Task]] = {}


def _regions(parts: Iterable[Allocation | Region]) -> list[Region]:
    return [Region(p, p.start, p.end) if isinstance(p, Allocation) else p for p in parts]


@dataclass(eq=False)
class _Waiter:
    clock: Clock = field(default_factory=dict)

    def wait_for(self, clock: Clock) -> None:
        """Order all that this does later after the tasks that `clock` counts."""
        for stream, number in clock.items():
            self.clock[stream] = max(self.clock.get(stream, 0), number)

    def _require_order(self, does: str, region: Region, writes: bool, fix: str) -> None:
        tasks = _unfinished.get(region.allocation, {})
        for (stream, start, end, wrote), task in tasks.items():
            overlaps = start < region.end and region.start < end
            if overlaps and (writes or wrote) and self.clock.get(stream, 0) < task.number:
                other = f"{task.name} ({brief(task.queued.site)})"
                doing = f"may still be {'writing' if wrote else 'reading'} it"
                message = f"{does} {describe(region.allocation)}, while {other} {doing}."
                host_fail_or_allow("race", message, fix)


class Stream(_Waiter):
    """A queue of tasks, which run in order."""

    def enqueue(
        self,
        name: str,
        reads: Iterable[Allocation | Region] = (),
        writes: Iterable[Allocation | Region] = (),
    ) -> None:
        """Note a task that the calling line queues, and check it against other streams' tasks."""
        self.wait_for(host.clock)
        self.clock[self] = self.clock.get(self, 0) + 1
        fix = "use one stream, or order the two with aclrtRecordEvent and aclrtStreamWaitEvent."
        for parts, writing in ((reads, False), (writes, True)):
            for region in _regions(parts):
                allocation, start, end = region
                does = f"On another stream, {name} {'writes' if writing else 'reads'}"
                self._require_order(does, region, writing, fix)
                task = _Task(name, self.clock[self], caller())
                _unfinished.setdefault(allocation, {})[self, start, end, writing] = task
                heap().watch(allocation, partial(_watch, allocation))


class _Host(_Waiter):
    """The program's own code."""

    def wait_for(self, clock: Clock) -> None:
        super().wait_for(clock)
        for allocation, tasks in list(_unfinished.items()):
            for key in [key for key in tasks if tasks[key].number <= self.clock.get(key[0], 0)]:
                del tasks[key]
            if not tasks:
                del _unfinished[allocation]
                heap().watch(allocation, None)

    def wait_for_all(self) -> None:
        """Wait for every stream."""
        for stream in {key[0] for tasks in _unfinished.values() for key in tasks}:
            self.wait_for(stream.clock)

    def access(self, does: str, region: Region, writes: bool) -> None:
        """Check an access that takes place at once. `does` starts the message."""
        self._require_order(does, region, writes, "call aclrtSynchronizeStream first.")


host = _Host()


def _watch(allocation: Allocation, address: int, size: int, writes: bool) -> None:
    region = Region(allocation, address, address + size)
    host.access("This writes" if writes else "This reads", region, writes)
