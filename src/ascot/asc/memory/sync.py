"""Flags and barriers: between the pipes of one core, and between cores."""

from ascot.asc.context import current, instance, integer, member, not_modelled
from ascot.asc.enums import CacheLine, DcciDst, HardEvent, PipeID
from ascot.asc.memory.tensors import GlobalTensor, LocalTensor
from ascot.sim.checks.cache import lines_of
from ascot.sim.core import Core
from ascot.sim.findings import brief
from ascot.sim.pipes import MTE2, MTE3, Pipe, V
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES

EVENT_IDS = 8
EVENT_PIPES = {
    event: (Pipe[event.name.partition("_")[0]], Pipe[event.name.partition("_")[2]])
    for event in HardEvent
}
_BARRIER_PIPES = {
    PipeID.PIPE_V: V,
    PipeID.PIPE_MTE2: MTE2,
    PipeID.PIPE_MTE3: MTE3,
    PipeID.PIPE_ALL: None,
}


def _flag(core: Core, event: HardEvent, event_id: int) -> tuple[Pipe, Pipe, int]:
    pipes = EVENT_PIPES[member(core, "event", event, HardEvent)]
    return *pipes, integer(core, "event_id", event_id, 0, EVENT_IDS - 1)


def set_flag(event: HardEvent, event_id: int = 0) -> None:
    """Set a flag once the work given so far to the event's first pipe is done."""
    core = current()
    source, target, number = flag = _flag(core, event, event_id)
    if flag in core.flags:
        core.fail(
            "invalid-argument",
            f"Flag {number} of {source.name}_{target.name} is set twice: nothing has waited for "
            f"it since {brief(core.flags[flag].site)}.",
            "wait for it first, or use another event ID.",
        )
    core.flags[flag] = core.signal(source)


def wait_flag(event: HardEvent, event_id: int = 0) -> None:
    """Hold the event's second pipe until the flag is set, and clear the flag."""
    core = current()
    source, target, number = flag = _flag(core, event, event_id)
    if flag not in core.flags:
        core.fail(
            "deadlock",
            f"wait_flag waits for flag {number} of {source.name}_{target.name}, which is not set.",
            "call set_flag first, with the same event and ID.",
        )
    core.wait(target, core.flags.pop(flag))


def pipe_barrier(pipe: PipeID) -> None:
    """Finish a pipe's earlier work before its later work starts. PIPE_ALL orders all four."""
    core = current()
    core.drain(_BARRIER_PIPES[member(core, "pipe", pipe, PipeID)])


def sync_all(
    gm_workspace: GlobalTensor | None = None,
    ub_workspace: LocalTensor | None = None,
    used_cores: int = 0,
    is_aiv_only: bool = True,
) -> None:
    """Wait until every block has reached this call and drained its pipes.

    The software form takes two workspaces of 32 bytes a block, the one in GM zeroed.
    """
    core = current()
    if isinstance(gm_workspace, bool):  # the hardware form's only parameter, by position
        gm_workspace, is_aiv_only = None, gm_workspace
    if not is_aiv_only:
        not_modelled(core, "a barrier that includes cube cores (is_aiv_only=False)")
    if gm_workspace is None and ub_workspace is None:
        if core.architecture is ARCH_310P:
            message = f"The {core.soc.family} has no hardware sync_all."
            core.fail("unsupported", message, "use sync_all(gm_workspace, ub_workspace).")
        core.grid.sync_all(core)
        return
    blocks = core.grid.launch.blocks
    if used_cores not in (0, blocks):
        not_modelled(core, f"a barrier over {used_cores} of a launch's {blocks} blocks")
    size = blocks * BLOCK_BYTES
    local = instance(core, "ub_workspace", ub_workspace, LocalTensor)
    core.check_ub(local.buffer, local.address, local.address + size, "sync_all")
    pointer = instance(core, "gm_workspace", gm_workspace, GlobalTensor).get_phy_addr()
    start = pointer.array.start + pointer.offset
    core.check_gm(pointer.array, start, start + size, "sync_all", True)
    core.grid.sync_all(core)
    if core.index == 0 and pointer.array.data[pointer.offset : pointer.offset + size].any():
        core.fail("invalid-argument", f"sync_all needs {size} zero bytes in gm_workspace.")


def data_cache_clean_and_invalid(
    entire_type: CacheLine, *args: object, dst: object = None, dcci_dst: object = None
) -> None:
    """Write this core's scalar stores back to GM: `(entire_type, [dcci_dst,] dst)`."""
    core = current()
    for argument in args:
        if isinstance(argument, int):
            dcci_dst = argument
        else:
            dst = argument
    whole = member(core, "entire_type", entire_type, CacheLine) is CacheLine.ENTIRE_DATA_CACHE
    memory = DcciDst.CACHELINE_OUT if dcci_dst is None else dcci_dst
    if isinstance(dst, LocalTensor) or member(core, "dcci_dst", memory, DcciDst) in (
        DcciDst.CACHELINE_UB,
        DcciDst.CACHELINE_ATOMIC,
    ):
        not_modelled(core, "data_cache_clean_and_invalid for anything but GM")
    core.settle_scalars()
    lines = None
    if not whole:
        pointer = instance(core, "dst", dst, GlobalTensor).get_phy_addr()
        start = pointer.array.start + pointer.offset
        lines = lines_of(pointer.array, [(start, start + 1)])
    core.grid.caches.clean(core.index, lines)
