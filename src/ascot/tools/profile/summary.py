"""A launch's modelled time, by pipe, by core and by source line."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from ascot.base.source_lines import source_line
from ascot.sim import Launch
from ascot.sim.findings import Site
from ascot.sim.pipes import PIPES, SYNC_ALL, Pipe
from ascot.sim.timing.bus import chip_bytes_per_cycle
from ascot.sim.timing.replay import CoreTime, Task, replay


@dataclass
class Line:
    """What one source line costs one pipe, summed over the cores."""

    site: Site
    pipe: Pipe
    instructions: int = 0
    cycles: float = 0

    @property
    def source(self) -> str:
        return source_line(*self.site).strip()


class Summary:
    """Every figure is modelled. `lines` has the hottest first."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.gm_bytes = 0
        # Summed over the cores: the cycles spent at sync_all, before the last core arrives.
        self.barrier_cycles = 0.0
        self._reached: defaultdict[int, float] = defaultdict(float)
        self._lines: dict[tuple[Site, Pipe], Line] = {}
        self.cores = replay(launch.journal, launch.soc, self._count)
        self.lines = sorted(self._lines.values(), key=lambda line: -line.cycles)
        self.last_core = max(range(len(self.cores)), key=lambda index: self.cores[index].cycles)
        self.cycles = self.cores[self.last_core].cycles
        self.microseconds = self.cycles / launch.soc.megahertz
        self.bandwidth_cycles = round(self.gm_bytes / chip_bytes_per_cycle(launch.soc))

    def _count(self, core: int, task: Task, start: float, end: float) -> None:
        key = task.site, task.pipe
        line = self._lines.get(key) or self._lines.setdefault(key, Line(*key))
        line.instructions += task.instructions
        line.cycles += end - start
        self.gm_bytes += task.gm_bytes
        if task.name == SYNC_ALL:
            self.barrier_cycles += start - self._reached[core]
        self._reached[core] = max(self._reached[core], end)

    def share(self, cycles: float, cores: int = 1) -> float:
        """`cycles`, spread over so many cores, as a part of the launch's time."""
        return cycles / (self.cycles * cores) if self.cycles else 0.0

    def pipe_shares(self, *cores: CoreTime) -> dict[str, float]:
        """The part of the launch for which each pipe is at work, on average over `cores`."""
        busy: defaultdict[str, int] = defaultdict(int)
        for core in cores:
            for pipe in PIPES:
                busy[pipe.name] += core.busy[pipe.name]
        return {name: self.share(cycles, len(cores)) for name, cycles in busy.items()}

    @property
    def limiting_pipe(self) -> str:
        """The busiest pipe of the core that finishes last."""
        busy = self.cores[self.last_core].busy
        return max(busy, key=busy.__getitem__)

    @property
    def balance(self) -> float:
        """The part of the launch that the average core does not spend waiting for the others."""
        total = sum(core.cycles for core in self.cores) - self.barrier_cycles
        return self.share(total, len(self.cores)) if total else 1.0

    def as_dict(self) -> dict[str, Any]:
        launch, cores = self.launch, self.cores
        return {
            "kernel": launch.kernel,
            "soc": launch.soc.name,
            "blocks": launch.blocks,
            "device_cores": launch.device_cores,
            "cycles": self.cycles,
            "microseconds": round(self.microseconds, 3),
            "limiting_pipe": self.limiting_pipe,
            "pipes": {name: round(part, 4) for name, part in self.pipe_shares(*cores).items()},
            "balance": round(self.balance, 4),
            "gm_bytes": self.gm_bytes,
            "bandwidth_cycles": self.bandwidth_cycles,
            "cores": [{"cycles": core.cycles, "busy": core.busy} for core in cores],
            "lines": [
                {
                    "file": line.site[0],
                    "line": line.site[1],
                    "source": line.source,
                    "pipe": line.pipe.name,
                    "instructions": line.instructions,
                    "cycles": round(line.cycles),
                }
                for line in self.lines
            ],
            "warnings": [str(finding) for finding in launch.warnings],
        }
