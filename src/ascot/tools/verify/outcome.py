"""What one case showed, and what all the cases of one operator on one back end showed."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from typing import Any, Literal, NamedTuple

from ascot.ascendc import CompileError
from ascot.ascendc.loader.cache import CacheError
from ascot.base.blame import blame, users_line
from ascot.record.variants import DEFAULT_VARIANT
from ascot.sim.findings import Finding, KernelError
from ascot.tools.compare import MaxError

Status = Literal["passed", "failed", "unsupported", "no-cases", "build-error"]
Result = Literal["passed", "failed", "unsupported", "refused", "build-error", "skipped"]


@dataclass(frozen=True)
class Failure:
    case: str
    arguments: list[str]
    problem: list[str]
    # The command line that repeats it.
    command: str = ""
    # Failures that have the same text here are taken for one fault, as in "race at add.h:40".
    fault: str = ""
    # Where the case came from.
    origin: str = ""

    def lines(self) -> list[str]:
        """The case, and below it all that is known of the failure."""
        details = [
            *([f"The case comes from {self.origin}."] if self.origin else []),
            *self.arguments,
            *self.problem,
            f"To repeat it: {self.command}",
        ]
        return [self.case, *(f"  {line}" for line in details)]


@dataclass
class Trial:
    """What one case showed. Only "passed" has no `problem`."""

    result: Result = "passed"
    fault: str = ""
    problem: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    attributes: Mapping[str, Any] = field(default_factory=dict)
    # For each optional input, whether it was left out.
    absent: Mapping[str, bool] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    # By the outputs' dtypes. It is empty if nothing was compared with a reference.
    errors: dict[str, MaxError] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The core count that it failed on, if that is not the case's own.
    other_cores: int | None = None

    def fail(self, fault: str, problem: list[str]) -> "Trial":
        """Record a problem, unless it is empty. The first one names the fault."""
        if problem:
            self.result, self.fault = "failed", self.fault or fault
            self.problem += problem
        return self

    def stop(self, result: Result, reason: object) -> "Trial":
        """Record why the case says nothing about the operator's results."""
        self.result, self.problem = result, str(reason).splitlines() or [result]
        self.fault = result
        return self

    def raised(self, error: Exception) -> "Trial":
        if isinstance(error, CacheError):  # no case could run, so this ends the command
            raise error
        if isinstance(error, CompileError):
            return self.stop("build-error", error)
        if not isinstance(error, KernelError):
            place = users_line(error).removesuffix(": ")
            fault = f"{type(error).__name__} at {place}" if place else type(error).__name__
            return self.fail(fault, blame(error).splitlines())
        finding = error.finding
        self.findings.append(finding)
        self.fail(f"{finding.kind} at {finding.file}:{finding.line}", str(finding).splitlines())
        # The same kind also covers what the chip itself lacks, which is the kernel's fault.
        if finding.kind == "unsupported" and "model" in finding.message:
            self.result = "unsupported"
        return self

    def measure(self, dtype: str, error: MaxError) -> None:
        self.errors[dtype] = error.or_worse(self.errors.get(dtype, error))


class CaseRow(NamedTuple):
    """A case as the report lists it."""

    shape: str
    dtype: str
    cores: int | None
    seed: int
    origin: str = ""


class Definition(NamedTuple):
    """An operator's prototype, as the report shows it."""

    tensors: Sequence[str] = ()
    signatures: Sequence[Sequence[object]] = ()
    # Each one's name, type and default.
    attributes: Sequence[tuple[str, str, str]] = ()
    # The precision standard for each output dtype.
    rules: Sequence[tuple[object, str]] = ()


@dataclass
class Outcome:
    operator: str
    variant: str = DEFAULT_VARIANT
    backend: str = "sim"
    # The simulated SoC's model, if it ran on one.
    soc: str = ""
    # An operator folder's path.
    path: str = ""
    definition: Definition = field(default_factory=Definition)
    has_reference: bool = True
    rows: list[tuple[CaseRow, Result]] = field(default_factory=list)
    # The names of the operator's acceptance tests that ran as well.
    acceptance: list[str] = field(default_factory=list)
    # Everything that keeps it from passing. The first of each fault has been shrunk.
    failures: list[Failure] = field(default_factory=list)
    # The `result` of each failure, as a set.
    setbacks: set[Result] = field(default_factory=set)
    refusals: Counter[str] = field(default_factory=Counter)
    findings: dict[tuple[str, str, int], Finding] = field(default_factory=dict)
    errors: dict[str, MaxError] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0

    def add_failure(self, result: Result, failure: Failure) -> None:
        self.failures.append(failure)
        self.setbacks.add(result)

    def add_findings(self, findings: Sequence[Finding]) -> None:
        for finding in findings:
            self.findings.setdefault((finding.kind, finding.file, finding.line), finding)

    def note(self, *notes: str) -> None:
        self.notes = list(dict.fromkeys([*self.notes, *notes]))

    def count(self, *results: Result) -> int:
        return sum(result in results for _, result in self.rows)

    @property
    def cases(self) -> int:
        """How many ran to a verdict."""
        return self.count("passed", "failed")

    @property
    def refused(self) -> int:
        return self.count("refused")

    @property
    def status(self) -> Status:
        worst_first: tuple[Status, ...] = ("failed", "build-error", "unsupported")
        found = (status for status in worst_first if status in self.setbacks)
        return next(found, "no-cases" if self.setbacks else "passed")

    @property
    def values(self) -> str:
        return "reference" if self.has_reference else "consistency"

    @property
    def title(self) -> str:
        is_default = self.variant == DEFAULT_VARIANT
        return self.operator if is_default else f"{self.operator} ({self.variant})"

    @property
    def faults(self) -> list[tuple[Failure, int]]:
        """The first failure of each distinct fault, and the number of cases that show it."""
        counts = Counter(failure.fault for failure in self.failures)
        return [
            (next(each for each in self.failures if each.fault == fault), count)
            for fault, count in counts.items()
        ]

    def as_json(self) -> dict[str, Any]:
        worst = reduce(MaxError.or_worse, self.errors.values(), MaxError())
        # JSON has no infinity.
        finite = {name: min(error, sys.float_info.max) for name, error in worst._asdict().items()}
        return {
            "operator": self.operator,
            "variant": self.variant,
            "backend": self.backend,
            **({"path": self.path} if self.path else {}),
            "status": self.status,
            "values": self.values,
            "cases": self.cases,
            "refused": self.refused,
            "refusals": [{"reason": r, "cases": n} for r, n in self.refusals.most_common()],
            "max_error": finite if self.errors else None,
            "findings": [asdict(finding) for finding in self.findings.values()],
            "acceptance": self.acceptance,
            "failures": [asdict(failure) for failure in self.failures],
            "notes": self.notes,
            "seconds": round(self.seconds, 2),
        }
