"""The record of one launch."""

from dataclasses import dataclass, field
from functools import cached_property

from ascot.sim.findings import Finding
from ascot.sim.memory import Reservation
from ascot.sim.pipes import Journal
from ascot.sim.soc import SoC
from ascot.sim.timing.replay import CoreTime, replay


@dataclass
class Launch:
    """The record of one launch: the kernel's name, its block count, the SoC, and any warnings."""

    kernel: str
    blocks: int
    soc: SoC
    warnings: list[Finding] = field(default_factory=list)
    journal: Journal = field(default_factory=Journal, repr=False, compare=False)
    # Block 0's buffers, when it last laid one out.
    layout: list[Reservation] = field(default_factory=list, repr=False, compare=False)
    # All that the device has, with a block or without.
    device_cores: int = field(default=0, repr=False, compare=False)

    @cached_property
    def cores(self) -> tuple[CoreTime, ...]:
        """The modelled time of each core that had a block. Of c cores, block b runs on b % c."""
        return replay(self.journal, self.soc)

    @property
    def cycles(self) -> int:
        """The modelled cycles until the last core finishes."""
        return max((core.cycles for core in self.cores), default=0)
