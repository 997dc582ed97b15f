"""The cores' data caches, which scalar stores to GM pass through and nothing keeps coherent."""

from ascot.sim.memory import GlobalArray
from ascot.sim.pipes import Instruction, S
from ascot.sim.races import Conflict, Runs, find_later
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
        for start, end in runs:
            lines = line_range(array, start, end)
            for found in self.lines.overlapping(*lines):
                if found[2].core != store.core:
                    return Conflict(*found, True)
            self.lines.put(*lines, store)
            self.dirty.put(start, end, store)
        return None

    def unseen_by(self, reader: Instruction, runs: Runs) -> Instruction | None:
        """Return a store to these bytes that is still in a cache which `reader` cannot see."""
        for _, _, store in find_later(self.dirty, runs):
            if store.core != reader.core or reader.pipe is not S:
                return store
        return None

    def clean(self, core: int, lines: tuple[int, int] | None) -> None:
        """Write back the given lines of one core's cache, or all of them."""
        for start, end, store in list(
            self.lines.overlapping(*lines) if lines else self.lines.items()
        ):
            if store.core == core:
                self.lines.put(start, end, store._replace(tick=_CLEANED))
                self.dirty.put(start, end, None)

    def pass_barrier(self) -> None:
        """Let other cores store into the lines that were written back before this barrier."""
        for start, end, store in self.lines.items():
            if store.tick == _CLEANED:
                self.lines.put(start, end, None)
