"""Stopping in a debugger at a finding. The variable ASCOT_DEBUGGER names the debugger."""

import inspect
import os
import shlex
import shutil
import sys

from ascot.sim.findings import KernelError

PDB = ["pdb"]

_stops: list[KernelError] = []


def debugger() -> list[str]:
    """Return the debugger's command, which is empty if there is none."""
    try:
        words = shlex.split(os.environ.get("ASCOT_DEBUGGER", ""))
    except ValueError as error:
        raise ValueError(f"ASCOT_DEBUGGER is not a command: {error}") from None
    if words and words != PDB and not shutil.which(words[0]):
        raise ValueError(f"ASCOT_DEBUGGER names {words[0]!r}, which is not installed")
    return words


def stop_in_pdb(error: KernelError) -> None:
    """If pdb is asked for, give its prompt in the Python kernel that has the first error."""
    if _stops or debugger() != PDB:
        return
    import pdb

    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename != error.file:
        frame = frame.f_back
    if frame:
        _stops.append(error)
        print(error, file=sys.stderr)
        prompt = pdb.Pdb()
        prompt.reset()
        prompt.interaction(frame, None)
