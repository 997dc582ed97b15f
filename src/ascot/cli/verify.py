from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ascot.base.files import write_whole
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
    load_operators,
    read_defines,
    read_given,
    show,
    show_json,
    warn,
)
from ascot.cli.projects import enclosing_project, names_a_record, users_code
from ascot.cli.verdicts import run_jobs, show_outcomes
from ascot.record.case import MASK_PATTERNS

if TYPE_CHECKING:
    from ascot.tools.verify.jobs import Job, Request

_MAX_ELEMENTS = 2**26
_MAX_JOBS = 1024


def verify(
    operators: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[OP]...",
            help="Names, projects, operator folders or trees of them; all installed, by default.",
        ),
    ] = None,
    backend: Annotated[
        str | None, typer.Option(help="Only this, such as cpu:avx2, sim or exported.")
    ] = None,
    soc: SocOption = None,
    variant: VariantOption = None,
    quick: Annotated[bool, typer.Option("--quick", help="A few cases for each dtype.")] = False,
    dtype: DtypesOption = None,
    cores: CoresOption = None,
    shape: ShapesOption = None,
    attr: AttrsOption = None,
    pattern: Annotated[
        str | None, typer.Option(help=f"With --shape, the mask: {', '.join(MASK_PATTERNS)}.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="With --shape, the data's seed.")] = None,
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV or ATK JSON table of cases.")
    ] = None,
    case: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this row of a table, or `example`.")
    ] = None,
    reference: Annotated[
        str | None, typer.Option(metavar="F", help="Such as numpy:sign or file.py:function.")
    ] = None,
    allow: AllowOption = None,
    timeout: TimeoutOption = None,
    include: IncludeOption = None,
    define: DefineOption = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", help="Run this many at once; one a core, by default."),
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write a self-test report (.md).")] = None,
    junit: Annotated[Path | None, typer.Option(help="Write the results for CI (.xml).")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check operators for faults, and their results against a reference."""
    # These load the simulator, which other commands can do without.
    from ascot.cann.cases.reference import read_reference
    from ascot.cann.cases.tables import read_table
    from ascot.tools.verify.jobs import Request
    from ascot.tools.verify.junit import junit_xml
    from ascot.tools.verify.report import self_test_report

    request = Request(
        backend,
        soc,
        variant,
        quick,
        given=read_given(shape, dtype, attr, _MAX_ELEMENTS),
        cores=cores,
        pattern=(pattern or "random").strip().lower(),
        seed=seed or 0,
        table=cases,
        rows=read_table(cases) if cases else (),
        case=case and case.strip(),
        reference=None if reference is None else read_reference(reference),
        allow=allow or (),
        timeout=timeout,
        include_dirs=include or (),
        defines=read_defines(define),
    )
    if not (request.is_one_call or cases) and (pattern, seed) != (None, None):
        raise ValueError("--pattern and --seed describe one case, so they need --shape")
    if jobs is not None and not 1 <= jobs <= _MAX_JOBS:
        raise ValueError(f"--jobs must be 1 to {_MAX_JOBS}, got {jobs}")
    _require_file_path("--report", report, ".md")
    _require_file_path("--junit", junit, ".xml")
    with users_code():
        request.check()

    work, broken, is_tree = _jobs(operators or [], request, jobs)
    outcomes = run_jobs(work, jobs, is_tree)
    passed = not broken and all(outcome.status == "passed" for outcome in outcomes)
    if as_json:
        show_json({"passed": passed, "results": [o.as_json() for o in outcomes], "broken": broken})
    else:
        show_outcomes(outcomes, is_tree)
        show(*(f"BROKEN: {reason}" for reason in broken.values()))
    if not operators and (here := enclosing_project()):
        warn(f"these are the installed operators; for the project here, run: ascot verify {here}")
    if report:
        write_whole(report, self_test_report(outcomes, list(broken.values())))
    if junit:
        write_whole(junit, junit_xml(outcomes, broken))
    if not passed:
        raise typer.Exit(FAILED_CHECK)


def _require_file_path(option: str, path: Path | None, suffix: str) -> None:
    if path and (path.suffix.lower() != suffix or path.is_dir() or not path.parent.is_dir()):
        raise ValueError(f"{option}: {path} must be a {suffix} file in a folder that exists")


def _operator_folders(text: str) -> list[Path]:
    """The CANN operator folders that an OP means. A project or an installed operator has none."""
    path = Path(text).expanduser()
    if not text.strip() or not path.is_dir() or names_a_record(text):
        return []
    settings = path / "pyproject.toml"
    if settings.is_file() and b"ascot.operators" in settings.read_bytes():
        return []
    from ascot.cann.folder import find_folders

    return find_folders(path)


def _jobs(
    texts: list[str], request: "Request", at_once: int | None
) -> tuple[list["Job"], dict[str, str], bool]:
    """The jobs, why any installed operator does not load, and whether there are many folders."""
    from ascot.tools.verify.jobs import those_that_apply

    found = {text: _operator_folders(text) for text in texts}
    folders = list(dict.fromkeys(folder for each in found.values() for folder in each))
    others = [text for text in texts if not found[text]]
    jobs = request.folder_jobs(folders, at_once) if folders else []
    if folders and not others:
        return jobs, {}, len(folders) > 1
    if not folders and (request.include_dirs or request.defines):
        raise ValueError("-I and -D are for CANN operator folders")
    chosen, broken = load_operators(others)
    with users_code():
        if texts:
            jobs += [job for each in chosen.items() for job in request.jobs(*each)]
        else:
            jobs += those_that_apply(lambda each: request.jobs(*each), chosen.items())
    return jobs, broken, len(folders) > 1
