"""Verifies one back end of one operator."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace

from ascot.devkit.verify.check import Failure, check_case, describe_error
from ascot.devkit.verify.shrink import shrink
from ascot.devkit.verify.targets import Target
from ascot.ops.case import Case
from ascot.ops.operator import Operator


@dataclass(frozen=True)
class Outcome:
    operator: str
    backend: str
    cases: int
    # The names of the operator's acceptance tests that ran as well.
    acceptance: list[str]
    # The first has been shrunk.
    failures: list[Failure]


def _command(operator: Operator, target: Target, case: Case | None = None) -> str:
    words = ["ascot", "verify", operator.name, "--backend", target.name]
    if case:
        words += ["--shape", ",".join(map(str, case.shape)) or "()", "--dtype", case.dtype.name]
        words += ["--pattern", case.pattern, "--seed", str(case.seed)]
        words += ["--cores", str(case.cores)] if case.cores else []
    return shlex.join(words)


def _accept(operator: Operator, target: Target, name: str) -> list[Failure]:
    failures = []
    for dtype in target.acceptance_dtypes:
        try:
            problem = list(filter(None, [operator.acceptance[name](target.run, dtype)]))
        except Exception as error:
            problem = describe_error(error)
        if problem:
            failures.append(Failure(f"{name}, {dtype}", [], problem, _command(operator, target)))
    return failures


def verify(
    operator: Operator, target: Target, advance: Callable[[], None], shrinks: bool = True
) -> Outcome:
    failures: list[Failure] = []
    for case in target.cases:
        if failure := check_case(operator, target, case):
            if shrinks and not failures:
                case = shrink(case, lambda smaller: bool(check_case(operator, target, smaller)))
                failure = check_case(operator, target, case) or failure
            failures.append(replace(failure, command=_command(operator, target, case)))
        advance()
    acceptance = list(operator.acceptance) if target.acceptance_dtypes else []
    for name in acceptance:
        failures += _accept(operator, target, name)
    return Outcome(operator.name, target.name, len(target.cases), acceptance, failures)
