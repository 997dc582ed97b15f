"""`ascot run`: run an Ascend C program, or a pyasc script, on the simulator."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer
from typer.core import TyperCommand

from ascot.cli.common import (
    FAILED_CHECK,
    AllowOption,
    CoresOption,
    DefineOption,
    IncludeOption,
    SocOption,
    TimeoutOption,
    read_defines,
)
from ascot.tools.programs import SOURCE_SUFFIXES, built_library, is_program

if TYPE_CHECKING:
    from ascot.sim import Launch

LibraryOption: TypeAlias = Annotated[
    list[str] | None, typer.Option("-l", metavar="LIB", help="Link a library, such as gtest.")
]

FirstHeaderOption: TypeAlias = Annotated[
    list[Path] | None,
    typer.Option(
        "-include", metavar="FILE", exists=True, dir_okay=False, help="Include this header first."
    ),
]

_PROGRAM_ARGS = "ascot.program_args"
_SERVICES = ("ascot.tools.installed_calls",)


class FilesCommand(TyperCommand):
    """A command whose C++ files, like a compiler's, may stand anywhere among its options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        first = self.make_parser(ctx).parse_args(list(args))[0].get("file")
        if isinstance(first, str) and is_program(first):
            ctx.allow_interspersed_args = True
            if "--" in args[args.index(first) :]:
                split = args.index("--", args.index(first))
                args, ctx.meta[_PROGRAM_ARGS] = args[:split], args[split + 1 :]
        return super().parse_args(ctx, args)


def run(
    ctx: typer.Context,
    file: Annotated[
        str, typer.Argument(help="A C++ file or a Python script, or with -m a module's name.")
    ],
    args: Annotated[
        list[str] | None,
        typer.Argument(help="More C++ files, then -- and the program's arguments; or a script's."),
    ] = None,
    module: Annotated[bool, typer.Option("-m", help="Run a module, as in -m pytest.")] = False,
    soc: SocOption = None,
    cores: CoresOption = None,
    defines: DefineOption = None,
    include_dirs: IncludeOption = None,
    headers: FirstHeaderOption = None,
    libraries: LibraryOption = None,
    allow: AllowOption = None,
    timeout: TimeoutOption = None,
) -> None:
    """Run an Ascend C program's own main(), or a script written for pyasc, on the simulator."""
    from ascot.sim import KernelError
    from ascot.sim.allowing import FOREIGN_CODE, read_allow

    kinds = read_allow(allow or (), FOREIGN_CODE)
    try:
        if is_program(file) and not module:
            compiling = defines, include_dirs, headers, libraries
            status = run_files(ctx, [file, *(args or [])], *compiling, soc, cores, kinds, timeout)
        else:
            from ascot.tools.script import Script, run_script

            if defines or include_dirs or headers or libraries:
                raise ValueError("run: -D, -I, -include and -l are for C++, not a Python script")
            status = run_script(Script(file, args or [], module, soc, cores, kinds), timeout)
    except KernelError as error:
        print(error, file=sys.stderr)
        status = FAILED_CHECK
    raise typer.Exit(status)


def run_files(
    ctx: typer.Context,
    files: list[str],
    defines: list[str] | None,
    include_dirs: list[Path] | None,
    headers: list[Path] | None,
    libraries: list[str] | None,
    soc: str | None,
    cores: int | None,
    allow: frozenset[str],
    timeout: float | None,
    report: "Callable[[list[Launch]], None] | None" = None,
) -> int:
    """Build and run the program that a command line names, and return its exit status."""
    from ascot.ascendc.worker.process import early_worker

    with early_worker as worker:
        worker.start()  # it loads the simulator while this process loads the rest
        from ascot.ascendc.loader.compiler import Options
        from ascot.cann.program.run import Program, Settings, run_program
        from ascot.tools import installed_headers

        program: Program | Path | None = built_library(files[0])
        if program is None:
            sources, path = list(map(_source, files)), include_dirs or []
            path = [*path, *installed_headers.include_dirs(sources, path)]
            first = [each.absolute() for each in headers or ()]
            options = Options(read_defines(defines), path, includes=first)
            program = Program(sources, options, libraries or ())
        elif files[1:] or defines or include_dirs or headers or libraries:
            raise ValueError(f"{files[0]} is built already; put its own arguments after --")
        name, args = files[0], ctx.meta.get(_PROGRAM_ARGS, [])
        settings = Settings(soc, cores, allow, timeout, name, args, _SERVICES, report)
        return run_program(program, settings, worker)


def _source(file: str) -> Path:
    if not file.lower().endswith(SOURCE_SUFFIXES):
        raise ValueError(f"{file} is not a C++ file; put the program's own arguments after --")
    if not os.path.isfile(file):
        raise FileNotFoundError(f"there is no file {file!r}")
    return Path(os.path.abspath(file))
