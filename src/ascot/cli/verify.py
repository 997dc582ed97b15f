from dataclasses import asdict
from typing import Annotated

import typer
from rich.text import Text

from ascot.cli.common import (
    FAILED_CHECK,
    JsonFlag,
    OperatorNames,
    load_operators,
    new_table,
    progress_bar,
    show,
    show_json,
)
from ascot.devkit.verify.run import Outcome
from ascot.devkit.verify.run import verify as verify_target
from ascot.devkit.verify.targets import find_targets


def verify(
    operators: OperatorNames = None,
    backend: Annotated[str | None, typer.Option(help="Only this one, such as cpu:avx2.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check every back end at hand against the reference, bit for bit."""
    jobs = [
        (operator, target)
        for operator in load_operators(operators)
        for target in find_targets(operator, backend)
    ]
    outcomes = []
    with progress_bar() as progress:
        task = progress.add_task("", total=sum(len(target.cases) for _, target in jobs))
        for operator, target in jobs:
            progress.update(task, description=f"{operator.name} on {target.name}")
            outcomes.append(verify_target(operator, target, lambda: progress.advance(task)))
    passed = not any(outcome.failures for outcome in outcomes)
    if as_json:
        show_json({"passed": passed, "results": [asdict(outcome) for outcome in outcomes]})
    else:
        _report(outcomes)
    if not passed:
        raise typer.Exit(FAILED_CHECK)


def _report(outcomes: list[Outcome]) -> None:
    table = new_table("operator", "back end", "cases", "result")
    for outcome in outcomes:
        failed = len(outcome.failures)
        result = Text(f"{failed} FAILED", "red") if failed else Text("passed", "green")
        table.add_row(outcome.operator, outcome.backend, str(outcome.cases), result)
    show(table)
    for outcome in outcomes:
        for first in outcome.failures[:1]:
            show("", f"{outcome.operator} on {outcome.backend}, first failure: {first.case}")
            show(*(f"  {line}" for line in first.arguments + first.problem))
