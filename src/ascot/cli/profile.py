"""`ascot profile`: where a kernel's modelled cycles go."""

import ctypes
import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ascot.base.blame import blame, users_line
from ascot.cli.common import (
    FAILED_CHECK,
    AllowOption,
    AttrsOption,
    CoresOption,
    DefineOption,
    DtypesOption,
    IncludeOption,
    JsonFlag,
    ShapesOption,
    SocOption,
    TimeoutOption,
    VariantOption,
    load_operator,
    read_defines,
    read_given,
    require_plot_path,
    warn,
)
from ascot.cli.projects import folder_meant, users_code
from ascot.cli.run import FirstHeaderOption, LibraryOption, run_files
from ascot.record.given import Given
from ascot.tools.programs import is_program

if TYPE_CHECKING:
    from ascot.cli.profile_report import Report

_MAX_ELEMENTS = 2**27


def profile(
    ctx: typer.Context,
    file: Annotated[
        str,
        typer.Argument(
            metavar="OP", help="An operator, a C++ program, or a script that launches kernels."
        ),
    ],
    args: Annotated[
        list[str] | None,
        typer.Argument(help="More C++ files; after --, a program's or script's own arguments."),
    ] = None,
    shapes: ShapesOption = None,
    dtypes: DtypesOption = None,
    attributes: AttrsOption = None,
    mask: Annotated[
        str | None,
        typer.Option(help="The part that is true (0.1, 10%) or a pattern. Half, by default."),
    ] = None,
    variant: VariantOption = None,
    soc: SocOption = None,
    cores: CoresOption = None,
    defines: DefineOption = None,
    include_dirs: IncludeOption = None,
    headers: FirstHeaderOption = None,
    libraries: LibraryOption = None,
    allow: AllowOption = None,
    timeout: TimeoutOption = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B,C", help="Rank values of a tiling parameter or a macro."),
    ] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="F", help="With --sweep, what to compare results with.")
    ] = None,
    trace: Annotated[Path | None, typer.Option(help="Write a Perfetto trace (.json).")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the timeline (.png).")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a kernel's modelled cycles: by pipe, by core and by source line."""
    from ascot.ascendc.worker.process import Worker
    from ascot.cli.profile_report import Report
    from ascot.sim import KernelError
    from ascot.sim.allowing import FOREIGN_CODE, read_allow

    if plot:
        require_plot_path(plot)
    if trace and (trace.suffix.lower() != ".json" or trace.is_dir() or not trace.parent.is_dir()):
        raise ValueError(f"--trace: {trace} must be a .json file in a folder that exists")
    # A script may change the working directory.
    report = Report(as_json, trace and trace.absolute(), plot and plot.absolute())
    is_script, kinds = file.lower().endswith(".py"), read_allow(allow or (), FOREIGN_CODE)
    if (is_script or is_program(file)) and (shapes or dtypes or attributes or mask or variant):
        raise ValueError(
            "--shape, --dtype, --attr, --mask and --variant are for an operator; "
            "put a program's or a script's own arguments after --"
        )
    if sweep and (trace or plot or is_script):
        raise ValueError("--sweep is for an operator or a C++ program, with no --trace or --plot")
    if reference and (not sweep or is_program(file)):
        raise ValueError("--reference is for a --sweep of an operator")

    def run_program(more_defines: list[str], on_launches: Callable[..., None]) -> int:
        compiling = [*(defines or []), *more_defines], include_dirs, headers, libraries
        files = [file, *(args or [])]
        return run_files(ctx, files, *compiling, soc, cores, kinds, timeout, on_launches)

    try:
        if is_program(file) and sweep:
            from ascot.cli.profile_sweep import sweep_program

            raise typer.Exit(sweep_program(sweep, run_program, as_json))
        if is_program(file):
            raise typer.Exit(run_program([], partial(report, file)))
        folder = None if is_script else folder_meant(file)
        if headers or libraries or ((defines or include_dirs) and not folder):
            raise ValueError("-include and -l are for a program, and -D and -I also for a folder")
        given = read_given(shapes, dtypes, attributes, _MAX_ELEMENTS)
        launch: Callable[[], str]
        if is_script:
            from ascot.tools.script import may_run_cpp

            launch, runs_cpp = partial(_run_script, file, args or [], soc, cores), may_run_cpp(file)
        elif args or not given.has_shape:
            raise ValueError("profile takes one operator and its --shape, such as --shape 2^22")
        elif folder and (mask or variant):
            raise ValueError("--mask and --variant do not apply to a CANN operator folder")
        elif sweep:
            from ascot.cann.cases.reference import read_reference
            from ascot.cli.profile_sweep import sweep_operator
            from ascot.tools.verify.options import Options

            options = Options(
                soc=soc,
                variant=variant,
                given=given,
                cores=cores,
                reference=read_reference(reference) if reference else None,
                allow=allow or (),
                timeout=timeout,
                include_dirs=include_dirs or (),
                defines=read_defines(defines),
            )
            raise typer.Exit(sweep_operator(sweep, folder or file, options, mask, as_json))
        elif folder:
            from ascot.cann.folder import Folder
            from ascot.tools.folder_call import FolderCall

            opened = Folder(folder, tuple(include_dirs or ()), tuple(read_defines(defines).items()))
            launch, runs_cpp = FolderCall(opened, given, soc, cores).launch, True
        else:
            launch = partial(_run_operator, file, given, mask, variant, soc, cores)
            runs_cpp = isinstance(load_operator(file, variant).kernel, os.PathLike | str)
            kinds = read_allow(allow or ())
        if runs_cpp or timeout:
            with Worker() as worker:
                status = worker.call(_profile, launch, kinds, report, timeout=timeout)
        else:
            status = _profile(launch, kinds, report)
    except KernelError as error:
        print(error, file=sys.stderr)
        status = FAILED_CHECK
    raise typer.Exit(status)


def _profile(launch: Callable[[], str], allow: Collection[str], report: "Report") -> int:
    """Report the launches that `launch` makes, under the title that it returns."""
    from ascot.sim import KernelError
    from ascot.sim.allowing import allowing
    from ascot.sim.device import recording

    try:
        with recording() as launches, allowing(allow), _output_on_stderr():
            title = launch()
    except typer.Exit as stop:
        return stop.exit_code
    except Exception as error:  # a worker cannot send the traceback that says whose fault it is
        if isinstance(error, KernelError) or not users_line(error):
            raise
        warn(blame(error))
        return FAILED_CHECK
    report(title, launches)
    return 0


def _run_operator(
    name: str,
    given: Given,
    mask: str | None,
    variant: str | None,
    soc: str | None,
    cores: int | None,
) -> str:
    from ascot.runtime.simulated import choose_device
    from ascot.sim import Device
    from ascot.tools.profile.sample_launch import run_plain_case

    operator = load_operator(name, variant, quiet=True)
    device = Device(choose_device(operator, soc).soc.name, cores=cores)
    with users_code():
        return run_plain_case(operator, device, given, mask)


@contextmanager
def _output_on_stderr() -> Iterator[None]:
    """Standard output is the profile's. C++ and child processes write to the descriptor."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)


def _run_script(name: str, args: list[str], soc: str | None, cores: int | None) -> str:
    from ascot.sim.device import recording
    from ascot.sim.soc import find_soc
    from ascot.tools.script import Script, run_here

    with recording() as launches:
        try:
            # The profile lists the warnings, and its caller has allowed what is allowed.
            status = run_here(Script(name, args, False, soc, cores, (), prints_warnings=False))
        except SystemExit as stop:
            if stop.code:
                raise
            status = 0
    if status:
        raise typer.Exit(status)
    if soc and any(launch.soc != find_soc(soc) for launch in launches):
        warn(f"--soc {soc} does not apply where the script chooses its own device")
    if cores and any(launch.device_cores != cores for launch in launches):
        warn(f"--cores {cores} does not apply where the script chooses its own device")
    return name
