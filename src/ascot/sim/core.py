"""One vector core running one block. The machine checks its accesses; this reports on them."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from ascot import _machine
from ascot.sim.allowing import allowed_on_line, with_way_to_allow
from ascot.sim.checks.faults import FAULTS, WARNINGS, Use
from ascot.sim.debugging import stop_in_pdb
from ascot.sim.findings import Finding, KernelError, Kind, Site, api, spelled
from ascot.sim.grid import Grid
from ascot.sim.memory import Reservation, tabulate

_DEBUGGER_PROMPTS = "<string>", "<stdin>"


class _Running:
    @property
    def core(self) -> "Core | None":
        """The core whose block this thread is running."""
        core: Core | None = _machine.running()
        return core


running = _Running()


class Core(_machine.Core):
    """The state of one block. The front end keeps `site` at the kernel line being run."""

    def __init__(self, grid: Grid, index: int) -> None:
        super().__init__(grid, index)
        self.grid = grid
        self.soc = grid.launch.soc
        self.architecture = self.soc.architecture
        self.ub_bytes = grid.ub_bytes
        self.ub_top = 0
        self.layout: dict[Reservation, None] = {}  # an ordered set
        self.tpipe: Any = None
        self.front_end: Any = None
        self.cpp_name: Callable[[str], str] | None = None  # spells marked names for C++
        self.modes: dict[str, Any] = {}
        self.registers: dict[str, Any] = {}
        self._mode_sites: dict[str, tuple[Site, str]] = {}

    def fail(self, kind: Kind, message: str, fix: str = "", site: Site | None = None) -> NoReturn:
        """Stop the launch with an error, at the current line unless `site` is given."""
        site = site or self.site
        self.settle()  # A race that was left open came first.
        error = KernelError(self._finding(kind, site, message, fix))
        if error.file not in _DEBUGGER_PROMPTS:  # A slip there need not end the launch.
            stop_in_pdb(error)
            self.grid.error = self.grid.error or error
        raise error

    def warn(self, kind: Kind, message: str, fix: str = "", site: Site | None = None) -> None:
        """Add a warning to the launch, once for each kind and line."""
        site = site or self.site
        if (kind, site) not in self.grid.warned:
            self._add_warning(self._finding(kind, site, message, fix, self.allows(kind, site)))

    def fail_or_allow(self, kind: Kind, message: str, fix: str = "", narrower: str = "") -> None:
        """Stop the launch, or only warn if this kind, or its `narrower` name, is allowed."""
        site = self.site
        if not (self.allows(kind, site) or self.allows(narrower, site)):
            self.fail(kind, message, with_way_to_allow(fix, narrower or kind))
        if (kind, site) not in self.grid.warned:
            self._add_warning(self._finding(kind, site, message, fix, True))

    def allows(self, kind: str, site: Site) -> bool:
        """Whether the user has allowed findings of this kind at this line."""
        return kind in self.grid.allowed or kind in allowed_on_line(site)

    def _add_warning(self, finding: Finding) -> None:
        self.grid.warned.add((finding.kind, (finding.file, finding.line)))
        self.grid.launch.warnings.append(finding)

    def _finding(
        self, kind: Kind, site: Site, message: str, fix: str, allowed: bool = False
    ) -> Finding:
        message, fix = spelled(message, self.cpp_name), spelled(fix, self.cpp_name)
        return Finding(kind, *site, self.index, message, fix, allowed=allowed)

    def answer(self, question: str, *details: Any) -> object:
        """Serve the machine, which calls this with a fault to report or a question to answer."""
        if question not in FAULTS:
            return (_QUESTIONS.get(question) or _machine.registry[question])(self, *details)
        kind, message, fix, allowable, narrower = FAULTS[question](*details)
        if kind in WARNINGS:
            self.warn(kind, message, fix)
        elif allowable:
            self.fail_or_allow(kind, message, fix, narrower)
        else:
            self.fail(kind, message, fix)
        return None

    def wait_until(self, ready: Callable[[], bool], is_loop: bool = False) -> bool:
        """Let the other blocks run until `ready()`. Return False if that can never be."""
        try:
            return self.grid.scheduler.wait(ready, is_loop)
        except BaseException as failure:  # Another block's error must get past this kernel's code.
            self.grid.error = self.grid.error or failure
            raise

    def _let_others_run(self) -> None:
        grid, progress = self.grid, self.grid.progress
        self.wait_until(lambda: grid.progress != progress, is_loop=True)

    def set_mode(self, name: str, value: Any, undo: str) -> None:
        """Set a mode that outlives the kernel unless the API call `undo`, if any, clears it."""
        self.modes[name], self._mode_sites[name] = value, (self.site, undo)

    def clear_mode(self, name: str) -> None:
        """Put a mode back to its default."""
        self.modes.pop(name, None)

    def reset_modes(self) -> None:
        """Put every mode back to its default, with the register of the same name."""
        for name in self.modes:
            self.registers.pop(name, None)
        self.modes.clear()
        self.set_store_use(Use.WRITE)
        for into_ub in (False, True):
            self.set_copy_loops(into_ub, [])

    def reserve(self, reservation: Reservation) -> None:
        """Lay buffers out in UB."""
        if reservation not in self.layout:
            self.layout[reservation] = None
            _, start, buffers, size = reservation
            self.ub_top = max(self.ub_top, start + buffers * size)
            if self.index == 0:
                self.grid.launch.layout = list(self.layout)
        if self.ub_top > self.ub_bytes:
            self.require_free_ub(0, "")

    def clear_layout(self) -> None:
        """Forget the buffers' places. UB's bytes stay."""
        self.layout.clear()
        self.ub_top = 0

    def require_free_ub(self, size: int, user: str) -> None:
        """Fail unless the top `size` bytes of UB, which `user` works in, hold no buffer."""
        capacity = self.ub_bytes - size
        if self.ub_top > capacity:
            table = tabulate(self.layout)
            # The buffers that would be laid out next are unknown, so no tile size is sure to fit.
            fix = (
                f"use smaller tiles or fewer buffers. These, and any that are laid out later, must "
                f"fit in {capacity} bytes; check that the tiling counts each one at its own dtype."
            )
            rest = f", of which {user} needs the top {size} left free" if size else ""
            message = (
                f"Buffers need {self.ub_top} bytes, but UB has {self.ub_bytes}{rest}:\n{table}"
            )
            self.fail("ub-overflow", message, fix)

    def finish(self) -> None:
        """Finish the block's work before the core's next, and report what it left behind."""
        self.end_block()
        for name in self.modes:
            site, undo = self._mode_sites[name]
            if undo:
                message = f"The {name} stays set into the next kernel."
                self.warn("leak", message, f"call {api(undo)} before the kernel ends.", site)
        self.grid.finished.add(self.index)


_QUESTIONS: dict[str, Callable[..., object]] = {
    "let_others_run": Core._let_others_run,
    "allows_gm_race": lambda core: core.allows("gm-race", core.site),
}

Body = Callable[[Core], object]


def run_blocks(grid: Grid, body: Body, site: Site) -> None:
    """Call `body` on a core for each block, and raise the first error."""

    def run_block(index: int) -> None:
        core = Core(grid, index)
        core.site = site
        _machine.set_running(core)
        try:
            with np.errstate(all="ignore"):  # Inf, NaN and wrapping are results, not faults.
                body(core)
            if grid.error:  # Foreign code, or the kernel itself, has caught it.
                raise grid.error
            core.finish()
        finally:
            _machine.set_running(None)
            core.tpipe = core.front_end = None  # They refer back to the core.

    try:
        grid.scheduler.run(run_block)
    finally:
        grid.close()
