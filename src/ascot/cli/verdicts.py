"""Runs `ascot verify`'s jobs with a progress bar, and shows what they found."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from ascot.cli.common import new_table, progress_bar, show
from ascot.cli.projects import users_code

if TYPE_CHECKING:
    from ascot.tools.verify.jobs import Job
    from ascot.tools.verify.outcome import Outcome

_COLOURS = {"passed": "green", "failed": "red", "build-error": "red"}
_SHOWN_FAULTS = 8
# In a tree, a compiler's message is cut to this many lines.
_TREE_LINES = 16
_CONSISTENCY = (
    "consistency: there was no reference, so the values themselves were NOT checked. Each output "
    "was fully written, and the same over other stale memory and on another number of cores. "
    "Give --reference to check the values."
)


def run_jobs(
    jobs: Sequence["Job"], at_once: int | None = None, is_tree: bool = False
) -> list["Outcome"]:
    from ascot.tools.verify.jobs import run_all

    done = itertools.count(1)
    with users_code(), progress_bar() as progress:
        task = progress.add_task(
            jobs[0].title if jobs else "", total=sum(job.steps for job in jobs)
        )

        def finished(outcomes: list["Outcome"]) -> None:
            # A long run also leaves a trace in a log, where there is no bar.
            if is_tree:
                results = ", ".join(dict.fromkeys(each.status for each in outcomes))
                line = f"[{next(done)}/{len(jobs)}] {outcomes[0].path}: {results}"
                progress.console.print(line, markup=False, highlight=False, soft_wrap=True)

        def advance(job: "Job") -> None:
            progress.update(task, advance=1, description=job.title)

        return run_all(jobs, at_once, advance, finished)


def show_outcomes(outcomes: Sequence["Outcome"], is_tree: bool = False) -> None:
    """For a tree the table comes last, where it is still on the screen."""
    if not is_tree:
        _show_table(outcomes)
    for outcome in outcomes:
        _show_faults(outcome, _TREE_LINES if is_tree else None)
    _show_notes(outcomes, is_tree)
    if is_tree:
        show("")
        _show_table(outcomes)
        counts = Counter(outcome.status for outcome in outcomes).most_common()
        show("", f"{len(outcomes)} results: {', '.join(f'{n} {status}' for status, n in counts)}")
    if any(each.cases and not each.has_reference for each in outcomes):
        show("", _CONSISTENCY)


def _show_table(outcomes: Sequence["Outcome"]) -> None:
    from ascot.tools.verify.report import verdict

    has_folder = any(outcome.path for outcome in outcomes)
    titles = Counter(title for title, _ in {(each.title, each.path) for each in outcomes})
    table = new_table("operator", "back end", "cases", *["values"] * has_folder, "result")
    for outcome in outcomes:
        cases = " + ".join([str(outcome.cases), *outcome.acceptance])
        cases += f" ({outcome.refused} more refused)" if outcome.refused else ""
        title = outcome.path if titles[outcome.title] > 1 and outcome.path else outcome.title
        values = [outcome.values if outcome.cases else ""] * has_folder
        result = Text(verdict(outcome), _COLOURS.get(outcome.status, "yellow"))
        table.add_row(Text(title), outcome.backend, cases, *values, result)
    show(table)


def _show_faults(outcome: "Outcome", most_lines: int | None) -> None:
    verb = "fails" if outcome.status == "failed" else f"is not verified ({outcome.status})"
    for failure, count in outcome.faults[:_SHOWN_FAULTS]:
        case, *details, command = failure.lines()
        is_cut = most_lines and outcome.status != "failed" and len(details) > most_lines
        show("", f"{outcome.title} on {outcome.backend} {verb}: {case}")
        show(*([*details[:most_lines], "  ..."] if is_cut else details))
        if count > 1:
            show(f"  {count} cases show this.")
        show(command)
    if (more := len(outcome.faults) - _SHOWN_FAULTS) > 0:
        show("", f"{outcome.title} has {more} more faults, which --json lists.")


def _show_notes(outcomes: Sequence["Outcome"], is_tree: bool) -> None:
    """What an operator's back ends have in common is said once. A tree gives no messages."""
    notes = [f"Note on {each.operator}: {note}" for each in outcomes for note in each.notes]
    allowed = [
        f"{'Allowed' if each.allowed else 'Warning'} in {outcome.operator}: "
        f"{each.kind} at {each.file}:{each.line}." + ("" if is_tree else f" {each.message}")
        for outcome in outcomes
        for each in outcome.findings.values()
        if each.allowed or outcome.status == "passed"
    ]
    if lines := dict.fromkeys(allowed + notes):
        show("", *lines)
