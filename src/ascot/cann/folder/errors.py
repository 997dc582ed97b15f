"""The ways in which a folder's operator does not get as far as a launch."""

import re

from ascot.ascendc.loader.toolchain import CompileError
from ascot.sim.findings import Finding, KernelError, Kind

# What shows, in a compiler's errors, that the code needs a part that is not modelled.
_NOT_MODELLED = {
    "ATVOSS, CANN's library of operator templates": r"atvoss/|(Elewise|Broadcast)BaseTiling",
    "the 950's SIMT mode": r"simt_api/|\bSimt\b|__simt_\w+__|\b(LAUNCH_BOUND|threadIdx)\b",
    "the cube unit": r"matmul_(intf|tiling)|\b(Matmul|Mmad|Fixpipe|LoadData|TCubeTiling)",
    "the compiler's own intrinsics": r"['\u2018](Order_t|get_para_base|v(add|mul|max|sel)s?)\b",
}


class Refused(ValueError):
    """The operator's definition, shape inference or tiling does not accept a call."""


class Unsupported(Exception):
    """The operator needs something that the simulator does not model. The text names it."""


class NoBlocks(Refused):
    """The tiling reports success, but leaves no core to write the outputs."""


class HostFault(KernelError):
    """Host code crashed, or chose a tiling key that has no kernel. It has a `finding`."""

    @classmethod
    def at(cls, file: str, line: int, message: str, kind: Kind = "crash") -> "HostFault":
        return cls(Finding(kind, file, line, -1, message))


def explained(error: CompileError, operator: str) -> Exception:
    """Return `Unsupported` if the code failed to compile because of a part that is not modelled."""
    complaints = "\n".join(re.findall(r"error: .*(?:\n.*)?", str(error)))
    for part, pattern in _NOT_MODELLED.items():
        if re.search(pattern, complaints):
            return Unsupported(f"{operator} uses {part}, which is not modelled")
    return error
