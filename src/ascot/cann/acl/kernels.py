"""Launches from C++. A call of an entry point only notes its arguments, and a launch follows it."""

import ctypes
import sys
import threading
from dataclasses import dataclass

import numpy as np

from ascot.ascendc.loader.arguments import Arguments
from ascot.ascendc.loader.heap import Allocation, heap
from ascot.ascendc.loader.host import HOST, Caller, caller, host_fail, host_function
from ascot.ascendc.loader.launching import launch
from ascot.base.arrays import Array
from ascot.cann.acl.devices import has_context
from ascot.cann.acl.memory import device_span
from ascot.cann.acl.order import Region
from ascot.cann.acl.streams import find_stream
from ascot.sim.device import default_device
from ascot.sim.findings import Finding, KernelError, Site
from ascot.sim.memory import GlobalArray

_Run = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p)


@dataclass
class _Call:
    """An entry point with its arguments, as a closure's bytes and the function that runs one."""

    name: str
    run: int
    closure: bytes
    pointers: dict[str, int]
    made: Caller


# By thread. A threading.local would forget them between two calls from a thread that C++ started.
_calls: dict[int, _Call] = {}
_tiling_keys: dict[int, int] = {}
_one_launch_at_a_time = threading.Lock()


def require_launched() -> None:
    """Raise a finding if an entry point was called like a plain function."""
    if call := _calls.get(threading.get_ident()):
        message = f"{call.name} is a kernel, and this calls it like a host function."
        fix = f"launch it, as in {call.name}<<<blocks, nullptr, stream>>>(...)."
        raise KernelError(Finding("invalid-argument", *call.made.outer_site, HOST, message, fix))


@host_function
def NoteKernelCall(name: str, run: int, closure: int, size: int, names: str, values: int) -> None:
    require_launched()
    listed = names.split()
    addresses = (ctypes.c_size_t * len(listed)).from_address(values)
    pointers = {each: address for each, address in zip(listed, addresses, strict=True) if address}
    call = _Call(name, run, ctypes.string_at(closure, size), pointers, caller())
    _calls[threading.get_ident()] = call


@host_function
def SetTilingKey(key: int) -> None:
    _tiling_keys[threading.get_ident()] = key % 2**64


def _take_call() -> tuple[_Call, set[Allocation], Arguments]:
    call = _calls.pop(threading.get_ident(), None)
    if call is None:
        host_fail("invalid-argument", "This launches a function that is not __global__.")
    arguments = Arguments(call.name, [], [])
    arguments.values.append(call.closure)
    allocations: set[Allocation] = set()
    for name, address in call.pointers.items():
        allocation = device_span(address, 0, f"{call.name}'s argument {name}")
        if allocation not in allocations:
            arguments.arrays.append(GlobalArray(allocation.data, call.name, name))
        allocations.add(allocation)
    return call, allocations, arguments


def _run(call: _Call, arguments: Arguments, blocks: int, site: Site) -> None:
    key = _tiling_keys.get(threading.get_ident(), 0)
    with _one_launch_at_a_time, default_device():
        launch(call.name, _Run(call.run), arguments, key, blocks, site)


def _touched(arguments: Arguments, writes: bool) -> list[Region]:
    return [
        Region(heap().live[array.start], start, end)
        for array in arguments.arrays
        for start, end in array.touched(writes)
    ]


def _changed(allocation: Allocation, before: Array) -> list[Region]:
    differs = allocation.data != before
    if not differs.any():
        return []
    first, after_last = int(np.argmax(differs)), differs.size - int(np.argmax(differs[::-1]))
    return [Region(allocation, allocation.start + first, allocation.start + after_last)]


@host_function
def LaunchKernel(file: str, line: int, blocks: int, stream: int) -> None:
    """Serve `<<<...>>>`."""
    if not has_context():
        host_fail("invalid-argument", "No device is set.", "call aclrtSetDevice before a launch.")
    call, allocations, arguments = _take_call()
    queue = find_stream(stream)
    before = {allocation: allocation.data.copy() for allocation in allocations}
    _run(call, arguments, blocks, (file, line))
    reads, writes = _touched(arguments, writes=False), _touched(arguments, writes=True)
    # The machine does not see a store through a raw pointer, so that shows only as a change.
    written = {region.allocation for region in writes}
    writes += [
        part for each in before.items() if each[0] not in written for part in _changed(*each)
    ]
    queue.enqueue(call.name, reads, writes)


@host_function
def RunKernel(file: str, line: int, blocks: int, in_test: bool) -> bool:
    """Serve ICPU_RUN_KF, and say whether it printed an error for the running test to fail with."""
    try:
        call, _, arguments = _take_call()
        _run(call, arguments, blocks, (file, line))
    except KernelError as error:
        if not in_test:
            raise
        print(error, file=sys.stderr, flush=True)
        return True
    return False
