"""Calls by which cores wait for one another.

Blocks run one at a time. One that waits lets the others run, always in the same order. A wait that
no core can end is a `deadlock` at once.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from ascot._machine import GridClock, Operand
from ascot.asc.context import current, instance, integer, not_modelled
from ascot.asc.dtypes import uint8
from ascot.asc.enums import PipeID
from ascot.asc.memory.sync import pipe_of
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor
from ascot.asc.registry import handwritten
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.memory import NEVER_WRITTEN
from ascot.sim.pipes import ALL_PIPES, ARRIVAL, SYNC_ALL, S
from ascot.sim.soc import ARCH_310P, ARCH_950, BLOCK_BYTES

_WORDS_PER_SLOT = BLOCK_BYTES // 4
_ALL_VECTOR_CORES, _PAIR = 0, 1
_FLAG_IDS = 16


@dataclass
class _Meeting:
    """The blocks that have reached one point, and all that they had done by then."""

    members: range
    number: int  # in the journal
    arrived: set[int] = field(default_factory=set)
    clock: GridClock = field(default_factory=GridClock)


def _turn(core: Core, *key: object) -> int:
    """Return how often this block has come here before."""
    turns = core.grid.meetings.setdefault(("turns", core.index), {})
    turn: int = turns.get(key, 0)
    turns[key] = turn + 1
    return turn


def _meeting(core: Core, members: range, *key: object) -> _Meeting:
    grid = core.grid
    if (members, *key) not in grid.meetings:
        grid.meetings[members, *key] = _Meeting(members, next(grid.meeting_numbers))
    meeting: _Meeting = grid.meetings[members, *key]
    return meeting


def _arrive(core: Core, meeting: _Meeting, pipe: int = S) -> _Meeting:
    meeting.clock.merge(core.release(pipe))
    meeting.arrived.add(core.index)
    core.issue(S, ARRIVAL, meeting.number, pipe)
    return meeting


def _leave_word(core: Core) -> _Meeting:
    """Return a meeting that only this core has to arrive at, and has."""
    members = range(core.index, core.index + 1)
    return _arrive(core, _Meeting(members, next(core.grid.meeting_numbers)))


def _go_on_from(core: Core, name: str, meeting: _Meeting, pipe: int = S) -> None:
    core.acquire(pipe, meeting.clock)
    core.issue(S, name, meeting.number, 0)


def _never(core: Core, name: str, absent: int, fix: str) -> NoReturn:
    grid = core.grid
    if absent in grid.finished or not 0 <= absent < grid.launch.blocks:
        why = "ends without reaching it"
    elif grid.launch.blocks > grid.launch.device_cores <= absent:
        why = f"cannot start, since only {grid.launch.device_cores} blocks run at a time"
    else:
        why = "waits somewhere else"
    core.fail("deadlock", f"Core {core.index} waits at {api(name)}, but core {absent} {why}.", fix)


def _await_all(core: Core, name: str, meeting: _Meeting, pipe: int = S) -> None:
    members, arrived = meeting.members, meeting.arrived
    if len(members) > (cores := core.grid.launch.device_cores):
        message = f"{api(name)} waits for {len(members)} blocks, but only {cores} run at a time."
        core.fail("deadlock", message, f"launch at most {cores} blocks.")
    if not core.wait_until(lambda: len(arrived) >= len(members)):
        fix = "make every core pass here equally often, those with no work included."
        _never(core, name, next(block for block in members if block not in arrived), fix)
    _go_on_from(core, name, meeting, pipe)


def _workspaces(
    core: Core, name: str, gm: object, ub: object, slots: range, ub_slots: int
) -> Array:
    """Drain the core, spoil the workspace in UB, and return these slots of the one in GM."""
    pointer = instance(core, api("gm_workspace"), gm, GlobalTensor).get_phy_addr()
    local = instance(core, api("ub_workspace"), ub, LocalTensor).reinterpret_cast(uint8)
    start, end = (pointer.offset + slot * BLOCK_BYTES for slot in (slots.start, slots.stop))
    if not 0 <= start <= end <= pointer.array.data.size:
        message = f"{api(name)} uses bytes [{start}, {end}) of {pointer.array.label}."
        core.fail("out-of-bounds", message, f"give {api('gm_workspace')} 32 bytes for each slot.")
    assert isinstance(gm, GlobalTensor)
    gm._check(0, name)
    core.drain(ALL_PIPES)
    core.issue(S, name, 0, 1)
    size = ub_slots * BLOCK_BYTES
    Operand(core, local, (size, size, None, None), True).store(0, NEVER_WRITTEN)
    core.drain(ALL_PIPES)
    pointer.array.written = True
    return pointer.array.data[start:end].view(np.int32).reshape(-1, _WORDS_PER_SLOT)


def _vector_cores_only(core: Core, is_aiv_only: object) -> None:
    if not is_aiv_only:
        option = api("is_aiv_only=False", "isAIVOnly = false")
        not_modelled(core, f"a wait that includes cube cores ({option})")


@handwritten("SyncAll")
def sync_all(
    gm_workspace: GlobalTensor | None = None,
    ub_workspace: LocalTensor | None = None,
    used_cores: int = 0,
    is_aiv_only: bool = True,
) -> None:
    """Wait until every block has reached this call and drained its pipes.

    The software form is the only one on a 310P. It waits for the first `used_cores` blocks, or for
    all if that is 0. It takes two workspaces of 32 bytes a block, and overwrites both. The one in
    GM must start as zeros, or as an earlier `sync_all` left it.
    """
    core = current()
    if isinstance(gm_workspace, bool):  # This is the hardware form's only parameter, by position.
        gm_workspace, is_aiv_only = None, gm_workspace
    _vector_cores_only(core, is_aiv_only)
    blocks, slots = core.grid.launch.blocks, None
    members = range(integer(core, api("used_cores"), used_cores, 0, blocks) or blocks)
    if gm_workspace is not None or ub_workspace is not None:
        if core.index not in members:
            message = f"Core {core.index} calls {api(SYNC_ALL)} for the first {len(members)} cores."
            core.fail("invalid-argument", message, "call it only on the cores that it is for.")
        slots = _workspaces(core, SYNC_ALL, gm_workspace, ub_workspace, members, len(members))
    elif core.architecture is ARCH_310P:
        message = f"The {core.soc.family} has no hardware {api(SYNC_ALL)}."
        core.fail("unsupported", message, "give it a workspace in GM and one in UB.")
    core.drain(ALL_PIPES)
    meeting = _meeting(core, members, SYNC_ALL)
    _arrive(core, meeting)
    if len(meeting.arrived) == len(members):
        del core.grid.meetings[members, SYNC_ALL]
    _await_all(core, SYNC_ALL, meeting)
    if slots is not None and core.index == 0:
        if slots[:, 1:].any() or (slots[:, 0] != slots[0, 0]).any():
            message = f"{api(SYNC_ALL)} needs {slots.nbytes} zero bytes in {api('gm_workspace')}."
            core.fail("invalid-argument", message, "zero them first, and keep no data there.")
        slots[:, 0] += 1


def _hand_over(
    name: str, gm: GlobalTensor, ub: LocalTensor, block: int, event: int, expected: int
) -> None:
    """Wait until a slot's flag is `expected`, and flip it."""
    core = current()
    block = integer(core, api("block_idx"), block)
    slot = core.grid.launch.blocks * integer(core, api("event_id"), event) + block
    (flag,) = _workspaces(core, name, gm, ub, range(slot, slot + 1), 1)
    if flag[0] != expected and not core.wait_until(lambda: flag[0] == expected):
        other = api("ib_set" if expected else "ib_wait")
        message = (
            f"{api(name)} waits until event {event} of block {block} is {expected}. It is "
            f"{flag[0]}, and no core that is still running calls {other} for it."
        )
        core.fail("deadlock", message, f"zero {api('gm_workspace')} first, and pair the calls.")
    key, meetings = ("slot", flag.ctypes.data), core.grid.meetings
    if key in meetings:
        _go_on_from(core, name, meetings[key])
    flag[0], meetings[key] = 1 - expected, _leave_word(core)


