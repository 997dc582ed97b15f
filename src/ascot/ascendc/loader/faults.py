"""The findings for what support.cc notices: a raw access outside its memory, and an unset bool."""

import ctypes
import functools

from ascot.ascendc.loader.heap import Allocation, heap
from ascot.ascendc.loader.host import HOST, Fault, caller, host_fail, host_function, lasting
from ascot.sim.allowing import allowed_everywhere, allowed_on_line, with_way_to_allow
from ascot.sim.core import running
from ascot.sim.findings import Finding, KernelError, Kind, Site, brief

_fault = Fault()  # what the kernel that is being stopped reads
# The allowed findings of host code, each once.
host_warnings: dict[tuple[Kind, Site], Finding] = {}


def host_fail_or_allow(kind: Kind, message: str, fix: str = "") -> None:
    """Raise a finding at the calling line of host code, or only note it if its kind is allowed."""
    site = caller().site
    if kind not in (*allowed_everywhere(), *allowed_on_line(site)):
        host_fail(kind, message, with_way_to_allow(fix, kind))
    host_warnings.setdefault((kind, site), Finding(kind, *site, HOST, message, fix))


def describe(allocation: Allocation) -> str:
    """Name an allocation in a message."""
    made = f", allocated at {brief(allocation.made.site)}" if allocation.made else ""
    return f"{allocation.name} ({allocation.size} bytes{made})"


def describe_freed(allocation: Allocation) -> str:
    """Name an allocation that is no longer live, and say where it ended."""
    where = f" at {brief(allocation.freed.site)}" if allocation.freed else ""
    return f"{describe(allocation)}, which was freed{where}"


def describe_range(allocation: Allocation, address: int, size: int) -> str:
    """Name some bytes by their place in an allocation."""
    first = address - allocation.start
    return f"bytes {first} to {first + size - 1} of {describe(allocation)}"


def _kernel_fault(kind: Kind, message: str, fix: str, allowable: bool = True) -> int:
    """Return the address of a fault for the kernel to stop with, or 0 if it may go on."""
    core = running.core
    assert core is not None
    core.site = file, line = caller().site
    try:
        if allowable:
            core.fail_or_allow(kind, message, fix)
            return 0
    except KernelError:
        pass
    _fault.file, _fault.kind, _fault.message, _fault.fix = map(lasting, (file, kind, message, fix))
    _fault.line = line
    return ctypes.addressof(_fault)


@host_function
def BadAccess(address: int, size: int, writes: bool) -> int:
    """Judge a raw access that the heap's table does not permit."""
    allocation = heap().find(address)
    assert allocation is not None
    in_kernel, does = running.core is not None, "This writes" if writes else "This reads"
    kind: Kind = "invalid-argument"
    if not allocation.live:
        message, fix = f"{does} {describe_freed(allocation)}.", "free it after its last use."
    elif allocation.place == ("host" if in_kernel else "device"):
        message = f"{does} {describe(allocation)}, which {'a kernel' if in_kernel else 'the host'}"
        message, fix = f"{message} cannot reach.", "copy the data across with aclrtMemcpy."
    elif address < allocation.start or address + size > allocation.end:
        kind, message = "out-of-bounds", f"{does} {describe_range(allocation, address, size)}."
        fix = "check the index, and the size of the array."
    else:
        if allocation.watcher:
            allocation.watcher(address, size, writes)
        return 0
    # Only the margin of a live allocation is safe to touch.
    allowable = kind == "out-of-bounds"
    if in_kernel:
        return _kernel_fault(kind, message, fix, allowable)
    (host_fail_or_allow if allowable else host_fail)(kind, message, fix)
    return 0


@functools.cache
def _fault_at(site: Site) -> Fault:
    return Fault(lasting(site[0]), site[1])


@host_function
def CallersLine() -> int:
    """Return the address of a fault that has only the line of a raw access to UB."""
    return ctypes.addressof(_fault_at(caller().site))


@host_function
def UnsetBool() -> int:
    """Report a bool that still has the pattern which the compiler fills variables with."""
    message = "This reads a bool that was never set. On a chip its value is arbitrary."
    return _kernel_fault("uninitialized", message, "give it a value where it is declared.")
