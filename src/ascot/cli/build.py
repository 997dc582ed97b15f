import re
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ascot.cli.common import FAILED_CHECK, show, warn
from ascot.cli.projects import enclosing_project, folder_named, users_code
from ascot.cli.verdicts import run_jobs, show_outcomes

if TYPE_CHECKING:
    from ascot.tools.build import Build
    from ascot.tools.verify.jobs import Job


def _split(text: str | None, option: str) -> list[str]:
    words = re.findall(r"[^\s,;\N{FULLWIDTH COMMA}]+", text or "")
    if text is not None and not words:
        raise ValueError(f"{option} is empty")
    return words


def _jobs(plan: "Build", path: Path, backend: str | None) -> list["Job"]:
    from ascot.tools.verify.jobs import Request

    folder = str(path) if path.is_absolute() or path == Path() else f"./{path}"
    socs: list[str | None] = [*plan.socs] or [None]
    return [
        job
        for name, operator in plan.operators.items()
        if operator.socs or not backend
        for soc in socs
        for job in Request(backend, soc, quick=bool(backend)).jobs(
            f"{folder}:{name}" if len(plan.project.targets) > 1 else folder, operator
        )
    ]


def _checked_wheel(plan: "Build", path: Path) -> Path:
    from ascot.ascendc.loader.toolchain import has_compiler
    from ascot.tools.build import ascend_c, publish, run_examples, write_wheel

    with users_code():
        outcomes = run_jobs(_jobs(plan, path, None))
        if not any(outcome.failures for outcome in outcomes):
            run_examples(plan)
            sources = ascend_c(plan)
            if has_compiler():
                outcomes += run_jobs(_jobs(plan, path, "exported"))
            else:
                warn("there is no C++ compiler, so the wheel's Ascend C has not been run")
    show_outcomes(outcomes)
    if any(outcome.failures for outcome in outcomes):
        raise typer.Exit(FAILED_CHECK)
    with tempfile.TemporaryDirectory() as scratch:
        return publish(write_wheel(plan, sources, Path(scratch)), plan.project.folder / "dist")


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
    package: Annotated[
        bool, typer.Option("--pkg", help="CANN's flag. A package is always built.")
    ] = False,
) -> None:
    """Verify a project, then write a wheel with its operators and their Ascend C to PATH/dist."""
    from ascot.catalog.project import open_project
    from ascot.tools.build import plan_build

    if path is None:
        path = enclosing_project() or Path()
    elif not path.exists():
        path = folder_named(str(path)) or path
    project = open_project(path)
    try:
        with users_code():
            plan = plan_build(project, _split(ops, "--ops"), _split(soc, "--soc"), vendor)
        wheel = _checked_wheel(plan, path)
    except Exception:
        is_stale = any(project.folder.glob("dist/*.whl"))
        warn("no wheel was built" + ("; what dist holds is from an earlier build" * is_stale))
        raise
    show("", f"Built {wheel}", f"Next: pip install {shlex.quote(str(wheel))}")
