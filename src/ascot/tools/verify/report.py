"""The self-test report that goes with an operator's submission to CANN."""

from collections.abc import Sequence
from datetime import date

import ascot
from ascot.record.attributes import is_required, type_of
from ascot.record.signatures import signatures
from ascot.tools.markdown import as_text, code_block, table
from ascot.tools.verify.compare import describe_rule
from ascot.tools.verify.run import Job, Outcome

_SIMULATED = (
    "**Simulated.** The kernels ran on ascot's simulator of the Ascend vector core, not on an NPU, "
    "and Huawei's compiler has not seen them. This report says nothing of speed on hardware."
)
_METHOD = (
    "Each case is compared with the operator's NumPy reference. Outputs are filled with wrong "
    "values first, and inputs must not change. On the simulator any finding fails a case, such as "
    "a race, an access out of bounds or a value that was never written."
)


def _result(outcome: Outcome) -> str:
    return f"{len(outcome.failures)} FAILED" if outcome.failures else "passed"


def _prototype(job: Job) -> list[str]:
    operator, choices = job.operator, signatures(job.operator, job.target.backend)
    parts = [table(map(as_text, operator.tensors), (each.values() for each in choices))]
    if operator.attributes:
        rows = [
            (name, type_of(value).__name__, "required" if is_required(value) else repr(value))
            for name, value in operator.attributes.items()
        ]
        parts.append(table(("attribute", "type", "default"), rows))
    dtypes = dict.fromkeys(each[name] for each in choices for name in operator.outputs)
    rules = ((dtype, describe_rule(dtype, operator.tolerance)) for dtype in dtypes)
    return [*parts, table(("output dtype", "precision standard"), rules)]


def _section(job: Job, outcome: Outcome) -> list[str]:
    soc = job.target.soc
    where = f"a simulated {soc.name}" if soc else "this machine"
    parts = [
        f"## {as_text(outcome.operator)} ({as_text(job.variant)}) on {as_text(outcome.backend)}",
        f"{outcome.cases} cases ran on {as_text(where)}: {_result(outcome)}.",
        *(f"Further test: {as_text(name)}." for name in outcome.acceptance),
        *_prototype(job),
    ]
    for failure in outcome.failures[:1]:
        parts.append(f"The first failure: {as_text(failure.case)}.")
        parts.append(code_block([*failure.arguments, *failure.problem, failure.command]))
    rows = [
        (number, case.shape, case.dtype, case.cores or "all", case.seed, result)
        for number, (case, result) in enumerate(
            zip(job.target.cases, outcome.results, strict=True), 1
        )
    ]
    return [*parts, table(("case", "shape", "dtype", "cores", "seed", "result"), rows)]


def self_test_report(jobs: Sequence[Job], outcomes: Sequence[Outcome], broken: list[str]) -> str:
    failed = bool(broken) or any(outcome.failures for outcome in outcomes)
    summary = (
        (each.operator, each.variant, each.backend, each.cases, _result(each)) for each in outcomes
    )
    parts = [
        "# Self-test report (simulated)",
        _SIMULATED,
        f"Result: **{'FAILED' if failed else 'passed'}**, with ascot {ascot.__version__} "
        f"on {date.today()}.",
        table(("operator", "variant", "back end", "cases", "result"), summary),
        *map(as_text, broken),
        _METHOD,
    ]
    for job, outcome in zip(jobs, outcomes, strict=True):
        parts += _section(job, outcome)
    return "\n\n".join(parts) + "\n"
