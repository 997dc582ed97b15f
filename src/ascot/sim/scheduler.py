"""Running a launch's blocks one at a time, in a fixed order, while they wait for one another.

Blocks run on the launching thread, where debuggers work. When that block has to wait, it gives the
later ones a thread each, and lets them run in turn until it can go on.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial


class _Abandoned(BaseException):
    """Unwinds a block that is waiting when the launch has already failed."""


@dataclass
class _Wait:
    ready: Callable[[], bool]
    # A loop that reads GM may end by itself, so it gets turns even when nothing has changed.
    is_loop: bool
    hopeless: bool = False


class _Follower:
    """A block on a thread of its own, which runs only while the launching thread waits for it."""

    def __init__(self, run: Callable[[], None]) -> None:
        self.done = False
        self.wait = _Wait(lambda: True, False)
        self._failure: BaseException | None = None
        self._turn, self._turn_over = threading.Lock(), threading.Lock()
        self._turn.acquire()
        self._turn_over.acquire()
        self._abandoned = False
        self._thread = threading.Thread(target=self._main, args=(run,), daemon=True)
        self._thread.start()

    def _main(self, run: Callable[[], None]) -> None:
        try:
            self._await_turn()
            run()
        except BaseException as failure:  # It is raised again on the launching thread.
            self._failure = failure
        self.done = True
        self._turn_over.release()

    def _await_turn(self) -> None:
        if not self._abandoned:
            self._turn.acquire()
        if self._abandoned:
            raise _Abandoned

    def advance(self) -> None:
        """Run the block until it waits again or ends."""
        self._turn.release()
        self._turn_over.acquire()
        if self._failure:
            raise self._failure

    def pause(self) -> None:
        """Give the turn back. The block's own thread calls this."""
        if not self._abandoned:
            self._turn_over.release()
        self._await_turn()

    def abandon(self) -> None:
        """Unwind the block if it waits. One that an interrupt caught mid-turn is left to stop."""
        self._abandoned = True
        if self._turn.locked():
            self._turn.release()
        self._thread.join(timeout=1)


class Scheduler:
    """Starts blocks in order, with at most one on each core."""

    def __init__(self, blocks: int, cores: int) -> None:
        self._blocks, self._cores = blocks, cores
        self._started = 0
        self._followers: list[_Follower] = []
        self._turn: _Follower | None = None

    def run(self, run_block: Callable[[int], None]) -> None:
        """Run every block, and raise the first error."""
        self._run_block = run_block
        try:
            while self._followers or self._started < self._blocks:
                if not self._followers:
                    self._started += 1
                    run_block(self._started - 1)
                elif not (self._round(self._cores) or self._spin()):
                    self._followers[0].wait.hopeless = True
                    self._advance(self._followers[0])
        finally:
            del self._run_block
            for follower in self._followers:
                follower.abandon()

    def wait(self, ready: Callable[[], bool], is_loop: bool = False) -> bool:
        """Let the other blocks run until `ready()`. Return False if that can never be."""
        if follower := self._turn:
            wait = follower.wait = _Wait(ready, is_loop)
            follower.pause()
            return not wait.hopeless
        while True:
            moved = self._round(self._cores - 1)
            if ready():
                return True
            if not moved:
                spun = self._spin()
                if is_loop or not spun:
                    return is_loop

    def _advance(self, follower: _Follower) -> None:
        self._turn = follower
        follower.advance()
        self._turn = None
        if follower.done:
            self._followers.remove(follower)
            follower.abandon()

    def _round(self, room: int) -> bool:
        """Give a turn to each block that can use one, and say whether any could."""
        moved = False
        for follower in list(self._followers):
            if follower.wait.ready():
                moved = True
                self._advance(follower)
        while self._started < self._blocks and len(self._followers) < room:
            moved = True
            self._followers.append(_Follower(partial(self._run_block, self._started)))
            self._started += 1
            self._advance(self._followers[-1])
        return moved

    def _spin(self) -> bool:
        loops = [follower for follower in self._followers if follower.wait.is_loop]
        for follower in loops:
            self._advance(follower)
        return bool(loops)
