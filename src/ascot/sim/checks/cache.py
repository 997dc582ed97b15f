"""The cores' data caches, which scalar stores to GM pass through and nothing keeps coherent."""

from ascot.sim.checks.races import Conflict
from ascot.sim.checks.spans import Runs, Spans
from ascot.sim.memory import GlobalArray
from ascot.sim.pipes import Instruction, S
from ascot.sim.soc import CACHE_LINE_BYTES

_CLEANED = 0  # stands in for the tick of a store whose line has been written back


def lines_of(array: GlobalArray, runs: Runs) -> Runs:
    """Widen address ranges to whole cache lines. On a device every array starts on a line."""
    lines: list[tuple[int, int]] = []
    origin, first, last = array.start, 0, -1
    for start, end in runs:
        if end > last:
            start -= (start - origin) % CACHE_LINE_BYTES
            if start > last:
                lines.append((first, last))
                first = start
            last = end + (origin - end) % CACHE_LINE_BYTES
    return [*lines[1:], (first, min(last, array.end))]


class DataCaches:
    """Which core holds each line, and which stored bytes have not reached GM yet."""

    def __init__(self) -> None:
        self.lines: Spans[Instruction] = Spans()
        self.dirty: Spans[Instruction] = Spans()
        # For each core that has stored, where in each array it may have lines to write back.
        self._extents: dict[int, dict[GlobalArray, tuple[int, int]]] = {}

    def _only(self, core: int) -> bool:
        return self._extents.keys() <= {core}

    def store(self, store: Instruction, array: GlobalArray, runs: Runs) -> Conflict | None:
        """Note scalar stores, or return another core's store into one of their lines."""
        core, lines = store.core, lines_of(array, runs)
        if not self._only(core) and (found := self.lines.find(lines, lambda s: s.core != core)):
            return Conflict(*found, True)
        self.lines.put_all(lines, store)
        self.dirty.put_all(runs, store)
        extents = self._extents.setdefault(core, {})
        low, high = extents.get(array, lines[0])
        extents[array] = min(low, lines[0][0]), max(high, lines[-1][1])
        return None

    def unseen_by(self, reader: Instruction, runs: Runs) -> Instruction | None:
        """Return a store to these bytes that is still in a cache which `reader` cannot see."""
        if reader.pipe is S and self._only(reader.core):
            return None
        found = self.dirty.find(runs, lambda s: s.core != reader.core or reader.pipe is not S)
        return found and found[2]

    def clean(self, core: int, lines: Runs | None) -> None:
        """Write back some lines of a core's cache, or all of them."""
        if lines is None:
            extents = self._extents.get(core, {})
            lines = list(extents.values())
            extents.clear()
        for low, high in lines:
            for start, end, store in self.lines.overlapping(low, high):
                if store.core == core:
                    start, end = max(start, low), min(end, high)
                    self.lines.put(start, end, store._replace(tick=_CLEANED))
                    self.dirty.put(start, end, None)

    def pass_barrier(self) -> None:
        """Let other cores store into the lines that were written back before this barrier."""
        for start, end, store in self.lines.items():
            if store.tick == _CLEANED:
                self.lines.put(start, end, None)
