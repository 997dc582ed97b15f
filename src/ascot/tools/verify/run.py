"""Runs one operator's cases on one back end. Projects and operator folders share this."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from ascot.tools.verify.outcome import CaseRow, Failure, Outcome, Trial
from ascot.tools.verify.shrink import shrink

C = TypeVar("C")

# Shrinking costs many runs, and later faults often follow from the first ones.
_MOST_SHRUNK_FAULTS = 4
# Each costs the whole time limit.
_MOST_TIMEOUTS = 3
# After this many cases that did not build, and none that ran, other dtypes will not build either.
_MOST_BUILD_ERRORS = 7


class Checker(Protocol[C]):
    """One operator on one back end, with cases of type C."""

    @property
    def most_tries(self) -> int:
        """How many cases may be tried to shrink one failure."""

    def run(self, case: C) -> Trial: ...

    def simpler(self, case: C) -> Iterator[C]:
        """Cases that are one step smaller or plainer, the boldest step first."""

    def on_cores(self, case: C, cores: int) -> C: ...

    def title(self, case: C) -> str: ...

    def row(self, case: C) -> CaseRow: ...

    def command(self, case: C | None) -> str:
        """The command line that runs this case alone, or all of them."""


class Run(Generic[C]):
    """Fills in an outcome."""

    def __init__(self, checker: Checker[C], outcome: Outcome, shrinks: bool) -> None:
        self._checker, self._outcome, self._shrinks = checker, outcome, shrinks
        self._attribute_values: dict[str, set[str]] = {}
        self._absences: dict[str, set[bool]] = {}
        self._timeouts = 0

    def all(self, cases: Sequence[C], advance: Callable[[], None], advice: str) -> None:
        """`advice` is for an operator that refuses every case."""
        outcome, started = self._outcome, time.monotonic()
        for case in cases:
            unbuilt = 0 if outcome.cases else outcome.count("build-error")
            if self._timeouts < _MOST_TIMEOUTS and unbuilt < _MOST_BUILD_ERRORS:
                self._one(case)
            else:
                outcome.rows.append((self._checker.row(case), "skipped"))
            advance()
        if skipped := outcome.count("skipped"):
            cause = (
                f"{_MOST_TIMEOUTS} timeouts" if self._timeouts else "the first cases did not build"
            )
            outcome.note(f"After {cause}, {skipped} more cases were not run.")
        if not outcome.cases and not outcome.failures:
            problem = [*outcome.refusals, advice]
            command = self._checker.command(None)
            outcome.add_failure("refused", Failure("it refuses every case", [], problem, command))
        elif outcome.refusals:
            reason, count = outcome.refusals.most_common(1)[0]
            outcome.note(f"The commonest refusal ({count} of {len(cases)} cases): {reason}")
        if outcome.cases > 1 and self._shrinks:
            outcome.note(*self._never_varied())
        outcome.seconds += time.monotonic() - started

    def _never_varied(self) -> Iterator[str]:
        for name, values in self._attribute_values.items():
            if len(values) == 1:
                yield (
                    f"The attribute {name} was {min(values)} in every case, so a kernel that "
                    f"ignores it may pass. Try another value with --attr {name}=VALUE."
                )
        for name, absences in self._absences.items():
            if len(absences) == 1:
                state, shape = ("left out", "SHAPE") if True in absences else ("given", "none")
                yield (
                    f"The optional input {name} was {state} in every case. "
                    f"Try the other way with --shape {name}={shape}."
                )

    def _one(self, case: C) -> None:
        checker, outcome = self._checker, self._outcome
        trial = checker.run(case)
        outcome.rows.append((checker.row(case), trial.result))
        outcome.note(*trial.notes)
        if trial.result == "refused":
            outcome.refusals[" ".join(trial.problem)] += 1
            return
        outcome.add_findings(trial.findings)
        for dtype, error in trial.errors.items():
            outcome.errors[dtype] = error.or_worse(outcome.errors.get(dtype, error))
        for name, value in trial.attributes.items():
            self._attribute_values.setdefault(name, set()).add(repr(value))
        for name, is_absent in trial.absent.items():
            self._absences.setdefault(name, set()).add(is_absent)
        if trial.result != "passed":
            self._fail(case, trial)

    def _fail(self, case: C, trial: Trial) -> None:
        checker, outcome = self._checker, self._outcome
        has_timed_out = trial.fault.startswith("timeout")
        self._timeouts += has_timed_out
        known = {failure.fault for failure in outcome.failures}
        is_new = trial.fault not in known and len(known) < _MOST_SHRUNK_FAULTS
        first, origin = case, checker.row(case).origin
        if self._shrinks and is_new and trial.result == "failed" and not has_timed_out:
            case, trial = self._shrunk(case, trial)
        if origin and case is not first:
            origin += ", and was then shrunk"
        if trial.other_cores:
            case = checker.on_cores(case, trial.other_cores)
        title, command = checker.title(case), checker.command(case)
        failure = Failure(title, trial.arguments, trial.problem, command, trial.fault, origin)
        outcome.add_failure(trial.result, failure)

    def _shrunk(self, case: C, trial: Trial) -> tuple[C, Trial]:
        """Only a case with the very same fault counts, or the advice would be for another one."""
        checker, last, is_slow = self._checker, trial, False

        def fails_alike(candidate: C) -> bool:
            nonlocal last, is_slow
            if is_slow:
                return False
            found = checker.run(candidate)
            is_slow = found.fault.startswith("timeout")
            if found.fault == trial.fault:
                last = found
            return found.fault == trial.fault

        smallest = shrink(case, checker.simpler, fails_alike, checker.command, checker.most_tries)
        return smallest, last
