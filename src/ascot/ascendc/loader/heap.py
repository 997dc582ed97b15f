"""The guarded heap: memory whose every raw load and store, from compiled code, is checked.

Each allocation has whole granules to itself, with a margin on both sides, so an address that is
a little outside one cannot be inside another. support.cc looks accesses up in the table of spans.
"""

import ctypes
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ascot.ascendc.loader.host import Caller
from ascot.ascendc.loader.support import support
from ascot.base.arrays import Array

# Kernels can use "device" memory, host code can use "host" memory, and both can use "shared".
Place = Literal["device", "host", "shared"]

_GRANULE_BYTES = 1 << 20
_MARGIN_BYTES = 1 << 18
_MOST_BYTES, _LEAST_BYTES = 1 << 38, 1 << 28  # of addresses; only what is touched takes memory
_HOST_READS, _HOST_WRITES, _KERNEL = 1, 2, 4
_RIGHTS = {"device": _KERNEL, "host": _HOST_READS | _HOST_WRITES}
_RIGHTS["shared"] = _RIGHTS["device"] | _RIGHTS["host"]


@dataclass(eq=False)
class Allocation:
    """One block of the heap. `name` says what it is, and `made` and `freed` where C++ did that."""

    start: int
    size: int
    name: str
    place: Place
    granules: range
    made: Caller | None = None
    freed: Caller | None = None
    live: bool = True
    # Called with the address, the size and whether it writes, when host code touches this.
    watcher: Callable[[int, int, bool], None] | None = None

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def data(self) -> Array:
        """Its bytes. They must not be used after it is freed."""
        return bytes_at(self.start, self.size)


def bytes_at(address: int, size: int) -> Array:
    """Return memory of this process as an array."""
    return np.frombuffer(memoryview((ctypes.c_uint8 * size).from_address(address)), np.uint8)


class Heap:
    """Addresses are handed out in a ring, so a freed block stays known for as long as possible."""

    def __init__(self) -> None:
        self._map = support().ascot_map
        self._map.restype = ctypes.c_size_t
        self._map.argtypes = ctypes.c_size_t, ctypes.c_size_t, ctypes.c_bool
        size = _MOST_BYTES
        while not (start := self._map(0, size, False)):
            if (size := size // 2) < _LEAST_BYTES:
                raise MemoryError("there are no addresses left for the simulated global memory")
        self._start: int = start
        self._spans = np.zeros((size // _GRANULE_BYTES, 3), np.uintp)
        self._owners: dict[int, Allocation] = {}
        self._next = 0
        self.live: dict[int, Allocation] = {}  # by start
        support().ascot_set_heap(*map(ctypes.c_size_t, (start, size, self._spans.ctypes.data)))

    def allocate(
        self, size: int, name: str, place: Place = "shared", made: Caller | None = None
    ) -> Allocation:
        """Return `size` zeros that start on a page, or raise MemoryError."""
        granules = self._free_granules(-(-(size + 2 * _MARGIN_BYTES) // _GRANULE_BYTES))
        if not self._remap(granules):
            raise MemoryError(f"cannot allocate {size} bytes of simulated global memory")
        start = self._start + granules.start * _GRANULE_BYTES + _MARGIN_BYTES
        allocation = self.live[start] = Allocation(start, size, name, place, granules, made)
        self._owners.update(dict.fromkeys(granules, allocation))
        self._next = granules.stop
        self._publish(allocation)
        return allocation

    def free(self, allocation: Allocation, freed: Caller | None = None) -> None:
        """Give the memory back. Any later access to it is a finding."""
        del self.live[allocation.start]
        allocation.live, allocation.freed = False, freed
        self._publish(allocation)
        self._remap(allocation.granules, usable=False)

    def find(self, address: int) -> Allocation | None:
        """Return the allocation, live or freed, that an address is in or beside."""
        return self._owners.get((address - self._start) // _GRANULE_BYTES)

    def watch(
        self, allocation: Allocation, watcher: Callable[[int, int, bool], None] | None
    ) -> None:
        """Have `watcher` see each access by host code to an allocation, or with None stop that."""
        allocation.watcher = watcher
        if allocation.live:
            self._publish(allocation)

    def _free_granules(self, count: int) -> range:
        for first in (self._next, 0):
            while first + count <= len(self._spans):
                granules = range(first, first + count)
                owners = map(self._owners.get, granules)
                taker = next((each for each in owners if each and each.live), None)
                if taker is None:
                    return granules
                first = taker.granules.stop
        raise MemoryError(f"the simulated global memory has no room for {count} MiB more")

    def _remap(self, granules: range, usable: bool = True) -> bool:
        address = self._start + granules.start * _GRANULE_BYTES
        return bool(self._map(address, len(granules) * _GRANULE_BYTES, usable))

    def _publish(self, allocation: Allocation) -> None:
        rights = _RIGHTS[allocation.place] * allocation.live
        rights &= _KERNEL if allocation.watcher else ~0
        granules = allocation.granules
        self._spans[granules.start : granules.stop] = allocation.start, allocation.end, rights


@functools.cache
def heap() -> Heap:
    """Return this process's heap."""
    return Heap()
