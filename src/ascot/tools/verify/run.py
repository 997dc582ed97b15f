"""Verifies one back end of one operator."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from ascot.base.spelling import spelling
from ascot.record.case import Case
from ascot.record.extras import extras
from ascot.record.record import ShapeError
from ascot.record.variants import DEFAULT_VARIANT
from ascot.runtime.operator import Operator
from ascot.tools.verify.check import Failure, check_case, describe_error
from ascot.tools.verify.shrink import shrink
from ascot.tools.verify.targets import Target


@dataclass(frozen=True)
class Job:
    # What OP is on a command line that means this operator.
    called: str
    variant: str
    # The variant's record.
    operator: Operator
    target: Target


@dataclass(frozen=True)
class Outcome:
    operator: str
    variant: str
    backend: str
    # Those that ran, and those whose shapes the operator does not take.
    cases: int
    refused: int
    # The names of the operator's acceptance tests that ran as well.
    acceptance: list[str]
    # The first has been shrunk.
    failures: list[Failure]
    # For each of the target's cases: "passed", "FAILED" or "refused".
    results: list[str]


def _command(job: Job, case: Case | None = None) -> str:
    words = ["ascot", "verify", job.called, "--backend", job.target.name]
    words += [] if job.variant == DEFAULT_VARIANT else ["--variant", job.variant]
    if case:
        words += ["--shape", ",".join(map(str, case.shape)) or "()", "--dtype", case.dtype.name]
        words += [] if case.pattern == "random" else ["--pattern", case.pattern]
        words += ["--seed", str(case.seed)]
        words += ["--cores", str(case.cores)] if case.cores else []
    return shlex.join(words)


def _accept(job: Job, name: str) -> list[Failure]:
    failures, test = [], extras(job.operator).acceptance[name]
    for dtype in job.target.acceptance_dtypes:
        try:
            problem = list(filter(None, [test(job.target.run, dtype)]))
        except Exception as error:
            problem = describe_error(error)
        if problem:
            failures.append(Failure(f"{name}, {dtype}", [], problem, _command(job)))
    return failures


def _fails(job: Job, case: Case) -> bool:
    try:
        return bool(check_case(job.operator, job.target, case))
    except ShapeError:
        return False


def verify(job: Job, advance: Callable[[], None], shrinks: bool = True) -> Outcome:
    operator, target = job.operator, job.target
    failures: list[Failure] = []
    refusals, results = [], []
    for case in target.cases:
        try:
            failure = check_case(operator, target, case)
        except ShapeError as error:
            refusals.append(str(error))
            results.append("refused")
        else:
            results.append("FAILED" if failure else "passed")
            if failure and shrinks and not failures:
                case = shrink(case, lambda smaller: _fails(job, smaller))
                failure = check_case(operator, target, case) or failure
            if failure:
                failures.append(replace(failure, command=_command(job, case)))
        advance()
    if refusals and len(refusals) == len(target.cases):
        problem = [refusals[-1], "Give the record `cases` that make shapes which it takes."]
        failures.append(Failure("it refuses every case", [], problem, _command(job)))
    acceptance = list(extras(operator).acceptance) if target.acceptance_dtypes else []
    for name in acceptance:
        failures += _accept(job, name)
    has_vendor = spelling(job.called).endswith(f".{spelling(operator.name)}")
    name = job.called if has_vendor else operator.name
    ran = len(target.cases) - len(refusals)
    return Outcome(
        name, job.variant, target.name, ran, len(refusals), acceptance, failures, results
    )
