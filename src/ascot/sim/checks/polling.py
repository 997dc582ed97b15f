"""Noticing a loop that polls GM. Blocks run one at a time, so it would never end."""

from ascot.sim.checks.spans import Runs

# A few seconds of simulation: 2,000,000 scalar reads, or 100,000 copies.
PATIENCE = 2_000_000
_COST_OF_AN_INSTRUCTION = 19
_MAX_PLACES = 256


class PollWatch:
    """Counts a core's reads of GM since it last wrote there or read somewhere new."""

    def __init__(self) -> None:
        self._places: set[tuple[int, int]] = set()
        self._spent = 0

    def stalls(self, runs: Runs, writes: bool, accesses: int) -> bool:
        """Note an instruction's accesses, and say whether the core has got nowhere for too long."""
        place = runs[0][0], runs[-1][1]
        if writes or place not in self._places:
            if len(self._places) >= _MAX_PLACES:
                self._places.clear()
            self._places.add(place)
            self._spent = 0
        self._spent += _COST_OF_AN_INSTRUCTION + accesses
        return self._spent > PATIENCE
