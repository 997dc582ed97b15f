"""Allocating, copying and freeing a program's memory, in the guarded heap."""

import ctypes

from ascot.ascendc.loader.faults import describe, describe_freed, describe_range, host_fail_or_allow
from ascot.ascendc.loader.heap import Allocation, Place, heap
from ascot.ascendc.loader.host import caller, host_fail, host_function, store
from ascot.cann.acl.devices import answer, has_context, no_context
from ascot.cann.acl.order import Region, Stream, host
from ascot.cann.acl.own_memory import overrun
from ascot.cann.acl.status import Status, null_pointer, refuse
from ascot.cann.acl.streams import find_stream
from ascot.cann.platform import platform_infos

_NAMES = {"device": "device memory", "host": "host memory", "shared": "GmAlloc memory"}
_ALLOCATORS = {"device": "aclrtMalloc", "host": "aclrtMallocHost", "shared": "GmAlloc"}
_FREERS = {"device": "aclrtFree", "host": "aclrtFreeHost", "shared": "GmFree"}
_MEMCPY_KINDS = range(8)
_SIZE_T = 2**64


def _live(address: int, what: str) -> Allocation | None:
    """Return the allocation that an address belongs to, unless it is the program's own memory."""
    allocation = heap().find(address)
    if allocation and not allocation.live:
        message = f"{what} points into {describe_freed(allocation)}."
        host_fail("invalid-argument", message, "free it after its last use.")
    return allocation


def device_span(address: int, size: int, what: str) -> Allocation:
    """Return the device allocation that holds these bytes, or raise a finding that names `what`."""
    allocation = _live(address, what)
    if allocation is None or allocation.place == "host":
        host_fail(
            "invalid-argument",
            f"{what} is a host pointer, which the device cannot reach.",
            "allocate with aclrtMalloc, and copy the data there with aclrtMemcpy.",
        )
    if size and not allocation.start <= address <= allocation.end - size:
        message = f"{what} covers {describe_range(allocation, address, size)}."
        host_fail("out-of-bounds", message, "check the size of the allocation.")
    return allocation


def _unused_device_bytes() -> int:
    used = sum(each.size for each in heap().live.values() if each.place == "device")
    return int(platform_infos().memory_size - used)


def _allocate(address: int, size: int, place: Place) -> int:
    size %= _SIZE_T
    if not address:
        return null_pointer()
    if not size:
        return refuse(Status.INVALID_PARAM, "the size is 0.", routine=True)
    if not has_context():
        return no_context()
    try:
        if place == "device" and size > _unused_device_bytes():
            raise MemoryError
        allocation = heap().allocate(size, _NAMES[place], place, caller())
    except MemoryError:
        return refuse(Status.RT_MEMORY_ALLOCATION, f"there is no room for {size} bytes.")
    store(address, ctypes.c_void_p(allocation.start))
    return 0


def _free(address: int, place: Place) -> int:
    if not address:
        return refuse(Status.INVALID_PARAM, "the pointer is null.", routine=True)
    name = _FREERS[place]
    allocation = _live(address, f"{name}'s argument")
    if allocation is None or allocation.start != address:
        message = f"{name}'s argument is not what {_ALLOCATORS[place]} returned."
        host_fail("invalid-argument", message)
    if allocation.place != place:
        fix = f"free it with {_FREERS[allocation.place]}."
        host_fail("invalid-argument", f"{name} is given {describe(allocation)}.", fix)
    host.access(f"{name} frees", Region(allocation, address, allocation.end), writes=True)
    heap().free(allocation, caller())
    return 0


def _check(name: str, address: int, size: int, writes: bool) -> tuple[list[Region], int]:
    """Return the region that a copy touches, if it is in the heap, and the size that is safe."""
    allocation = _live(address, f"{name}'s {'destination' if writes else 'source'}")
    does = f"{name} {'writes' if writes else 'reads'}"
    fix = "check the size, which is in bytes, against the allocation's."
    if allocation is None:
        if found := overrun(address, size):
            where, size = found
            host_fail_or_allow("out-of-bounds", f"{does} {where}.", fix)
        return [], size
    if not allocation.start <= address <= allocation.end - size:
        host_fail_or_allow(
            "out-of-bounds", f"{does} {describe_range(allocation, address, size)}.", fix
        )
        size = max(allocation.end - address, 0) if address >= allocation.start else 0
    return [Region(allocation, address, address + size)], size


