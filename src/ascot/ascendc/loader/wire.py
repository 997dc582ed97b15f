"""Turning the words that include/ascot/bridge.h writes into the kernel API's values, and back.

A value is a tag, which is a letter, and then the words that the tag's reader takes.
"""

import ctypes
import functools
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ascot import asc
from ascot.asc.context import not_modelled
from ascot.asc.registry import TYPES
from ascot.sim.core import Core
from ascot.sim.memory import GlobalArray

Words = Iterator[int]

_POSITIONS = {position.value: position for position in asc.TPosition}
_handles = itertools.count(1)  # never reused, so that a stale one is known for what it is


def _text(address: int) -> str:
    return os.fsdecode(ctypes.string_at(address)) if address else "(null)"


# Libraries are never unloaded, so the address of a string literal identifies it for good.
literal = functools.cache(_text)


@functools.cache
def _dtype(name: int) -> asc.DataType:
    return asc.DataType(literal(name))


@functools.cache
def _api_type(name: int) -> Any:
    return TYPES[literal(name)].cls


@functools.cache
def _member(kind: int, members: int, number: int) -> Any:
    """Return an enumeration's member, or its name if the simulator has no such member."""
    name = dict(enumerate(literal(members).split(", "))).get(number, str(number))
    return _api_type(kind).__members__.get(name, f"{literal(kind)}::{name}")


class Wire:
    """The values that one core has exchanged with C++."""

    def __init__(self, core: Core, arrays: Sequence[GlobalArray]) -> None:
        self._core = core
        self._arrays = arrays
        self._owners: dict[int, GlobalArray | None] = {}
        self._objects: dict[int, Any] = {}
        self._handle_of: dict[int, int] = {}

    def read_all(self, words: Words) -> list[Any]:
        """Read values until the words run out."""
        return [_READERS[tag](self, words) for tag in words]

    def results(self, value: Any) -> Sequence[int]:
        """Return the words that stand for a call's result."""
        if isinstance(value, int):
            return (value,)
        if isinstance(value, tuple):
            return value
        if isinstance(value, asc.LocalTensor):
            return self._handle(value.buffer), value.get_position(), value.address, value.get_size()
        return (self._handle(value),)

    def owner(self, address: int) -> GlobalArray | None:
        """Return the argument that a pointer is in or nearest to, or None if that is null."""

        def remoteness(array: GlobalArray) -> tuple[int, bool, int]:
            gap = max(array.start - address, address - array.end, 0)
            return gap, address != array.start, -array.end

        if address not in self._owners:
            nearest = min(self._arrays, key=remoteness, default=None)
            is_null = nearest is None or abs(address) <= remoteness(nearest)[0]
            self._owners[address] = None if is_null else nearest
        return self._owners[address]

    def _handle(self, value: object) -> int:
        if id(value) not in self._handle_of:
            handle = self._handle_of[id(value)] = next(_handles)
            self._objects[handle] = value
        return self._handle_of[id(value)]

    def _read(self, words: Words) -> Any:
        return _READERS[next(words)](self, words)

    def _object(self, handle: int) -> Any:
        if handle not in self._objects:
            not_modelled(self._core, "a TPipe, queue, TBuf or LocalTensor that is global or static")
        return self._objects[handle]

    def _float(self, words: Words) -> Any:
        dtype = _dtype(next(words)).numpy
        return np.frombuffer(np.int64(next(words)).tobytes(), dtype)[0]

    def _list(self, words: Words) -> list[Any]:
        return [self._read(words) for _ in range(next(words))]

    def _enumerated(self, words: Words) -> Any:
        member = _member(next(words), next(words), next(words))
        if isinstance(member, str):
            not_modelled(self._core, member)
        return member

    def _local_tensor(self, words: Words) -> asc.LocalTensor:
        dtype = self._read(words)
        buffer, position, address, size = itertools.islice(words, 4)
        if not buffer:
            fix = "assign it from AllocTensor, DeQue or TBuf::Get first."
            self._core.fail("invalid-argument", "This LocalTensor has no buffer.", fix)
        return asc.LocalTensor.over(
            self._object(buffer), _POSITIONS[position], dtype, address, size
        )

    def _global_tensor(self, words: Words) -> asc.GlobalTensor:
        dtype = self._read(words)
        origin, offset, size = itertools.islice(words, 3)
        tensor = asc.GlobalTensor()
        if array := self.owner(origin):
            pointer = asc.GlobalAddress(array, origin + offset - array.start, dtype)
            tensor.set_global_buffer(pointer, size)
        return tensor


_BY_LETTER: dict[str, Callable[[Wire, Words], Any]] = {
    "n": lambda wire, words: None,
    "b": lambda wire, words: bool(next(words)),
    "i": lambda wire, words: next(words),
    "u": lambda wire, words: next(words) % 2**64,
    "s": lambda wire, words: _text(next(words)),
    "d": lambda wire, words: _dtype(next(words)),
    "h": lambda wire, words: wire._object(next(words)),
    "r": lambda wire, words: _api_type(next(words))(*wire._list(words)),
    "f": Wire._float,
    "l": Wire._list,
    "e": Wire._enumerated,
    "L": Wire._local_tensor,
    "G": Wire._global_tensor,
}
_READERS = {ord(letter): reader for letter, reader in _BY_LETTER.items()}
