"""The four registers that stop a core when it touches a range of UB."""

from dataclasses import dataclass, replace

from ascot import _machine
from ascot.asc.declare import Form, Instruction, Struct, instruction
from ascot.asc.params import UINT16, Record, checked
from ascot.asc.registry import record
from ascot.sim.checks.faults import Access, Use
from ascot.sim.core import Core
from ascot.sim.findings import api, brief
from ascot.sim.pipes import S, V
from ascot.sim.soc import ARCH_950, BLOCK_BYTES

_WATCHES = [f"watch of UB in register {number}" for number in range(4)]


@record()
@dataclass(slots=True)
class CheckLocalMemoryIAParam(Record):
    """Register `enable_bit` watches the blocks after `start_addr`, up to and with `end_addr`."""

    limits = (len(_WATCHES) - 1, UINT16, UINT16)
    enable_bit: int = 0
    start_addr: int = 0
    end_addr: int = 0
    is_scalar_read: bool = False
    is_scalar_write: bool = False
    is_vector_read: bool = False
    is_vector_write: bool = False
    is_mte_read: bool = False
    is_mte_write: bool = False
    is_enable: bool = False


@instruction("CheckLocalMemoryIA", Form(Struct("check_params", CheckLocalMemoryIAParam)))
def check_local_memory_ia(
    core: Core, call: Instruction, check_params: CheckLocalMemoryIAParam
) -> None:
    """Make the chosen kinds of access to a range of UB an error. A 950 does not have this call.

    A second call without `is_enable` ends the watch. One that is left on at the end is a `leak`.
    """
    if core.architecture is ARCH_950:
        core.fail("unsupported", f"The {core.soc.family} has no {call.api}.")
    watch = _WATCHES[checked(core, check_params)[0]]
    if check_params.is_enable:
        core.set_mode(watch, (replace(check_params), core.site), call.name)
    else:
        core.clear_mode(watch)
    core.watches_ub = any(name in core.modes for name in _WATCHES)


def _check_access(core: Core, access: Access, start: int, end: int) -> None:
    name, pipe, _, _, use = access
    unit = "scalar" if pipe == S else "vector" if pipe == V else "mte"
    verb = "read" if use == Use.READ else "write"
    for params, site in filter(None, map(core.modes.get, _WATCHES)):
        first = max(start, (params.start_addr + 1) * BLOCK_BYTES)
        last = min(end, (params.end_addr + 1) * BLOCK_BYTES)
        if first < last and getattr(params, f"is_{unit}_{verb}"):
            message = (
                f"{api(name)} {verb}s bytes [{first}, {last}) of UB, which "
                f"{api('check_local_memory_ia')} at {brief(site)} forbids."
            )
            core.fail("invalid-argument", message)


_machine.registry["watched_access"] = _check_access
