"""The cores' data caches, which scalar stores to GM pass through and nothing keeps coherent."""

from ascot.sim.memory import GlobalArray
from ascot.sim.pipes import Instruction, S
from ascot.sim.races import Conflict, Runs
from ascot.sim.soc import CACHE_LINE_BYTES, round_up
from ascot.sim.spans import Spans

_CLEANED = 0  # stands in for the tick of a store whose line has been written back


def line_range(array: GlobalArray, start: int, end: int) -> tuple[int, int]:
    """Widen an address range to whole cache lines. On a device every array starts on a line."""
    first = start - (start - array.start) % CACHE_LINE_BYTES
    return first, min(array.start + round_up(end - array.start, CACHE_LINE_BYTES), array.end)


class DataCaches:
    """Which core holds each line, and which stored bytes have not reached GM yet."""

    def __init__(self) -> None:
        self.lines: Spans[Instruction] = Spans()
        self.dirty: Spans[Instruction] = Spans()

    def store(self, store: Instruction, array: GlobalArray, runs: Runs) -> Conflict | None:
        """Note scalar stores, or return another core's store into one of their lines."""
        lines = (0, 0)
        for start, end in runs:
            self.dirty.put(start, end, store)
            if end > lines[1]:
                lines = line_range(array, start, end)
                for first, last, other in self.lines.overlapping(*lines):
                    if other.core != store.core:
                        return Conflict(max(first, lines[0]), min(last, lines[1]), other, True)
                self.lines.put(*lines, store)
        return None

    def unseen_by(self, reader: Instruction, runs: Runs) -> Instruction | None:
        """Return a store to these bytes that is still in a cache which `reader` cannot see."""
        for run in runs:
            for _, _, store in self.dirty.overlapping(*run):
                if store.core != reader.core or reader.pipe is not S:
                    return store
        return None

    def clean(self, core: int, line: tuple[int, int] | None) -> None:
        """Write back one line of a core's cache, or all of them."""
        for start, end, store in self.lines.overlapping(*line) if line else self.lines.items():
            if store.core == core:
                cleaned = line or (start, end)
                self.lines.put(*cleaned, store._replace(tick=_CLEANED))
                self.dirty.put(*cleaned, None)

    def pass_barrier(self) -> None:
        """Let other cores store into the lines that were written back before this barrier."""
        for start, end, store in self.lines.items():
            if store.tick == _CLEANED:
                self.lines.put(start, end, None)