def _transfer(name: str, to: int, source: int | None, size: int, stream: Stream | None) -> int:
    """Check a copy, or with no `source` a fill, and return how many bytes it may move."""
    reads, size = ([], size) if source is None else _check(name, source, size, writes=False)
    writes, size = _check(name, to, size, writes=True)
    if stream:
        stream.enqueue(name, reads, writes)
        if not (writes and (reads or source is None)):  # it waits if memory is not page-locked
            host.wait_for(stream.clock)
    else:
        for region in reads:
            host.access(f"{name} reads", region, writes=False)
        for region in writes:
            host.access(f"{name} writes", region, writes=True)
    return size


def _refusal(pointers: tuple[int, ...], room: int, size: int, kind: int = 0) -> Status | None:
    if not all(pointers):
        return null_pointer()
    if kind not in _MEMCPY_KINDS:
        return refuse(Status.INVALID_PARAM, f"{kind} is no aclrtMemcpyKind.")
    if size % _SIZE_T > room % _SIZE_T:
        reason = (
            f"the count, {size}, is more than the destination's size, {room}. Nothing is written."
        )
        return refuse(Status.RT_PARAM_INVALID, reason)
    return None


def _copy(to: int, room: int, source: int, size: int, kind: int, stream: Stream | None) -> int:
    """Copy in the direction that the pointers show, as the runtime does whatever `kind` says."""
    if not size:
        return 0
    if status := _refusal((to, source), room, size, kind):
        return status
    name = "aclrtMemcpyAsync" if stream else "aclrtMemcpy"
    ctypes.memmove(to, source, _transfer(name, to, source, size % _SIZE_T, stream))
    return 0


def _fill(to: int, room: int, value: int, size: int, stream: Stream | None) -> int:
    if not size:
        return 0
    if status := _refusal((to,), room, size):
        return status
    name = "aclrtMemsetAsync" if stream else "aclrtMemset"
    ctypes.memset(to, value, _transfer(name, to, None, size % _SIZE_T, stream))
    return 0


@host_function
def aclrtMalloc(address: int, size: int) -> int:
    return _allocate(address, size, "device")


@host_function
def aclrtMallocHost(address: int, size: int) -> int:
    return _allocate(address, size, "host")


@host_function
def GmAlloc(size: int) -> int:
    return heap().allocate(size % _SIZE_T, _NAMES["shared"], "shared", caller()).start


@host_function
def aclrtFree(address: int) -> int:
    return _free(address, "device")


@host_function
def aclrtFreeHost(address: int) -> int:
    return _free(address, "host")


@host_function
def GmFree(address: int) -> int:
    return _free(address, "shared")


@host_function
def aclrtGetMemInfo(unused: int, total: int) -> int:
    status = answer(unused, ctypes.c_size_t(_unused_device_bytes()))
    return status or answer(total, ctypes.c_size_t(platform_infos().memory_size))


@host_function
def aclrtMemcpy(to: int, room: int, source: int, size: int, kind: int) -> int:
    return _copy(to, room, source, size, kind, None)


@host_function
def aclrtMemcpyAsync(to: int, room: int, source: int, size: int, kind: int, stream: int) -> int:
    return _copy(to, room, source, size, kind, find_stream(stream))


@host_function
def aclrtMemcpy2d(
    to: int, to_pitch: int, source: int, source_pitch: int, width: int, height: int, kind: int
) -> int:
    if height and width > min(to_pitch, source_pitch):
        return refuse(Status.INVALID_PARAM, "the width is more than a pitch.")
    for row in range(height):
        if status := _copy(
            to + row * to_pitch, width, source + row * source_pitch, width, kind, None
        ):
            return status
    return 0


@host_function
def aclrtMemset(to: int, room: int, value: int, size: int) -> int:
    return _fill(to, room, value, size, None)


@host_function
def aclrtMemsetAsync(to: int, room: int, value: int, size: int, stream: int) -> int:
    return _fill(to, room, value, size, find_stream(stream))
