"""`ascot run`: run a pyasc program on the simulator."""

import importlib.util
import os
import runpy
import sys
import traceback
from typing import Annotated

import typer

# Whatever follows the script belongs to the script, options included.
CONTEXT_SETTINGS = {"allow_interspersed_args": False}


def run(
    script: Annotated[str, typer.Argument(help="A Python file, or with -m a module's name.")],
    args: Annotated[list[str] | None, typer.Argument(help="The program's own arguments.")] = None,
    module: Annotated[bool, typer.Option("-m", help="Run a module, as in -m pytest.")] = False,
) -> None:
    """Run a program written for pyasc, with `import asc` meaning the simulator."""
    from ascot.sim import KernelError
    from ascot.tools import pyasc

    sys.path.insert(0, os.getcwd() if module else os.path.dirname(os.path.realpath(script)))
    if module and importlib.util.find_spec(script.partition(".")[0]) is None:
        raise ValueError(f"run: there is no module named {script!r}")
    if not module and not os.path.isfile(script):
        raise FileNotFoundError(f"run: there is no file {script!r}; to run a module, use -m")
    pyasc.install()
    sys.argv = [script, *(args or [])]
    try:
        if module:
            runpy.run_module(script, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(script, run_name="__main__")
    except KernelError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(1) from None
    except Exception as error:  # the program's own failure, not a wrong call of ascot
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals["__name__"] in (__name__, "runpy"):
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        raise typer.Exit(1) from None
