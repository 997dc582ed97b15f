"""Running one block of a compiled kernel, and serving the calls that it sends to Python.

The machine reads each call's words (native/machine/python/wire.cc), and asks a Bridge what the
names among them mean.
"""

import ctypes
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from ascot import _machine, asc
from ascot.asc.context import not_modelled
from ascot.asc.memory.copies import dtype_named
from ascot.asc.memory.shaped_copies import copy_axes
from ascot.asc.memory.tpipe import buffer_offset, no_buffer
from ascot.asc.registry import TYPES, cpp_name, served
from ascot.ascendc.loader import registers
from ascot.sim.core import Core
from ascot.sim.findings import Site
from ascot.sim.memory import GlobalArray

_handles = itertools.count(1)  # They are never reused, so a stale one is known for what it is.


class Packed(Protocol):
    """A launch's arguments: the bytes of each, and the memory that the kernel may reach."""

    values: list[bytes]
    arrays: list[GlobalArray]


class Bridge:
    """One core's end of the conversation with C++."""

    def __init__(self, core: Core, arguments: Packed, tiling_key: int) -> None:
        self._core = core
        self._arguments = arguments
        self._objects: dict[int, Any] = {}
        self._tiling_key = tiling_key
        self._keys_tested: dict[int, Site] = {}

    def run(self, entry: Any) -> None:
        """Call the compiled function `entry`, and raise what stopped it, if anything did."""
        core, arguments = self._core, self._arguments
        core.front_end, core.cpp_name = self, cpp_name
        address = ctypes.c_void_p.from_buffer(entry).value
        assert address
        _machine.run_entry(core, address, self, arguments.values, arguments.arrays)
        self._require_a_branch()

    def function_named(self, name: str) -> Callable[..., Any]:
        """Return what serves a call. It takes the core, and then the call's arguments."""
        return _OWN_CALLS.get(name) or served(name)

    def dtype_named(self, name: str) -> asc.DataType:
        return dtype_named(self._core, name)

    def type_named(self, name: str) -> Any:
        return TYPES[name].cls

    def member_named(self, kind: str, members: str, number: int) -> Any:
        """Return a member of an enumeration whose C++ members are listed in `members`."""
        name = dict(enumerate(members.split(", "))).get(number, str(number))
        if name not in TYPES[kind].cls.__members__:
            not_modelled(self._core, f"{kind}::{name}")
        return TYPES[kind].cls[name]

    def object_of(self, handle: int) -> Any:
        if handle not in self._objects:
            self._core.answer("foreign_object")
        return self._objects[handle]

    def words_of(self, result: Any) -> Sequence[int]:
        """Return the words for a result that is neither an int nor a tensor."""
        if isinstance(result, tuple):
            return result
        if isinstance(result, np.generic):
            return (int.from_bytes(result.tobytes(), "little"),)
        self._objects[handle := next(_handles)] = result
        return (handle,)

    def _tiling_key_is(self, key: int) -> bool:
        self._keys_tested.setdefault(key, self._core.site)
        return key == self._tiling_key

    def _require_a_branch(self) -> None:
        """Fail if the kernel did nothing because it has no branch for the tiling key."""
        core, tested = self._core, self._keys_tested
        if tested and self._tiling_key not in tested and not core.instruction_name:
            core.fail(
                "invalid-argument",
                f"The tiling key is {self._tiling_key}, but the kernel has branches only for "
                f"{', '.join(map(str, tested))}.",
                "launch with tiling_key=N.",
                next(iter(tested.values())),
            )


def _check_tiling(core: Core, address: int, size: int) -> None:
    array = _machine.owner_of(core, address)
    if array is None:
        core.fail("invalid-argument", "The pointer to the tiling data is null.")
    if not array.start <= address <= array.end - size:
        message = f"The tiling struct has {size} bytes, more than {array.label} holds."
        core.fail("out-of-bounds", message, "check the fields' types and order.")


def _new_queue(_: Core, owner: asc.TPipe, buffers: int, size: int, *queue: Any) -> int:
    que = asc.TQueBind(*queue)
    owner.init_buffer(que, buffers, size)
    return que.number


def _new_buffer(_: Core, owner: asc.TPipe, size: int, position: asc.TPosition) -> Any:
    buffer = asc.TBuf(position)
    owner.init_buffer(buffer, size)
    return buffer.whole


def _set_pad_bits(core: Core, bits: int) -> None:
    core.pad_register = bits


# The calls that only the hand-written headers make. Each takes the core first.
_OWN_CALLS: dict[str, Callable[..., Any]] = {
    "Fail": Core.fail,
    "NotModelled": not_modelled,
    "TilingKey": lambda core: core.front_end._tiling_key,
    "TilingKeyIs": lambda core, key: core.front_end._tiling_key_is(key),
    "CheckTiling": _check_tiling,
    "TPipe": lambda core: asc.TPipe(),
    "TBufPool": lambda core, *arguments: asc.TBufPool(*arguments),
    "LocalTensor": lambda core, *arguments: asc.LocalTensor(asc.uint8, *arguments),
    "NextAddress": lambda core, pool, *chosen: pool._next_address(*chosen),
    "CheckBufferOffset": buffer_offset,
    "NoBuffer": no_buffer,
    "CopyAxes": copy_axes,
    "NewQueue": _new_queue,
    "NewBuffer": _new_buffer,
    "Enqueued": Core.enqueued,
    "HasIdleBuffer": Core.has_idle_buffer,
    "FreeAllEvent": Core.free_all_events,
    "ToFile": lambda core, tensor, path: tensor.to_file(path),
    "SetPadBits": _set_pad_bits,
    "VectorMask": registers.vector_mask,
    "SetSaturation": registers.set_saturation,
    "DumpUb": registers.dump_ub,
    "DumpRegister": registers.dump_register,
}
