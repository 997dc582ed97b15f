"""Running a launch's blocks one at a time, in a fixed order, across `sync_all` barriers."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ascot.sim.checks.cache import DataCaches
from ascot.sim.checks.races import History, SharedHistory
from ascot.sim.core import Core, running
from ascot.sim.findings import Finding, KernelError, Kind, Site
from ascot.sim.memory import Reservation
from ascot.sim.pipes import SYNC_ALL, Journal, S
from ascot.sim.soc import MAX_BLOCKS, SoC
from ascot.sim.timing.replay import CoreTime, replay

Body = Callable[[Core], object]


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


class _Abandoned(BaseException):
    """Unwinds a core that waits at a barrier when the launch has already failed."""


class _Follower:
    """A core on a thread of its own, which runs only while core 0 waits for it."""

    def __init__(self, run: Callable[[], None]) -> None:
        self.done = False
        self.failure: BaseException | None = None
        self._turn = threading.Semaphore(0)
        self._turn_over = threading.Semaphore(0)
        self._abandoned = False
        self._thread = threading.Thread(target=self._main, args=(run,), daemon=True)
        self._thread.start()

    def _main(self, run: Callable[[], None]) -> None:
        try:
            self._await_turn()
            run()
        except BaseException as failure:  # raised again on the launching thread
            self.failure = failure
        self.done = True
        self._turn_over.release()

    def _await_turn(self) -> None:
        if not self._abandoned:
            self._turn.acquire()
        if self._abandoned:
            raise _Abandoned

    def advance(self) -> None:
        """Run the core to its next barrier or its end."""
        self._turn.release()
        self._turn_over.acquire()
        if self.failure:
            raise self.failure

    def pause(self) -> None:
        """On the core's own thread: stop at a barrier."""
        self._turn_over.release()
        self._await_turn()

    def abandon(self) -> None:
        """Unwind the core if it waits. One that an interrupt caught mid-turn is left to stop."""
        self._abandoned = True
        self._turn.release()
        self._thread.join(timeout=1)


@dataclass
class Grid:
    """The blocks of one launch, and what they share.

    Blocks run on the launching thread, where debuggers work. If block 0 reaches a barrier, it
    gives every other block a thread and lets each in turn catch up.
    """

    launch: Launch
    body: Body
    site: Site
    cores: int
    ub_bytes: int
    auto_sync: bool
    error: BaseException | None = None
    warned: set[tuple[Kind, Site]] = field(default_factory=set)
    # For the front end, which may remember here where its calls come from.
    known_sites: defaultdict[int, list[tuple[object, Site | None]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    history: SharedHistory = field(default_factory=SharedHistory)
    caches: DataCaches = field(default_factory=DataCaches)
    _followers: list[_Follower] = field(default_factory=list)
    _leader_done: bool = False

    def run(self) -> None:
        """Run every block, and raise the first error."""
        blocks = self.launch.blocks
        if not 1 <= blocks <= MAX_BLOCKS:
            message = f"A launch has 1 to {MAX_BLOCKS} blocks, not {blocks}."
            fix = "launch a block for each core, and loop over tiles inside it."
            raise KernelError(Finding("invalid-argument", *self.site, 0, message, fix))
        try:
            self._run_block(0)
            self._leader_done = True
            for index in range(1, blocks):
                if self._followers:
                    self._followers[index - 1].advance()
                else:
                    self._run_block(index)
        finally:
            for follower in self._followers:
                follower.abandon()

    def _run_block(self, index: int) -> None:
        running.core = core = Core(self, index)
        try:
            with np.errstate(all="ignore"):  # inf, NaN and wrapping are results, not faults
                self.body(core)
        finally:
            running.core = None
        if self.error:  # foreign code, or the kernel itself, caught it
            raise self.error
        core.finish()
        self._end_turn(core)

    def _end_turn(self, core: Core) -> None:
        if core.index < self.launch.blocks - 1:
            self.history.absorb(core.gm_history)
        core.gm_history = History(core.pipes)

    def sync_all(self, core: Core) -> None:
        """Drain `core` and block its thread until every block has done the same."""
        core.drain(None)
        blocks = self.launch.blocks
        if blocks > self.cores:
            message = f"sync_all waits for {blocks} blocks, but only {self.cores} run at a time."
            core.fail("deadlock", message, f"launch at most {self.cores} blocks.")
        if self._leader_done:
            _never_arrives(core, 0)
        core.issue(S, SYNC_ALL, 1)
        self._end_turn(core)
        if core.index:
            self._followers[core.index - 1].pause()
            return
        for index in range(len(self._followers) + 1, blocks):
            self._followers.append(_Follower(partial(self._run_block, index)))
        for index, follower in enumerate(self._followers, 1):
            try:
                follower.advance()
            except BaseException as failure:
                self.error = self.error or failure
                raise
            if follower.done:
                _never_arrives(core, index)
        self.history = SharedHistory()
        self.caches.pass_barrier()


def _never_arrives(core: Core, absent: int) -> None:
    core.fail(
        "deadlock",
        f"Core {core.index} waits at sync_all, but core {absent} ends without reaching it.",
        "call sync_all equally often on every core, those with no work included.",
    )