@handwritten("IBSet")
def ib_set(
    gm_workspace: GlobalTensor,
    ub_workspace: LocalTensor,
    block_idx: int,
    event_id: int,
    is_aiv_only: bool = True,
) -> None:
    """Drain this core and set a flag in GM, once an `ib_wait` has cleared the last one.

    The flag is the 32-byte slot `event_id * get_block_num() + block_idx` of `gm_workspace`, which
    must start as zeros. 32 bytes of `ub_workspace` are overwritten.
    """
    _vector_cores_only(current(), is_aiv_only)
    _hand_over("ib_set", gm_workspace, ub_workspace, block_idx, event_id, 0)


@handwritten("IBWait")
def ib_wait(
    gm_workspace: GlobalTensor,
    ub_workspace: LocalTensor,
    block_idx: int,
    event_id: int,
    is_aiv_only: bool = True,
) -> None:
    """Drain this core, wait for the flag that `ib_set` sets with these arguments, and clear it."""
    _vector_cores_only(current(), is_aiv_only)
    _hand_over("ib_wait", gm_workspace, ub_workspace, block_idx, event_id, 1)


def _relay(name: str, gm: GlobalTensor, ub: LocalTensor) -> tuple[Core, Array]:
    core = current()
    blocks = core.grid.launch.blocks
    slots = _workspaces(core, name, gm, ub, range(blocks), blocks + 1)
    if name != "init_determine_compute_workspace" and "relay" not in core.registers:
        fix = f"call {api('init_determine_compute_workspace')} first."
        core.fail("invalid-argument", f"The workspaces of {api(name)} are not set up.", fix)
    return core, slots


