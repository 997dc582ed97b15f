"""Turning Python's complaints about a use of the API into findings at the kernel's line."""

import difflib
import re
import traceback
from itertools import pairwise
from types import ModuleType

from ascot.asc.context import API_DIRECTORY, blames_caller
from ascot.sim.core import Core

_LAUNCHER = f"{API_DIRECTORY}kernels.py"  # its frames lie between a kernel and its helpers


def fail_if_misuse(core: Core, error: Exception) -> None:
    """Fail if `error` is about a name that the API lacks, or an argument that it choked on."""
    sites = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") != "enum"
        and frame.f_code.co_filename != _LAUNCHER
        and not blames_caller(frame)
    ]
    for caller, (file, _) in pairwise(sites):
        if file.startswith(API_DIRECTORY):
            if isinstance(error, TypeError | ValueError | AttributeError | OverflowError):
                # Python names the private function that reads a call's last arguments.
                problem = re.sub(r"^\S+\(\) (takes .*)?", _the_call, str(error))
                core.fail("invalid-argument", f"Bad argument: {problem}.", site=caller)
            return
    if isinstance(error, AttributeError) and error.name and sites:
        owner = error.obj if isinstance(error.obj, type | ModuleType) else type(error.obj)
        module = owner.__name__ if isinstance(owner, ModuleType) else owner.__module__
        if f"{module.removeprefix('ascot.')}.".startswith("asc."):
            name = f"{owner.__name__.removeprefix('ascot.')}.{error.name}"
            near = difflib.get_close_matches(error.name, dir(error.obj), 1, 0.8)
            fix = f"if you meant {near[0]}, correct the name." if near else ""
            core.fail("unsupported", f"The simulator does not model {name}.", fix, sites[-1])


def _the_call(match: re.Match[str]) -> str:
    return "the call has too many" if match[1] else "the call "
