"""A launch's modelled time, by pipe, by core and by source line."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from ascot.base.source_lines import source_line
from ascot.sim import Launch
from ascot.sim.findings import Site
from ascot.sim.pipes import MTE2, PIPES, Pipe
from ascot.sim.timing.bus import chip_bytes_per_cycle
from ascot.sim.timing.replay import CoreTime, Task, replay, store_weight


@dataclass
class Line:
    """What one source line costs one pipe, summed over the cores."""

    site: Site
    pipe: Pipe
    instructions: int = 0
    cycles: float = 0
    conflict_cycles: float = 0  # the part of `cycles` that conflicts in UB's banks add
    conflict: str = ""  # their kind

    @property
    def source(self) -> str:
        return source_line(*self.site).strip()


class Summary:
    """Every figure is modelled. `lines` has the hottest first."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.gm_bytes = self._loaded_bytes = 0
        # Summed over the cores: the cycles spent waiting for another core to arrive.
        self.barrier_cycles = 0.0
        self._reached: defaultdict[int, float] = defaultdict(float)
        self._lines: dict[tuple[Site, Pipe], Line] = {}
        self.cores = replay(launch.journal, launch.soc, self._count)
        self.lines = sorted(self._lines.values(), key=lambda line: -line.cycles)
        self.last_core = max(range(len(self.cores)), key=lambda index: self.cores[index].cycles)
        self.cycles = self.cores[self.last_core].cycles
        self.microseconds = self.cycles / launch.soc.megahertz
        stored = self.gm_bytes - self._loaded_bytes
        moved = self._loaded_bytes + stored * store_weight(launch.journal, self._loaded_bytes)
        self.bandwidth_cycles = round(moved / chip_bytes_per_cycle(launch.soc))

    def _count(self, core: int, task: Task, start: float, end: float) -> None:
        key = task.site, task.pipe
        line = self._lines.get(key) or self._lines.setdefault(key, Line(*key))
        line.instructions += task.instructions
        line.cycles += end - start
        self.gm_bytes += task.gm_bytes
        self._loaded_bytes += task.gm_bytes * (task.pipe is MTE2)
        if task.conflict.kind:
            line.conflict_cycles += task.conflict.cycles
            line.conflict = task.conflict.kind
        if task.meeting:
            self.barrier_cycles += max(start - self._reached[core], 0)
        self._reached[core] = max(self._reached[core], end)

    @property
    def conflicted_lines(self) -> list[Line]:
        """The lines that lose time to bank conflicts, with the worst first."""
        lines = [line for line in self.lines if line.conflict]
        return sorted(lines, key=lambda line: -line.conflict_cycles)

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
                    "conflict_cycles": round(line.conflict_cycles),
                    "conflict": line.conflict,
                }
                for line in self.lines
            ],
            "warnings": [str(finding) for finding in launch.warnings],
        }
