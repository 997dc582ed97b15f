"""One vector core running one block: its memories, its pipes, and the checks on each access."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ascot.base.integers import round_up
from ascot.sim.checks.polling import PollWatch
from ascot.sim.checks.races import History, runs_of
from ascot.sim.checks.spans import Runs
from ascot.sim.findings import Finding, KernelError, Kind, Site, api, brief, spelled
from ascot.sim.memory import Buffer, GlobalArray, Reservation, UnifiedBuffer
from ascot.sim.pipes import QUEUED_PIPES, Instruction, Pipe, Pipes, S, Signal, V
from ascot.sim.soc import BLOCK_BYTES, CACHE_LINE_BYTES
from ascot.sim.support import DTYPES, PARTLY_MODELLED

if TYPE_CHECKING:
    from ascot.sim.launch import Grid

_MAX_LOGGED_SCALARS = 65536
_DEBUGGER_PROMPTS = "<string>", "<stdin>"
# (line, memory, element size, whether it writes) -> addresses
_ScalarLog = defaultdict[tuple[Site, Buffer | GlobalArray, int, bool], list[int]]


class _Running(threading.local):
    core: Core | None = None


running = _Running()


class Core:
    """The state of one block. The front end keeps `site` at the kernel line being run."""

    def __init__(self, grid: Grid, index: int) -> None:
        self.grid = grid
        self.index = index
        self.soc = grid.launch.soc
        self.architecture = self.soc.architecture
        self.site = grid.site
        self.site_is_given = False  # set by a front end whose kernels are not Python
        self.respell: Callable[[str], str] = str  # puts findings in such a front end's names
        self.cpp_name: Callable[[str], str] | None = None
        self.modes: dict[str, Any] = {}
        self._mode_sites: dict[str, tuple[Site, str]] = {}
        self.registers: dict[str, Any] = {}
        self.ub_bytes = grid.ub_bytes
        self.known_sites = grid.known_sites
        self.ub = UnifiedBuffer(grid.ub_bytes)
        self.pipes = Pipes(index, grid.auto_sync, grid.launch.journal, index % grid.cores)
        self.instruction = Instruction(0, S, "", self.site, index)
        self.flags: dict[tuple[Pipe, Pipe, int], Signal] = {}
        self.allocated: dict[Buffer, Site] = {}
        self.tpipe: Any = None
        self.ub_history = History(self.pipes)
        self.gm_history = History(self.pipes)
        self._poll_watch = PollWatch()
        self._dtypes = DTYPES[self.architecture]
        self._scalars: _ScalarLog = defaultdict(list)

    def fail(self, kind: Kind, message: str, fix: str = "", site: Site | None = None) -> NoReturn:
        """Stop the launch with an error, at the current line unless `site` is given."""
        self.settle_scalars()  # a fault among those came first
        error = KernelError(self._finding(kind, site or self.site, message, fix))
        if error.file not in _DEBUGGER_PROMPTS:  # a slip there need not end the launch
            self.grid.error = self.grid.error or error
        raise error

    def warn(self, kind: Kind, message: str, fix: str = "", site: Site | None = None) -> None:
        """Add a warning to the launch, once for each kind and line."""
        site = site or self.site
        if (kind, site) not in self.grid.warned:
            self.grid.warned.add((kind, site))
            self.grid.launch.warnings.append(self._finding(kind, site, message, fix))

    def fail_or_allow(self, kind: Kind, message: str, fix: str = "") -> None:
        """Stop the launch with an error, or only warn if this kind is allowed."""
        self.fail(kind, message, fix)

    def set_mode(self, name: str, value: Any, undo: str) -> None:
        """Set a mode that outlives the kernel unless the API call `undo` clears it."""
        self.modes[name], self._mode_sites[name] = value, (self.site, undo)

    def clear_mode(self, name: str) -> None:
        """Put a mode back to its default."""
        self.modes.pop(name, None)

    @property
    def ub_top(self) -> int:
        """The end of the last buffer in UB."""
        return self.ub.top

    @property
    def instruction_name(self) -> str:
        """The Python name of the instruction that is being issued."""
        return self.instruction.name

    def issue_vector(self, name: str, cycles: float, conflict_cycles: float = 0) -> None:
        """Start a vector instruction. It takes `cycles`, and bank conflicts add to that."""
        self.issue(V, name, cycles, conflict_cycles)  # type: ignore[arg-type]

    def scalar_waits_for_vector(self) -> None:
        """Make S wait for the current vector instruction, as reading its result does."""
        self.pipes.stall(S, V, self.instruction.tick)

    def _finding(self, kind: Kind, site: Site, message: str, fix: str) -> Finding:
        return Finding(
            kind,
            *site,
            self.index,
            *(self.respell(spelled(text, self.cpp_name)) for text in (message, fix)),
        )

    def require(self, name: str, dtype: str) -> None:
        """Fail unless this SoC has instruction `name` for `dtype`."""
        dtypes = self._dtypes[name]
        if dtype not in dtypes:
            has = f" for {dtype}, only for {', '.join(dtypes)}" if dtypes else ""
            if name in PARTLY_MODELLED.get(self.architecture, ()):
                self.fail("unsupported", f"The simulator does not model {name}{has}.")
            self.fail("unsupported", f"The {self.soc.family} has no {name}{has}.")

    def reserve(self, reservation: Reservation) -> None:
        """Lay buffers out in UB."""
        self.ub.reserve(reservation)
        if self.index == 0:
            self.grid.launch.layout = list(self.ub.reservations)
        self.require_free_ub(0, "")

    def require_free_ub(self, size: int, user: str) -> None:
        """Fail unless the top `size` bytes of UB, which `user` works in, hold no buffer."""
        capacity = self.ub.size - size
        if self.ub.top > capacity:
            table, fix = self.ub.explain_overflow(capacity)
            rest = f", of which {user} needs the top {size} left free" if size else ""
            message = f"Buffers need {self.ub.top} bytes, but UB has {self.ub.size}{rest}:\n{table}"
            self.fail("ub-overflow", message, fix)

    def issue(self, pipe: Pipe, name: str, size: int, width: int = 1) -> None:
        """Start the instruction that the next `touch_ub` and `touch_gm` calls belong to."""
        if self._scalars:
            self.settle_scalars()
        self.instruction = self.pipes.issue(pipe, name, self.site, size, width)

    def signal(self, pipe: Pipe) -> Signal:
        """Set a flag behind `pipe`'s work so far."""
        if self._scalars:
            self.settle_scalars()
        return self.pipes.signal(pipe, self.site)

    def wait(self, pipe: Pipe, signal: Signal) -> None:
        """Make `pipe` wait for a flag."""
        if self._scalars:
            self.settle_scalars()
        self.pipes.wait(pipe, signal)

    def drain(self, pipe: Pipe | None) -> None:
        """Put a barrier on one pipe, or with None on all."""
        self.settle_scalars()
        self.pipes.drain(pipe)

    def check_ub(self, buffer: Buffer, start: int, end: int, what: str) -> None:
        """Fail unless `buffer` is still held and contains [start, end)."""
        if buffer.released:
            message = f"{what} uses {buffer.label}, which was freed at {brief(buffer.released)}."
            self.fail("queue", message, "free the tensor after its last use.")
        if start < buffer.start or end > buffer.end:
            self.fail(
                "out-of-bounds",
                f"{what} touches bytes [{start - buffer.start}, {end - buffer.start}) of "
                f"{buffer.label}, which has {buffer.end - buffer.start} bytes.",
                "check the count and the offset (elements) against the buffer's size (bytes).",
            )

    def touch_ub(self, buffer: Buffer, runs: Runs, writes: bool) -> None:
        """Check and record the current instruction's access to UB."""
        self.check_ub(buffer, runs[0][0], runs[-1][1], self.instruction.name)
        self._order(self.ub_history, buffer, runs, writes)

    def check_gm(self, array: GlobalArray, start: int, end: int, what: str, writes: bool) -> None:
        """Fail unless addresses [start, end) lie in `array`; warn if only in its padding."""
        if writes and not array.writeable:
            self.fail("invalid-argument", f"{what} writes {array.label}, which is read-only.")
        if array.start <= start and end <= array.end:
            return
        start, end = start - array.start, end - array.start
        message = (
            f"{what} {'writes' if writes else 'reads'} bytes [{start}, {end}) of {array.label}."
        )
        if start < 0 or end > round_up(array.data.size, BLOCK_BYTES):
            self.fail(
                "out-of-bounds", message, "check this core's offset and its last tile's size."
            )
        self.warn(
            "padded-access",
            f"{message} That is safe only if the allocation is padded to whole blocks.",
            "move the tail with data_copy_pad.",
        )

    def touch_gm(self, array: GlobalArray, runs: Runs, writes: bool) -> None:
        """Check and record the current instruction's access to GM."""
        self.check_gm(array, runs[0][0], runs[-1][1], self.instruction.name, writes)
        if runs[-1][1] > array.end:
            runs = [(start, min(end, array.end)) for start, end in runs if start < array.end]
        if runs:
            self._order_gm(array, runs, writes)

    def log_scalar(
        self, memory: Buffer | GlobalArray, address: int, size: int, writes: bool
    ) -> None:
        """Note a scalar access that is in bounds. Its order is checked later, with its fellows.

        Nothing changes between two instructions or synchronisations, so that loses nothing.
        """
        addresses = self._scalars[self.site, memory, size, writes]
        addresses.append(address)
        if len(addresses) >= _MAX_LOGGED_SCALARS:
            self.settle_scalars()

    def settle_scalars(self) -> None:
        """Issue and check the scalar accesses logged so far."""
        scalars, self._scalars = self._scalars, defaultdict(list)
        for (site, memory, size, writes), addresses in scalars.items():
            name = "set_value" if writes else "get_value"
            in_gm = isinstance(memory, GlobalArray)
            if in_gm or not self.grid.auto_sync:
                runs = _runs(addresses, size)
            else:
                runs = ((min(addresses), max(addresses) + size),)
            if self.grid.auto_sync:
                self._await_rivals(self.gm_history if in_gm else self.ub_history, runs, writes)
            self.instruction = self.pipes.issue(S, name, site, len(addresses), 1)
            if isinstance(memory, GlobalArray):
                self._order_gm(memory, runs, writes, len(addresses))
            elif not self.grid.auto_sync:
                self._order(self.ub_history, memory, runs, writes)

    def _await_rivals(self, history: History, runs: Runs, writes: bool) -> None:
        """Spend the time of the events that auto-sync puts before scalar accesses."""
        pipes = self.pipes
        for pipe in QUEUED_PIPES:
            if pipes.issued[pipe] > pipes.awaited[pipe]:
                pipes.stall(S, pipe, history.last_conflict(pipe, runs, writes))

    def _order(self, history: History, at: Buffer | GlobalArray, runs: Runs, writes: bool) -> None:
        now = self.instruction
        if conflict := history.record(now, runs, writes):
            message = conflict.describe(now, writes, at.label, at.start)
            self.fail("race", message, conflict.missing_event(now), now.site)

    def _order_gm(self, array: GlobalArray, runs: Runs, writes: bool, accesses: int = 1) -> None:
        now, caches = self.instruction, self.grid.caches
        if self._poll_watch.stalls(runs, writes, accesses):
            self.fail(
                "deadlock",
                f"{now.name} keeps reading the same bytes of {array.label}, and the core writes "
                "nothing. If it waits for another core, that one cannot run until this one stops.",
                "wait with sync_all, not by polling GM.",
                now.site,
            )
        if conflict := self.grid.history.find(runs, writes):
            message = conflict.describe(now, writes, array.label, array.start)
            fix = "give each core its own range, or put sync_all between the two."
            self.fail("gm-race", message, fix, now.site)
        self._order(self.gm_history, array, runs, writes)
        if writes and now.pipe is S and (conflict := caches.store(now, array, runs)):
            self.fail(
                "gm-race",
                f"set_value stores into the cache line at bytes [{conflict.start - array.start}, "
                f"{conflict.end - array.start}) of {array.label}.\nSo does core "
                f"{conflict.earlier.core} at {brief(conflict.earlier.site)}. Each core writes the "
                "whole line back, over the other's value.",
                f"keep cores' scalars {CACHE_LINE_BYTES} bytes apart, or use data_copy_pad.",
                now.site,
            )
        if not writes and caches.dirty.pages and (store := caches.unseen_by(now, runs)):
            self.warn(
                "stale-cache",
                f"{now.name} reads what core {store.core} stored in {array.label} at "
                f"{brief(store.site)}. On a chip that value may still be in the core's data cache.",
                "call data_cache_clean_and_invalid after the store.",
                now.site,
            )

    def finish(self) -> None:
        """Finish the block's work before the core's next, and report what it left behind."""
        self.drain(None)
        for buffer, site in self.allocated.items():
            self.warn("leak", f"{buffer.label} is never freed.", "call free_tensor.", site)
        for name in self.modes:
            site, undo = self._mode_sites[name]
            message = f"The {name} stays set into the next kernel."
            self.warn("leak", message, f"call {api(undo)} before the kernel ends.", site)
        for (source, target, number), signal in self.flags.items():
            message = (
                f"Flag {number} of {source.name}_{target.name} stays set into the next kernel."
            )
            self.warn("leak", message, "wait for it before the kernel ends.", signal.site)


def _runs(addresses: list[int], size: int) -> Runs:
    if len(addresses) == 1:
        return ((addresses[0], addresses[0] + size),)
    return runs_of(np.array(addresses), size)
