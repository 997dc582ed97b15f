"""The handles that stand for contexts, streams and events in a program."""

import itertools
from typing import Generic, TypeVar

from ascot.ascendc.loader.host import Caller, caller, host_fail
from ascot.sim.findings import brief

T = TypeVar("T")

# None is used twice, or for two kinds, so a stale or mistaken one is known for what it is.
_numbers = itertools.count(0xAC10_0000, 64)


class Handles(Generic[T]):
    """The objects of one kind, which `noun` names."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._destroyed: dict[int, Caller] = {}
        self.live: dict[int, T] = {}

    def add(self, value: T) -> int:
        """Return a handle for a new object."""
        handle = next(_numbers)
        self.live[handle] = value
        return handle

    def find(self, handle: int) -> T:
        """Return a handle's object, or raise a finding at the calling line."""
        noun = self._noun
        if handle in self._destroyed:
            message = f"This {noun} was destroyed at {brief(self._destroyed[handle].site)}."
            host_fail("invalid-argument", message, "destroy it once, after its last use.")
        if handle not in self.live:
            fix = f"get one from aclrtCreate{noun.title()} first."
            host_fail("invalid-argument", f"This value is no {noun}.", fix)
        return self.live[handle]

    def destroy(self, handle: int) -> T:
        """Return a handle's object for the last time."""
        value = self.find(handle)
        self._destroyed[handle] = caller()
        del self.live[handle]
        return value
