"""Running a Python script with `import asc` meaning the simulator."""

import importlib.util
import os
import re
import runpy
import sys
import traceback
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from ascot.ascendc.worker.process import Worker
from ascot.sim import Device, KernelError
from ascot.sim.allowing import FOREIGN_CODE, allowing
from ascot.sim.device import default_device, set_default_device
from ascot.tools import pyasc
from ascot.tools.programs import refuse_other_code

_LOADS_CPP = re.compile(rb"\b(ascendc|get_operator|torch\.operator)\b")


@dataclass(frozen=True)
class Script:
    """A file, or a module's name, with its arguments and the device to run it on."""

    name: str
    args: Sequence[str] = ()
    is_module: bool = False
    soc: str | None = None
    cores: int | None = None
    allow: Collection[str] = FOREIGN_CODE
    prints_warnings: bool = True


def run_script(script: Script, timeout: float | None = None) -> int:
    """Return 0, or 1 if the script raised. A worker runs it if it may load C++, or for a limit."""
    if not script.is_module:
        refuse_other_code(script.name)
    if timeout or script.is_module or may_run_cpp(script.name):
        with Worker() as worker:
            return worker.call(run_here, script, timeout=timeout)
    return run_here(script)


def may_run_cpp(file: str) -> bool:
    """Say whether a script names a way to load a C++ kernel."""
    return os.path.isfile(file) and _LOADS_CPP.search(Path(file).read_bytes()) is not None


def run_here(script: Script) -> int:
    """Run a script in this process, and return 0, or 1 if it raised."""
    name = script.name
    sys.path.insert(0, os.getcwd() if script.is_module else os.path.dirname(os.path.realpath(name)))
    if script.is_module and importlib.util.find_spec(name.partition(".")[0]) is None:
        raise ValueError(f"there is no module named {name!r}")
    if not script.is_module and not os.path.isfile(name):
        raise FileNotFoundError(f"there is no file {name!r}; to run a module, use -m")
    device = Device(script.soc or default_device().soc.name, cores=script.cores)
    set_default_device(device)
    pyasc.install()
    sys.argv = [name, *script.args]
    chosen = bool(script.soc or script.cores)
    try:
        # Operators run on their own first SoC, unless a device is entered.
        with allowing(script.allow), device if chosen else nullcontext():
            return _execute(script)
    finally:
        if chosen and (asked := default_device().soc) != device.soc:
            note = f"the script sets the platform {asked.name}, but ran on {device.soc.name}"
            print(f"ascot: {note}; see --soc", file=sys.stderr)
        launches = device.launches * script.prints_warnings
        for warning in dict.fromkeys(each for launch in launches for each in launch.warnings):
            print(f"warning: {warning}", file=sys.stderr)


def _execute(script: Script) -> int:
    try:
        if script.is_module:
            runpy.run_module(script.name, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(script.name, run_name="__main__")
    except KernelError:
        raise
    except Exception as error:  # the script's own failure, not a wrong call of ascot
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals["__name__"] in (__name__, "runpy"):
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 1
    return 0
