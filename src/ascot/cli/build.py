"""`ascot build`: check a project and its export, then write a wheel."""

import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ascot.cli.common import FAILED_CHECK, AllowOption, show, split_list, warn
from ascot.cli.projects import enclosing_project, folder_named, users_code
from ascot.cli.verdicts import run_jobs, show_outcomes

if TYPE_CHECKING:
    from ascot.tools.build import Build
    from ascot.tools.export.deliverables import Export
    from ascot.tools.verify.jobs import Job, Request
    from ascot.tools.verify.outcome import Outcome


def _jobs(plan: "Build", path: Path, request: "Request") -> list["Job"]:
    folder = str(path) if path.is_absolute() or path == Path() else f"./{path}"
    socs: list[str | None] = [*plan.socs] or [None]
    return [
        job
        for name, operator in plan.operators.items()
        if operator.socs or not request.backend
        for soc in socs
        for job in replace(request, soc=soc).jobs(
            f"{folder}:{name}" if len(plan.project.targets) > 1 else folder, operator
        )
    ]


def _passed(outcomes: Sequence["Outcome"]) -> bool:
    return not any(outcome.failures for outcome in outcomes)


def _run_programs(export: "Export", folder: Path, request: "Request") -> None:
    from ascot.tools.export.stranger import program_commands, run_command

    for arguments in program_commands(export, folder):
        failure = run_command([*arguments, *(f"--allow={each}" for each in request.allow)])
        if failure and failure.lacks_gtest:
            warn("GoogleTest is not installed, so the export's unit test has not been run")
        elif failure:
            warn(f"the export of {export.prototype.name} fails its own test:\n{failure.output}")
            warn(f"to repeat it: {failure.command}")
            raise typer.Exit(FAILED_CHECK)


def _checked_wheel(plan: "Build", path: Path, request: "Request") -> Path:
    from ascot.ascendc.loader.toolchain import has_compiler
    from ascot.tools.build import exports_of, publish, run_examples, write_wheel
    from ascot.tools.export.folder import cached_folder

    exports: dict[str, Export] = {}
    folders: dict[str, Path] = {}
    with users_code():
        outcomes = run_jobs(_jobs(plan, path, request))
        if _passed(outcomes):
            run_examples(plan, request.allow)
            exports = exports_of(plan)
        if exports and has_compiler():
            outcomes += run_jobs(
                _jobs(plan, path, replace(request, backend="exported", quick=True))
            )
            folders = {key: cached_folder(e.prototype.name, e.files) for key, e in exports.items()}
        elif exports:
            warn("there is no C++ compiler, so the wheel's Ascend C has not been run")
        for folder in folders.values() if _passed(outcomes) else ():
            outcomes += run_jobs(request.folder_jobs([folder], None))
    show_outcomes(outcomes)
    if not _passed(outcomes):
        raise typer.Exit(FAILED_CHECK)
    for note in dict.fromkeys(note for export in exports.values() for note in export.notes):
        warn(note)
    for key, folder in folders.items():
        _run_programs(exports[key], folder, request)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return publish(write_wheel(plan, exports, Path(scratch)), plan.project.folder / "dist")
        except OSError as error:
            raise OSError(f"cannot write the wheel: {error.strerror or error}") from None


def build(
    path: Annotated[
        Path | None, typer.Argument(help="The project's folder; the one you are in by default.")
    ] = None,
    soc: Annotated[
        str | None, typer.Option(help="Only these SoCs, such as ascend910b; all by default.")
    ] = None,
    ops: Annotated[
        str | None, typer.Option(help="Only these operators, as in A,B; all by default.")
    ] = None,
    vendor: Annotated[
        str | None,
        typer.Option("--vendor-name", "--vendor_name", help="Also install them as VENDOR.NAME."),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Run every check on a few cases for each dtype.")
    ] = False,
    allow: AllowOption = None,
    package: Annotated[
        bool, typer.Option("--pkg", help="CANN's flag. A package is always built.")
    ] = False,
) -> None:
    """Verify a project and its export, then write a wheel with both to PATH/dist."""
    from ascot.catalog.project import open_project
    from ascot.tools.build import plan_build
    from ascot.tools.verify.jobs import Request

    request = Request(quick=quick, allow=allow or ())
    request.check()
    if path is None:
        path = enclosing_project() or Path()
    elif not path.exists():
        path = folder_named(str(path)) or path
    project = open_project(path)
    try:
        with users_code():
            plan = plan_build(project, split_list(ops, "--ops"), split_list(soc, "--soc"), vendor)
        wheel = _checked_wheel(plan, path, request)
    except Exception:
        is_stale = any(project.folder.glob("dist/*.whl"))
        warn("no wheel was built" + ("; what dist holds is from an earlier build" * is_stale))
        raise
    show("", f"Built {wheel}", f"Next: pip install {shlex.quote(str(wheel))}")