@handwritten("InitDetermineComputeWorkspace")
def init_determine_compute_workspace(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Set up the workspaces of `wait_pre_block`: 32 bytes a block in GM, and 32 more in UB."""
    core, slots = _relay("init_determine_compute_workspace", gm_workspace, ub_workspace)
    core.registers["relay"] = 0  # It counts this block's turns.
    if core.index == 0:
        slots[...] = 0


def _batons(core: Core) -> list[_Meeting]:
    """Return a meeting for each turn that has ended. Block b of n has turns b, b + n and so on."""
    batons: list[_Meeting] = core.grid.meetings.setdefault("relay", [])
    return batons


def _has_turn(core: Core) -> Callable[[], bool]:
    turn, batons = core.registers["relay"] * core.grid.launch.blocks + core.index, _batons(core)
    return lambda: len(batons) >= turn


@handwritten("WaitPreBlock")
def wait_pre_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Drain this core, and wait until the block before it has called `notify_next_block`.

    Blocks take turns in order, round after round. That fixes the order of a float atomic sum.
    """
    core, _ = _relay("wait_pre_block", gm_workspace, ub_workspace)
    ready, batons = _has_turn(core), _batons(core)
    if not ready() and not core.wait_until(ready):
        fix = f"call {api('notify_next_block')} once after each wait, on every core."
        _never(core, "wait_pre_block", len(batons) % core.grid.launch.blocks, fix)
    if batons:
        _go_on_from(core, "wait_pre_block", batons[-1])


@handwritten("NotifyNextBlock")
def notify_next_block(gm_workspace: GlobalTensor, ub_workspace: LocalTensor) -> None:
    """Drain this core, and end the turn that `wait_pre_block` began."""
    core, slots = _relay("notify_next_block", gm_workspace, ub_workspace)
    if not _has_turn(core)():
        message = f"Core {core.index} ends a turn that has not come yet."
        core.fail("invalid-argument", message, f"call {api('wait_pre_block')} first.")
    core.registers["relay"] += 1
    slots[core.index] = core.registers["relay"]
    if core.index == len(slots) - 1:
        slots[...] = 0
    _batons(core).append(_leave_word(core))


def _group(core: Core, mode: int) -> range:
    blocks = core.grid.launch.blocks
    first = core.index - core.index % 2
    return range(blocks) if mode == _ALL_VECTOR_CORES else range(first, min(first + 2, blocks))


def _flag(core: Core, flag_id: int, mode_id: int, pipe: PipeID) -> tuple[int, int]:
    if core.architecture is ARCH_310P:
        core.fail("unsupported", f"The {core.soc.family} has no flags between cores.")
    if integer(core, api("mode_id"), mode_id) > _PAIR:
        not_modelled(core, "flags between a vector core and the cube")
    number = pipe_of(core, pipe)
    if number == ALL_PIPES:
        core.drain(ALL_PIPES)
    return integer(core, api("flag_id"), flag_id, 0, _FLAG_IDS - 1), max(number, S)


@handwritten("CrossCoreSetFlag", template=("mode_id", "pipe"))
def cross_core_set_flag(flag_id: int, mode_id: int, pipe: PipeID) -> None:
    """Count this core in, once the work given so far to `pipe` is done.

    Mode 0 is for all vector cores, and mode 1 for the two of one AI core.
    """
    core = current()
    flag, number = _flag(core, flag_id, mode_id, pipe)
    group = core.registers[f"group of flag {flag}"] = _group(core, mode_id)
    _arrive(core, _meeting(core, group, flag, _turn(core, "set", flag)), number)


@handwritten("CrossCoreWaitFlag", template=("mode_id", "pipe"))
def cross_core_wait_flag(flag_id: int, mode_id: int = 0, pipe: PipeID = PipeID.PIPE_S) -> None:
    """Wait until each core of the group has set this flag. On a 910B all later work waits."""
    core = current()
    flag, number = _flag(core, flag_id, mode_id, pipe)
    group = core.registers.get(f"group of flag {flag}") or _group(core, mode_id)
    meeting = _meeting(core, group, flag, _turn(core, "wait", flag))
    waits = number if core.architecture is ARCH_950 else S
    _await_all(core, "cross_core_wait_flag", meeting, waits)
