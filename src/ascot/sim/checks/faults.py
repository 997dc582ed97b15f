"""Each fault that the machine reports, as a function from its details to its words."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple, TypeVar

from ascot.sim.allowing import REDUNDANT_STORE
from ascot.sim.findings import Kind, Site, api, brief
from ascot.sim.pipes import Pipe, event_name
from ascot.sim.soc import BLOCK_BYTES, CACHE_LINE_BYTES

WARNINGS = ("truncated", "padded-access", "leak", "stale-cache")
UNWRITTEN_FIX = "write those lanes first, or leave them out with a smaller count or a mask."
_FAR_BYTES = 1 << 32
_FLUSH = api("data_cache_clean_and_invalid")


class Use(IntEnum):
    """What an access does to its bytes."""

    READ = 0
    ATOMIC_ADD = 1
    ATOMIC_MAX = 2
    ATOMIC_MIN = 3
    ATOMIC_SWAP = 4
    WRITE = 5
    CACHED_WRITE = 6


class Fault(NamedTuple):
    """A finding without its place. `narrower` is a second name by which it may be allowed."""

    kind: Kind
    message: str
    fix: str = ""
    allowable: bool = False
    narrower: str = ""


# An access: its instruction's name, its pipe, its line, its block and its `Use`.
Access = tuple[str, int, Site, int, int]
Wording = TypeVar("Wording", bound=Callable[..., Fault])
FAULTS: dict[str, Callable[..., Fault]] = {}


def _fault(wording: Wording) -> Wording:
    FAULTS[wording.__name__] = wording
    return wording


def _verb(access: Access) -> str:
    use = access[4]
    return "reads" if use == Use.READ else "writes" if use >= Use.WRITE else "atomically updates"


def _both(now: Access, earlier: Access, label: str, start: int, end: int) -> str:
    name, pipe, site, block, _ = earlier
    where = Pipe(pipe).name if block == now[3] else f"core {block}"
    return (
        f"{api(now[0])} on {Pipe(now[1]).name} {_verb(now)} bytes [{start}, {end}) of {label}.\n"
        f"{api(name)} on {where} {_verb(earlier)} them at {brief(site)}, "
        "and nothing orders the two."
    )


def _flag(event: int, number: int) -> str:
    return f"flag {number} of {event_name(event)}"


@_fault
def worded(kind: Kind, message: str, fix: str) -> Fault:
    """The register unit words its own faults."""
    return Fault(kind, message, fix, kind in ("race", "out-of-bounds", "uninitialized"))


@_fault
def race(now: Access, earlier: Access, label: str, start: int, end: int) -> Fault:
    first, second = Pipe(earlier[1]).name, Pipe(now[1]).name
    if first == second:
        barrier = api(f"pipe_barrier(PipeID.PIPE_{first})", f"PipeBarrier<PIPE_{first}>()")
        fix = f"put {barrier} between them."
    else:
        fix = (
            f"put {api('set_flag')} and {api('wait_flag')} of {api(f'HardEvent.{first}_{second}')} "
            "between them, or pass the tensor through a queue that implies that event."
        )
    # A core that gathers all cores' results meets its own before it meets another's.
    if (first, second) == ("MTE3", "MTE2") and earlier[4] != Use.READ:
        fix += f" If it also reads what other cores write, put {api('sync_all')} there instead."
    return Fault("race", _both(now, earlier, label, start, end), fix, True)


@_fault
def gm_race(now: Access, earlier: Access, label: str, start: int, end: int) -> Fault:
    fix = f"give each core its own range, or put {api('sync_all')} between the two."
    return Fault("gm-race", _both(now, earlier, label, start, end), fix, True)


@_fault
def redundant_store(now: Access, earlier: Access, label: str, start: int, end: int) -> Fault:
    kind, message, fix, _, _ = gm_race(now, earlier, label, start, end)
    return Fault(kind, f"{message} Both store the same bytes.", fix, True, REDUNDANT_STORE)


@_fault
def line_race(now: Access, other: Access, label: str, start: int, end: int) -> Fault:
    message = (
        f"{api(now[0])} stores into the cache line at bytes [{start}, {end}) of {label}.\n"
        f"So does {api(other[0])} on core {other[3]} at {brief(other[2])}. A core that stores a "
        "scalar writes the whole line back later, over the other's bytes."
    )
    fix = f"keep cores' scalars {CACHE_LINE_BYTES} bytes apart, or use {api('data_copy_pad')}."
    return Fault("gm-race", message, fix, True)


@_fault
def unflushed(now: Access, store: Access, label: str) -> Fault:
    message = (
        f"{api(now[0])} reads what core {store[3]} stored in {label} at {brief(store[2])}. "
        "On a chip that value may still be in the core's data cache."
    )
    return Fault("stale-cache", message, f"call {_FLUSH} after the store.")


@_fault
def outdated(now: Access, write: Access, label: str) -> Fault:
    message = (
        f"{api(now[0])} reads bytes of {label} whose line this core has in its data cache. "
        f"{api(write[0])} on core {write[3]} has changed them since, at {brief(write[2])}. "
        "On a chip the read may give the old value."
    )
    return Fault("stale-cache", message, f"call {_FLUSH} before the read.")


@_fault
def endless_poll(now: Access, label: str, is_fresh: int) -> Fault:
    message = f"{api(now[0])} keeps reading the same bytes of {label}, and "
    if is_fresh:
        fix = "check that another core stores the flag, and that all of them run at once."
        return Fault("deadlock", f"{message}no core that is still running changes them.", fix)
    message += "they stay in the core's data cache, so it never sees another core's store."
    return Fault("deadlock", message, f"call {_FLUSH} in the loop.")


@_fault
def outside_buffer(user: str, label: str, start: int, end: int, size: int) -> Fault:
    message = f"{api(user)} touches bytes [{start}, {end}) of {label}, which has {size} bytes."
    fix = "check the count and the offset (elements) against the buffer's size (bytes)."
    return Fault("out-of-bounds", message, fix, True)


@_fault
def outside_array(user: str, label: str, start: int, end: int, writes: int) -> Fault:
    message = f"{api(user)} {'writes' if writes else 'reads'} bytes [{start}, {end}) of {label}."
    fix = "check this core's offset and its last tile's size."
    if abs(start) >= _FAR_BYTES:
        message += " The address is far from all global memory, and that is only the nearest."
        fix = "look for a host pointer in a struct or a table, or an offset that has wrapped round."
    return Fault("out-of-bounds", message, fix, True)


@_fault
def in_padding(user: str, label: str, start: int, end: int, writes: int) -> Fault:
    message = outside_array(user, label, start, end, writes).message
    message += " That is safe only if the allocation is padded to whole blocks."
    return Fault("padded-access", message, f"move the tail with {api('data_copy_pad')}.")


@_fault
def scalar_in_padding(user: str, label: str) -> Fault:
    message = f"{api(user)} reads past the end of {label}."
    return Fault(
        "uninitialized", message, "stop at the last element, not at the block's end.", True
    )


@_fault
def stale_scalar(label: str, start: int, size: int) -> Fault:
    message = (
        f"{api('get_value')} reads bytes [{start}, {start + size}) of {label}, which were never "
        "written, or were computed from bytes that were not."
    )
    return Fault("uninitialized", message, UNWRITTEN_FIX, True)


@_fault
def stale_copy(now: Access, count: int, array: str, buffer: str, start: int, end: int) -> Fault:
    message = (
        f"{api(now[0])} copies {count} bytes to {array} that were never written, or were computed "
        f"from bytes that were not: within [{start}, {end}) of {buffer}."
    )
    return Fault("uninitialized", message, UNWRITTEN_FIX, True)


@_fault
def misaligned_operand(
    now: Access, label: str, offset: int, address: int, alignment: int, elements: int
) -> Fault:
    message = (
        f"{api(now[0])} has an operand at byte {offset} of {label} (UB address {address}), "
        f"off a {alignment}-byte boundary."
    )
    return Fault("misaligned", message, f"keep offsets to multiples of {elements} elements.")


@_fault
def misaligned_element(user: str, address: int, size: int) -> Fault:
    message = f"{api(user)} of a {size}-byte element at byte {address} is off the element grid."
    return Fault("misaligned", message)


@_fault
def truncated_copy(count: int, dtype: str, size: int, dropped: int) -> Fault:
    message = (
        f"{api('data_copy')} moves whole {BLOCK_BYTES}-byte blocks, so of {count} {dtype} "
        f"({size} bytes) it drops the last {dropped}."
    )
    return Fault("truncated", message, f"use {api('data_copy_pad')}, which counts bytes.")


@_fault
def partial_element(length: int, dtype: str) -> Fault:
    message = f"{api('block_len')} counts bytes, and {length} is not a whole number of {dtype}."
    fix = f"multiply the count by {api('dtype.sizeof()', 'sizeof(T)')}."
    return Fault("invalid-argument", message, fix)


@_fault
def out_of_range(name: str, value: int, low: int, high: int) -> Fault:
    return Fault("invalid-argument", f"{api(name)} must be {low} to {high}, got {value}.")


@_fault
def flag_set_twice(event: int, number: int, site: Site, by_queue: int) -> Fault:
    message = (
        f"This sets {_flag(event, number)} twice, which hangs the core: nothing has waited for it "
        f"since {brief(site)}."
    )
    if by_queue:
        fix = f"queues take event IDs too, so get a free one from {api('fetch_event_id')}."
        return Fault("invalid-argument", message, fix)
    return Fault("invalid-argument", message, "wait for it first, or use another event ID.")


@_fault
def flag_not_set(event: int, number: int, _: Site) -> Fault:
    message = f"{api('wait_flag')} waits for {_flag(event, number)}, which is not set."
    return Fault("deadlock", message, f"call {api('set_flag')} first, with the same event and ID.")


@_fault
def flag_taken(event: int, number: int, site: Site) -> Fault:
    message = f"The queue waits for {_flag(event, number)}, but {brief(site)} has cleared it."
    return Fault("deadlock", message, f"get the ID there from {api('fetch_event_id')}.")


@_fault
def flag_leak(event: int, number: int) -> Fault:
    message = f"This leaves {_flag(event, number)} set into the next kernel."
    return Fault("leak", message, "wait for it before the kernel ends.")


@_fault
def no_event_id(event: int, count: int) -> Fault:
    message = (
        f"All {count} IDs of {event_name(event)} are reserved. Each enqueued tensor holds one, "
        "and so does each freed buffer until it is allocated again."
    )
    fix = (
        f"call {api('release_event_id')} after a wait, or {api('free_all_event')} on a queue that "
        "is done, or use fewer buffers."
    )
    return Fault("invalid-argument", message, fix)


@_fault
def no_free_buffer(count: int, site: Site) -> Fault:
    message = (
        f"{api('alloc_tensor')} waits for a free buffer, but the queue's {count} are all in use. "
        f"The oldest was allocated at {brief(site)}."
    )
    fix = f"call {api('free_tensor')} after a tensor's last use, or give the queue more buffers."
    return Fault("deadlock", message, fix)


FAULTS |= {
    "buffer_leak": lambda label: Fault(
        "leak", f"{label} is never freed.", f"call {api('free_tensor')}."
    ),
    "freed": lambda user, label, site: Fault(
        "queue",
        f"{api(user)} uses {label}, which was freed at {brief(site)}.",
        "free the tensor after its last use.",
    ),
    "still_enqueued": lambda user, label, site: Fault(
        "queue",
        f"{api(user)} is given {label}, enqueued at {brief(site)}.",
        f"call {api('deque')} first.",
    ),
    "other_queue": lambda user, label: Fault(
        "queue", f"{api(user)} is given {label}, which is not from this queue."
    ),
    "queue_full": lambda depth: Fault(
        "queue",
        f"{api('enque')} finds the queue full: its depth is {depth}.",
        f"call {api('deque')} first, or raise the depth.",
    ),
    "queue_empty": lambda in_place: Fault(
        "queue",
        f"{api('deque')} finds the queue {'without this tensor' if in_place else 'empty'}.",
        f"call {api('enque')} first.",
    ),
    "other_event": lambda site: Fault(
        "deadlock",
        f"{api('deque')} waits for another event than {api('enque')} set at {brief(site)}.",
        "give both the same positions.",
    ),
    "no_buffers": lambda: Fault(
        "queue", "This queue has no buffers.", f"call {api('TPipe.init_buffer')} first."
    ),
    "no_buffer": lambda: Fault(
        "invalid-argument",
        "This LocalTensor has no buffer.",
        f"assign it from {api('alloc_tensor')}, {api('deque')} or {api('TBuf.get')} first.",
    ),
    "null_tensor": lambda: Fault(
        "invalid-argument",
        "This GlobalTensor points nowhere.",
        f"call {api('set_global_buffer')} with an array.",
    ),
    "read_only": lambda user, label: Fault(
        "invalid-argument", f"{api(user)} writes {label}, which is read-only."
    ),
    "copy_overlaps": lambda now: Fault(
        "invalid-argument", f"{api(now[0])}'s dst partly overlaps its src."
    ),
    "wide_padding": lambda: Fault(
        "invalid-argument", f"{api('padding_value')} must be 0 for 64-bit elements."
    ),
    "id_not_reserved": lambda event, number: Fault(
        "invalid-argument", f"ID {number} of {event_name(event)} is not reserved."
    ),
    "no_such_event": lambda: Fault(
        "unsupported", "The simulator does not model the cube unit, whose pipe this event names."
    ),
    "foreign_object": lambda: Fault(
        "unsupported",
        "The simulator does not model a global or static TPipe, queue, TBuf or LocalTensor.",
    ),
}
