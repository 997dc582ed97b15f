"""What the blocks of one launch share."""

import itertools
from array import array
from typing import Any

from ascot import _machine
from ascot.sim.findings import Kind, Site
from ascot.sim.launch import Launch
from ascot.sim.pipes import PIPES, Footprint, Journal
from ascot.sim.scheduler import Scheduler
from ascot.sim.soc import ARCH_950
from ascot.sim.timing.costs import VECTOR_START_CYCLES

# Loops that get nowhere are a deadlock after this many cached reads, or a twentieth as many others.
PATIENCE = 2_000_000

_MAX_FOOTPRINTS = 1 << 14


class Grid(_machine.Grid):
    """The machine holds GM's history. This adds the launch's record and its blocks' turns."""

    def __init__(
        self, launch: Launch, ub_bytes: int, auto_sync: bool, allowed: frozenset[str]
    ) -> None:
        blocks, cores = launch.blocks, launch.device_cores
        is_950 = launch.soc.architecture is ARCH_950
        super().__init__(
            *(blocks, cores, len(PIPES), [ub_bytes], auto_sync),
            *(is_950, VECTOR_START_CYCLES, PATIENCE),
        )
        self.launch, self.ub_bytes, self.allowed = launch, ub_bytes, allowed
        self.scheduler = Scheduler(blocks, cores)
        self.error: BaseException | None = None
        self.warned: set[tuple[Kind, Site]] = set()
        self.finished: set[int] = set()
        # The state of the calls by which cores wait for one another, each under its own key.
        self.meetings: dict[Any, Any] = {}
        self.meeting_numbers = itertools.count(1)
        self.footprints: dict[Footprint, int] = {}
        self.uncached_sizes: dict[str, int] = {}  # by the array's label

    def add_footprint(self, footprint: Footprint) -> int:
        """Return a new footprint's number. Past a limit it is 0, and no conflicts are found."""
        if len(self.footprints) == _MAX_FOOTPRINTS:
            return 0
        return self.footprints.setdefault(footprint, len(self.footprints) + 1)

    def close(self) -> None:
        """Put the journal into the launch's record."""
        works, steps = self.journal()
        self.launch.journal = Journal(
            [(PIPES[pipe], name, site, size, width) for pipe, name, site, size, width in works],
            {core: array("i", each) for core, each in steps.items()},
            list(self.footprints),
            sum(self.uncached_sizes.values()),
        )
