from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from rich.text import Text

from ascot.cli.common import (
    FAILED_CHECK,
    SHAPE_OPTION,
    CoresOption,
    DtypeOption,
    JsonFlag,
    OperatorNames,
    SocOption,
    load_operators,
    new_table,
    parse_shape,
    progress_bar,
    show,
    show_json,
)
from ascot.core.dtypes import parse_dtype
from ascot.ops.case import MASK_PATTERNS
from ascot.ops.operator import Operator

if TYPE_CHECKING:
    from ascot.devkit.verify.run import Outcome
    from ascot.devkit.verify.targets import Target

T = TypeVar("T")
R = TypeVar("R")

_MAX_ELEMENTS = 2**26


def verify(
    operators: OperatorNames = None,
    backend: Annotated[
        str | None, typer.Option(help="Only this, such as cpu:avx2, sim or exported.")
    ] = None,
    soc: SocOption = None,
    quick: Annotated[bool, typer.Option("--quick", help="Two cases for each dtype.")] = False,
    dtype: DtypeOption = None,
    cores: CoresOption = None,
    shape: Annotated[str | None, SHAPE_OPTION] = None,
    pattern: Annotated[
        str | None, typer.Option(help=f"With --shape, the mask: {', '.join(MASK_PATTERNS)}.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="With --shape, the data's seed.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check every back end at hand against the reference, bit for bit."""
    # These load the simulator, which other commands can do without.
    from ascot.devkit.verify import run
    from ascot.devkit.verify.narrow import Selection, narrow
    from ascot.devkit.verify.targets import find_targets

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

    def jobs_of(operator: Operator) -> list[tuple[Operator, "Target"]]:
        targets = find_targets(operator, backend, soc, quick)
        return _those_that_apply(
            lambda each: (operator, narrow(operator, each, selection)), targets
        )

    chosen = load_operators(operators)
    groups = list(map(jobs_of, chosen)) if operators else _those_that_apply(jobs_of, chosen)
    jobs = [job for group in groups for job in group]
    outcomes = []
    with progress_bar() as progress:
        task = progress.add_task("", total=sum(len(target.cases) for _, target in jobs))
        for operator, target in jobs:
            progress.update(task, description=f"{operator.name} on {target.name}")
            outcomes.append(
                run.verify(operator, target, lambda: progress.advance(task), shape is None)
            )
    passed = not any(outcome.failures for outcome in outcomes)
    if as_json:
        show_json({"passed": passed, "results": [asdict(outcome) for outcome in outcomes]})
    else:
        _report(outcomes)
    if not passed:
        raise typer.Exit(FAILED_CHECK)


def _those_that_apply(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Leaves out what lacks the SoC, back end or dtype asked for, unless everything does."""
    results, refusals = [], []
    for item in items:
        try:
            results.append(function(item))
        except (TypeError, ValueError) as refusal:
            refusals.append(refusal)
    if refusals and not results:
        raise refusals[0]
    return results


def _report(outcomes: list["Outcome"]) -> None:
    table = new_table("operator", "back end", "cases", "result")
    for outcome in outcomes:
        failed = len(outcome.failures)
        result = Text(f"{failed} FAILED", "red") if failed else Text("passed", "green")
        cases = " + ".join([str(outcome.cases), *outcome.acceptance])
        table.add_row(outcome.operator, outcome.backend, cases, result)
    show(table)
    for outcome in outcomes:
        for first in outcome.failures[:1]:
            show("", f"{outcome.operator} on {outcome.backend} fails: {first.case}")
            show(*(f"  {line}" for line in first.arguments + first.problem))
            show(f"  To repeat it: {first.command}")
