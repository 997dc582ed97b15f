from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from ascot.base.dtypes import parse_dtype
from ascot.cli.common import (
    FAILED_CHECK,
    SHAPE_OPTION,
    CoresOption,
    DtypeOption,
    JsonFlag,
    OperatorNames,
    SocOption,
    VariantOption,
    load_operators,
    new_table,
    parse_shape,
    progress_bar,
    show,
    show_json,
    warn,
)
from ascot.cli.projects import enclosing_project, users_code
from ascot.record.case import MASK_PATTERNS
from ascot.record.variants import DEFAULT_VARIANT

if TYPE_CHECKING:
    from ascot.tools.verify.run import Job, Outcome

_MAX_ELEMENTS = 2**26


def verify(
    operators: OperatorNames = None,
    backend: Annotated[
        str | None, typer.Option(help="Only this, such as cpu:avx2, sim or exported.")
    ] = None,
    soc: SocOption = None,
    variant: VariantOption = None,
    quick: Annotated[bool, typer.Option("--quick", help="Two cases for each dtype.")] = False,
    dtype: DtypeOption = None,
    cores: CoresOption = None,
    shape: Annotated[str | None, SHAPE_OPTION] = None,
    pattern: Annotated[
        str | None, typer.Option(help=f"With --shape, the mask: {', '.join(MASK_PATTERNS)}.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="With --shape, the data's seed.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write a self-test report (.md).")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check every back end at hand against the reference."""
    # These load the simulator, which other commands can do without.
    from ascot.tools.verify.jobs import Request, those_that_apply
    from ascot.tools.verify.narrow import Selection
    from ascot.tools.verify.report import self_test_report

    if shape is None and (pattern, seed) != (None, None):
        raise ValueError("--pattern and --seed describe one case, so they need --shape")
    selection = Selection(
        shape=None if shape is None else parse_shape(shape, _MAX_ELEMENTS),
        dtype=None if dtype is None else parse_dtype(dtype),
        cores=cores,
        pattern=(pattern or "random").strip().lower(),
        seed=seed or 0,
    )
    if selection.pattern not in MASK_PATTERNS:
        raise ValueError(f"--pattern must be one of {', '.join(MASK_PATTERNS)}, got {pattern!r}")
    if selection.seed < 0:
        raise ValueError(f"--seed must not be negative, got {seed}")
    if report and (report.suffix.lower() != ".md" or report.is_dir() or not report.parent.is_dir()):
        raise ValueError(f"--report: {report} must be a .md file in a folder that exists")

    request = Request(backend, soc, variant, quick, selection)
    chosen, broken = load_operators(operators)
    with users_code():
        if operators:
            jobs = [job for each in chosen.items() for job in request.jobs(*each)]
        else:
            jobs = those_that_apply(lambda each: request.jobs(*each), chosen.items())
    outcomes = run_jobs(jobs, shrinks=shape is None)
    passed = not broken and not any(outcome.failures for outcome in outcomes)
    if as_json:
        results = [{k: v for k, v in asdict(each).items() if k != "results"} for each in outcomes]
        show_json({"passed": passed, "results": results, "broken": broken})
    else:
        show_outcomes(outcomes)
        show(*(f"BROKEN: {reason}" for reason in broken.values()))
    if not operators and (here := enclosing_project()):
        warn(f"these are the installed operators; for the project here, run: ascot verify {here}")
    if report:
        text = self_test_report(jobs, outcomes, list(broken.values()))
        report.write_text(text, encoding="utf-8", errors="replace")
    if not passed:
        raise typer.Exit(FAILED_CHECK)


def run_jobs(jobs: list["Job"], shrinks: bool = True) -> list["Outcome"]:
    from ascot.tools.verify import run

    outcomes = []
    with users_code(), progress_bar() as progress:
        task = progress.add_task("", total=sum(len(job.target.cases) for job in jobs))
        for job in jobs:
            progress.update(task, description=f"{job.operator.name} on {job.target.name}")
            outcomes.append(run.verify(job, lambda: progress.advance(task), shrinks))
    return outcomes


def _title(outcome: "Outcome") -> str:
    is_default = outcome.variant == DEFAULT_VARIANT
    return outcome.operator if is_default else f"{outcome.operator} ({outcome.variant})"


def show_outcomes(outcomes: list["Outcome"]) -> None:
    table = new_table("operator", "back end", "cases", "result")
    for outcome in outcomes:
        failed = len(outcome.failures)
        result = Text(f"{failed} FAILED", "red") if failed else Text("passed", "green")
        cases = " + ".join([str(outcome.cases), *outcome.acceptance])
        cases += f" ({outcome.refused} more refused)" if outcome.refused else ""
        table.add_row(_title(outcome), outcome.backend, cases, result)
    show(table)
    for outcome in outcomes:
        for first in outcome.failures[:1]:
            show("", f"{_title(outcome)} on {outcome.backend} fails: {first.case}")
            show(*(f"  {line}" for line in first.arguments + first.problem))
            show(f"  To repeat it: {first.command}")
