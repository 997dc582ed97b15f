"""GM's bandwidth, which the copies that are under way share."""

import math
from heapq import heappop, heappush

from ascot.sim.pipes import MTE2, MTE3, Pipe
from ascot.sim.soc import SoC
from ascot.sim.timing.costs import BANDWIDTHS


def chip_bytes_per_cycle(soc: SoC) -> float:
    """What all cores together can move."""
    return BANDWIDTHS[soc.architecture].chip_bytes_per_second / (soc.megahertz * 1e6)


class _Direction:
    """The loads, or the stores. All move at one rate, so one odometer serves them all."""

    def __init__(self, pipe: Pipe, most: float) -> None:
        self.pipe = pipe
        self.most = self.rate = most
        self.moved = 0.0
        self.copies: list[tuple[float, int]] = []  # a heap of (the reading at its end, core)

    def cycles_left(self) -> float:
        return max(self.copies[0][0] - self.moved, 0) / self.rate if self.copies else math.inf


class Bus:
    """Takes copies with their starting times, and gives them back in the order that they end."""

    def __init__(self, soc: SoC, store_weight: float) -> None:
        """A stored byte takes `store_weight` times the bandwidth of a loaded one."""
        self._store_weight = store_weight
        bandwidth = BANDWIDTHS[soc.architecture]
        self._total = chip_bytes_per_cycle(soc)
        self._loads = _Direction(MTE2, bandwidth.load_bytes_per_cycle)
        self._stores = _Direction(MTE3, bandwidth.store_bytes_per_cycle)
        self._requests: list[tuple[float, int, Pipe, int]] = []
        self._now = 0.0

    def request(self, start: float, core: int, pipe: Pipe, size: int) -> None:
        """Have `size` bytes start to move at `start`, which is not in the past."""
        heappush(self._requests, (start, core, pipe, size))

    def next_moved(self) -> tuple[float, int, Pipe] | None:
        """Run until a copy's last byte has moved. Return the time, its core and its pipe."""
        loads, stores, requests = self._loads, self._stores, self._requests
        while requests or loads.copies or stores.copies:
            self._share()
            first = loads if loads.cycles_left() <= stores.cycles_left() else stores
            end = self._now + first.cycles_left()
            if not requests or end <= requests[0][0]:
                self._run_until(end)
                return end, heappop(first.copies)[1], first.pipe
            start, core, pipe, size = heappop(requests)
            self._run_until(start)
            direction = loads if pipe is MTE2 else stores
            heappush(direction.copies, (direction.moved + size, core))
        return None

    def _share(self) -> None:
        """If the copies want more than there is, slow them all by the same factor."""
        loads, stores = self._loads, self._stores
        wanted = loads.most * len(loads.copies)
        wanted += stores.most * len(stores.copies) * self._store_weight
        granted = self._total / max(wanted, self._total)
        loads.rate, stores.rate = loads.most * granted, stores.most * granted

    def _run_until(self, time: float) -> None:
        for direction in (self._loads, self._stores):
            direction.moved += (time - self._now) * direction.rate
        self._now = time
