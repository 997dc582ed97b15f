"""What the blocks of one launch share."""

from array import array
from typing import Any

from ascot import _machine
from ascot.sim.findings import Kind, Site
from ascot.sim.launch import Launch
from ascot.sim.pipes import PIPES, Journal
from ascot.sim.scheduler import Scheduler
from ascot.sim.soc import ARCH_950
from ascot.sim.timing.costs import VECTOR_START_CYCLES

# Loops that get nowhere are a deadlock after this many cached reads, or a twentieth as many others.
PATIENCE = 2_000_000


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

    def close(self) -> None:
        """Put the journal into the launch's record."""
        works, steps = self.journal()
        self.launch.journal = Journal(
            [(PIPES[pipe], name, site, size, width) for pipe, name, site, size, width in works],
            {core: array("i", each) for core, each in steps.items()},
        )
