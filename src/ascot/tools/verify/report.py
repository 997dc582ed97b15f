"""The self-test report that goes with an operator's submission to CANN."""

from collections.abc import Sequence
from datetime import date

import ascot
from ascot.tools.markdown import as_text, code_block, table
from ascot.tools.verify.outcome import Definition, Outcome

_SIMULATED = (
    "**Simulated.** The kernels ran on ascot's simulator of the Ascend vector core, not on an NPU, "
    "and Huawei's compiler has not seen them. This report says nothing of speed on hardware."
)
_METHODS = {
    "reference": (
        "Where the values are checked by **reference**, each case is compared with the "
        "operator's reference. Outputs are filled with wrong values first, and inputs must not "
        "change."
    ),
    "consistency": (
        "Where they are checked for **consistency**, there was no reference, so a wrong formula "
        "goes unseen. Every output element must be written, inputs must not change, and the "
        "result must be the same over other stale memory and on another number of cores."
    ),
}
_FINDINGS = (
    "On the simulator any finding that is not allowed fails a case, such as a race, an access "
    "out of bounds or a value that was never written."
)


def verdict(outcome: Outcome) -> str:
    return (
        f"{outcome.count('failed') or 1} FAILED" if outcome.status == "failed" else outcome.status
    )


def _definition(definition: Definition) -> list[str]:
    tables = (
        (map(as_text, definition.tensors), definition.signatures),
        (("attribute", "type", "default"), definition.attributes),
        (("output dtype", "precision standard"), definition.rules),
    )
    return [table(headers, rows) for headers, rows in tables if rows]


def _section(outcome: Outcome) -> list[str]:
    where = f"a simulated {outcome.soc}" if outcome.soc else "this machine"
    parts = [
        "## " + as_text(f"{outcome.operator} ({outcome.variant}) on {outcome.backend}"),
        f"{outcome.cases} cases ran on {as_text(where)}: {verdict(outcome)}.",
        *(f"Further test: {as_text(name)}." for name in outcome.acceptance),
        *map(as_text, outcome.notes),
        *_definition(outcome.definition),
    ]
    if outcome.errors:
        headers = (
            "output dtype",
            "worst absolute error",
            "worst relative error",
            "worst ULP error",
        )
        errors = ((dtype, *(f"{n:.3g}" for n in each)) for dtype, each in outcome.errors.items())
        parts.append(table(headers, errors))
    if allowed := [each for each in outcome.findings.values() if each.allowed]:
        places = ((each.kind, f"{each.file}:{each.line}", each.message) for each in allowed)
        parts.append(table(("allowed finding", "place", "message"), places))
    for failure, _ in outcome.faults:
        origin = f" It comes from {failure.origin}." if failure.origin else ""
        parts.append(as_text(f"A failure: {failure.case}.{origin}"))
        parts.append(code_block([*failure.arguments, *failure.problem, failure.command]))
    rows = [
        (number, *row[:2], row.cores or "all", row.seed, result.replace("failed", "FAILED"))
        + ((row.origin,) if outcome.path else ())
        for number, (row, result) in enumerate(outcome.rows, 1)
    ]
    columns = ("case", "shape", "dtype", "cores", "seed", "result", "source")
    return [*parts, table(columns[: len(rows[0])], rows)] if rows else parts


def self_test_report(outcomes: Sequence[Outcome], broken: list[str]) -> str:
    failed = bool(broken) or any(outcome.failures for outcome in outcomes)
    summary = (
        (each.operator, each.variant, each.backend, each.cases, each.values, verdict(each))
        for each in outcomes
    )
    parts = [
        "# Self-test report (simulated)",
        _SIMULATED,
        f"Result: **{'FAILED' if failed else 'passed'}**, with ascot {ascot.__version__} "
        f"on {date.today()}.",
        table(("operator", "variant", "back end", "cases", "values", "result"), summary),
        *map(as_text, broken),
        *(_METHODS[values] for values in dict.fromkeys(each.values for each in outcomes)),
        _FINDINGS,
    ]
    return "\n\n".join(parts + [part for each in outcomes for part in _section(each)]) + "\n"
