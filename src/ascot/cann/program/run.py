"""Running a program in a worker process. This side loads little, so that a command starts fast."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ascot.ascendc.loader.compiler import Options
from ascot.ascendc.worker.process import Worker, WorkerExit
from ascot.sim.allowing import FOREIGN_CODE

if TYPE_CHECKING:
    from ascot.sim.launch import Launch


@dataclass(frozen=True)
class Program:
    """Source files, how to compile them, and the libraries to link: names for -l, or files."""

    sources: Sequence[Path]
    options: Options = field(default_factory=Options)
    libraries: Sequence[str] = ()


@dataclass(frozen=True)
class Settings:
    """How to run a program. With no `soc`, it runs on the default one or the one it was built for.

    `services` names modules of host functions, beside the runtime's own. If there is a `report`,
    it is given the launches when the program ends, and it alone writes to standard output.
    """

    soc: str | None = None
    cores: int | None = None
    allow: Collection[str] = FOREIGN_CODE
    timeout: float | None = None
    name: str = "program"
    args: Sequence[str] = ()
    services: Sequence[str] = ()
    report: "Callable[[list[Launch]], None] | None" = None


def _in_worker(program: Program | Path, settings: Settings) -> None:
    # By name, since only the worker needs the simulator.
    import_module("ascot.cann.program.main").run_to_exit(program, settings)


def run_program(program: Program | Path, settings: Settings, worker: Worker | None = None) -> int:
    """Build a program, unless it is a linked library, and run it. Return its exit status.

    Warnings are printed. An error raises KernelError, and a refused file CompileError.
    """
    with worker or Worker() as worker:
        try:
            worker.call(_in_worker, program, settings, timeout=settings.timeout)
        except WorkerExit as ended:
            return ended.status
    raise AssertionError("a program ends by calling exit")
