"""Verifies one back end of one operator."""

from collections.abc import Callable
from dataclasses import dataclass

from ascot.devkit.verify.check import Failure, check_case
from ascot.devkit.verify.targets import Target
from ascot.ops.operator import Operator


@dataclass(frozen=True)
class Outcome:
    operator: str
    backend: str
    cases: int
    failures: list[Failure]


def verify(operator: Operator, target: Target, advance: Callable[[], None]) -> Outcome:
    failures = []
    for case in target.cases:
        if failure := check_case(operator, target, case):
            failures.append(failure)
        advance()
    return Outcome(operator.name, target.name, len(target.cases), failures)
