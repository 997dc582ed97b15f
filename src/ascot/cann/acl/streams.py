"""Streams and events."""

import ctypes
from dataclasses import dataclass, field

from ascot.ascendc.loader.host import host_function
from ascot.cann.acl.devices import answer, has_context, no_context
from ascot.cann.acl.handles import Handles
from ascot.cann.acl.order import Clock, Stream, host
from ascot.cann.acl.status import Status, null_pointer, refuse
from ascot.sim.device import default_device

_STREAM_COMPLETE, _EVENT_COMPLETE = 0, 1


@dataclass
class _Event:
    clock: Clock = field(default_factory=dict)
    launches: int | None = None  # how many the device had run when this was recorded


_default_stream = Stream()
_streams: Handles[Stream] = Handles("stream")
_events: Handles[_Event] = Handles("event")


def find_stream(handle: int) -> Stream:
    """Return the stream that a program names. Null is the default stream."""
    return _streams.find(handle) if handle else _default_stream


@host_function
def aclrtCreateStream(address: int) -> int:
    if not has_context():
        return no_context()
    return answer(address, ctypes.c_void_p(_streams.add(Stream())))


@host_function
def aclrtDestroyStream(stream: int) -> int:
    if not stream:
        return refuse(Status.INVALID_PARAM, "the stream is null.", routine=True)
    host.wait_for(_streams.destroy(stream).clock)
    return 0


@host_function
def aclrtSynchronizeStream(stream: int) -> int:
    host.wait_for(find_stream(stream).clock)
    return 0


@host_function
def aclrtStreamQuery(stream: int, address: int) -> int:
    return aclrtSynchronizeStream(stream) or answer(address, ctypes.c_int(_STREAM_COMPLETE))


@host_function
def aclrtStreamWaitEvent(stream: int, event: int) -> int:
    if not event:
        return null_pointer()
    find_stream(stream).wait_for(_events.find(event).clock)
    return 0


@host_function
def aclrtCreateEvent(address: int) -> int:
    if not has_context():
        return no_context()
    return answer(address, ctypes.c_void_p(_events.add(_Event())))


@host_function
def aclrtDestroyEvent(event: int) -> int:
    if not event:
        return refuse(Status.INVALID_PARAM, "the event is null.", routine=True)
    _events.destroy(event)
    return 0


@host_function
def aclrtRecordEvent(event: int, stream: int) -> int:
    if not event:
        return null_pointer()
    found = _events.find(event)
    found.clock, found.launches = dict(find_stream(stream).clock), len(default_device().launches)
    return 0


@host_function
def aclrtResetEvent(event: int) -> int:
    if not event:
        return null_pointer()
    _events.find(event).clock = {}
    return 0


@host_function
def aclrtSynchronizeEvent(event: int) -> int:
    if not event:
        return null_pointer()
    host.wait_for(_events.find(event).clock)
    return 0


@host_function
def aclrtQueryEventStatus(event: int, address: int) -> int:
    return aclrtSynchronizeEvent(event) or answer(address, ctypes.c_int(_EVENT_COMPLETE))


@host_function
def aclrtEventElapsedTime(address: int, start: int, end: int) -> int:
    """Give the modelled time of the kernels that were launched between two events."""
    if not (start and end):
        return null_pointer()
    first, last = _events.find(start).launches, _events.find(end).launches
    if first is None or last is None:
        return refuse(Status.RT_EVENT_TIMESTAMP_INVALID, "an event was never recorded.")
    launches = default_device().launches[first:last]
    microseconds = sum(launch.cycles / launch.soc.megahertz for launch in launches)
    return answer(address, ctypes.c_float(microseconds / 1000))
