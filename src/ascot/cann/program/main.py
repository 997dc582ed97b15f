"""Calling a program's `main`, inside a worker."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from ascot.ascendc.loader import host
from ascot.ascendc.loader.compiler import open_library
from ascot.ascendc.loader.faults import host_warnings
from ascot.ascendc.worker.child import flush_output
from ascot.cann.acl import kernels, own_memory
from ascot.cann.program.build import build_program, built_for
from ascot.cann.program.run import Program, Settings
from ascot.sim.allowing import allowing
from ascot.sim.device import Device, default_device, set_default_device
from ascot.sim.soc import SOCS, find_soc

_running: list[Settings] = []
_exit_handlers: list[object] = []  # kept, since C holds only their addresses


def running_settings() -> Settings:
    """Return the settings of the program that this process runs."""
    return _running[-1]


def _device(library: Path, settings: Settings) -> Device:
    architecture = built_for(library.read_bytes())
    default = next((soc for soc in SOCS if soc.architecture == architecture), SOCS[0])
    soc = find_soc(settings.soc) if settings.soc else default
    if architecture not in (None, soc.architecture):
        raise ValueError(f"--soc: the program was built for {default.family}, not {soc.family}")
    return Device(soc.name, cores=settings.cores)


def run_main(library: Path, settings: Settings) -> int:
    """Call a linked program's `main` in this worker, and return what it returns.

    The program's device becomes the default one, and has its launches.
    """
    device = _device(library, settings)
    set_default_device(device)
    _running.append(settings)
    host.services += settings.services
    words = [os.fsencode(word) for word in (settings.name, *settings.args)]
    with device, allowing(settings.allow):
        program = open_library(library, settings.name)
        own_memory.follow(program)
        main = program.ascot_main
        environment = ctypes.c_void_p.in_dll(ctypes.CDLL(None), "environ")
        status: int = main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words), environment)
    kernels.require_launched()
    return status


def print_warnings() -> None:
    """Print each distinct warning of the running program to standard error."""
    found = [finding for launch in default_device().launches for finding in launch.warnings]
    distinct = {(each.kind, each.file, each.line): each for each in reversed(found)}
    flush_output()
    for finding in (*reversed(distinct.values()), *host_warnings.values()):
        print(f"warning: {finding}", file=sys.stderr)


def at_exit(action: Callable[[], None]) -> None:
    """Have C's `exit` call this after the program's own handlers and destructors."""

    def handler(_: object) -> None:
        try:
            action()
        except Exception as error:
            host.give_up(error)
        flush_output()

    _exit_handlers.append(ctypes.CFUNCTYPE(None, ctypes.c_void_p)(handler))
    ctypes.CDLL(None)["__cxa_atexit"](_exit_handlers[-1], None, None)


def run_to_exit(program: Program | Path, settings: Settings) -> NoReturn:
    """Build and run a program, and end this process as the program would end its own."""
    if isinstance(program, Program):
        program = build_program(program, find_soc(settings.soc or SOCS[0].name).architecture)
    give_up, output = host.give_up, os.dup(1)

    def warn_and_give_up(error: BaseException) -> NoReturn:
        print_warnings()
        give_up(error)

    def report() -> None:
        assert settings.report
        flush_output()
        os.dup2(output, 1)
        settings.report(default_device().launches)

    host.give_up = warn_and_give_up
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and C programs do not
    if settings.report:
        os.dup2(2, 1)
    at_exit(report if settings.report else print_warnings)
    with allowing(settings.allow):  # for destructors too
        ctypes.CDLL(None).exit(run_main(program, settings))
    raise AssertionError("exit does not return")
