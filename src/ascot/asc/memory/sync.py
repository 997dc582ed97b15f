"""Flags, barriers and mutexes between the pipes of one core."""

from dataclasses import dataclass

from ascot._machine import Signal
from ascot.asc.context import current, integer, member
from ascot.asc.enums import HardEvent, PipeID
from ascot.asc.registry import handwritten
from ascot.sim.core import Core
from ascot.sim.findings import Site, api, brief
from ascot.sim.pipes import ALL_PIPES, Pipe, event_between
from ascot.sim.soc import ARCH_950

_EVENTS = {
    event: event_between(*(Pipe[name] for name in event.name.split("_")))
    for event in HardEvent
    if set(event.name.split("_")) <= Pipe.__members__.keys()
}
_PIPES = {pipe: Pipe.__members__.get(pipe.name.removeprefix("PIPE_"), ALL_PIPES) for pipe in PipeID}
_MUTEXES, _MUTEX_IDS = "mutexes", 28


def event_of(core: Core, event: HardEvent) -> int:
    """Return the machine's number for an event."""
    return _EVENTS.get(
        event if type(event) is HardEvent else member(core, "event", event, HardEvent), -1
    )


def pipe_of(core: Core, pipe: PipeID) -> int:
    """Return the machine's number for a pipe."""
    return _PIPES[pipe if type(pipe) is PipeID else member(core, "pipe", pipe, PipeID)]


@handwritten("SetFlag", template=("event",))
def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """Set a flag once the work given so far to the event's first pipe is done.

    Queues use the same flags. Take the ID from `TPipe.fetch_event_id` in a kernel that has any.
    """
    core = current()
    core.set_flag(event_of(core, event), integer(core, api("event_id"), event_id))


@handwritten("WaitFlag", template=("event",))
def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """Hold the event's second pipe until the flag is set, and clear the flag.

    S issues every instruction, so a wait by S holds all later work.
    """
    core = current()
    core.wait_flag(event_of(core, event), integer(core, api("event_id"), event_id))


def order_pipes(core: Core, *events: HardEvent) -> None:
    """Set each event's flag and wait for it, as some calls do inside themselves."""
    for event in map(_EVENTS.__getitem__, events):
        core.set_flag(event, number := core.fetch_event_id(event))
        core.wait_flag(event, number)


@handwritten("PipeBarrier", template=("pipe",))
def pipe_barrier(pipe: PipeID) -> None:
    """Finish a pipe's earlier work before its later work starts. PIPE_ALL orders all four."""
    core = current()
    core.drain(pipe_of(core, pipe))


@dataclass
class _Mutex:
    reserved: bool = False
    holder: tuple[int, Site] | None = None
    unlocked: Signal | None = None


def _mutexes(core: Core) -> list[_Mutex]:
    if core.architecture is not ARCH_950:
        core.fail("unsupported", f"The {core.soc.family} has no Mutex.", "use events.")
    if _MUTEXES not in core.registers:
        core.registers[_MUTEXES] = [_Mutex() for _ in range(_MUTEX_IDS)]
    mutexes: list[_Mutex] = core.registers[_MUTEXES]
    return mutexes


def _mutex(core: Core, id: int) -> _Mutex:
    return _mutexes(core)[integer(core, "A mutex's ID", id, 0, _MUTEX_IDS - 1)]


def _one_pipe(core: Core, pipe: PipeID) -> int:
    if (number := pipe_of(core, pipe)) == ALL_PIPES:
        core.fail("invalid-argument", "A mutex is for one pipe, not for PIPE_ALL.")
    return number


@handwritten("AllocMutexID", returns="uint8_t")
def alloc_mutex_id() -> int:
    """Reserve one of a 950's 28 mutexes."""
    core = current()
    for number, mutex in enumerate(_mutexes(core)):
        if not mutex.reserved:
            mutex.reserved = True
            return number
    message = f"All {_MUTEX_IDS} mutexes are reserved."
    core.fail("invalid-argument", message, f"call {api('release_mutex_id')} after the last use.")


@handwritten("ReleaseMutexID")
def release_mutex_id(id: int) -> None:
    """Give back a mutex from `alloc_mutex_id`."""
    _mutex(current(), id).reserved = False


@handwritten("Mutex::Lock", template=("pipe",))
def mutex_lock(pipe: PipeID, id: int) -> None:
    """Hold a pipe's later work until the work before the mutex's last unlock is done."""
    core = current()
    mutex, number = _mutex(core, id), _one_pipe(core, pipe)
    if mutex.holder:
        message = f"Mutex {id} is still locked, since {brief(mutex.holder[1])}."
        core.fail("deadlock", message, f"call {api('mutex_unlock')} first.")
    mutex.holder = number, core.site
    core.set_mode(f"lock of mutex {id}", True, "mutex_unlock")
    if mutex.unlocked:
        core.wait(number, mutex.unlocked)


@handwritten("Mutex::Unlock", template=("pipe",))
def mutex_unlock(pipe: PipeID, id: int) -> None:
    """Unlock the mutex once the work given so far to the pipe is done."""
    core = current()
    mutex, number = _mutex(core, id), _one_pipe(core, pipe)
    if not mutex.holder or mutex.holder[0] != number:
        message = f"{Pipe(number).name} does not hold mutex {id}."
        core.fail("invalid-argument", message, f"call {api('mutex_lock')} with the same pipe.")
    mutex.holder, mutex.unlocked = None, core.signal(number)
    core.clear_mode(f"lock of mutex {id}")
