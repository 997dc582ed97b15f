"""Verifies one back end of an operator that has a record: a built-in one, or a project's."""

import math
import shlex
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ascot.asc.kernels import Kernel
from ascot.ascendc.worker.process import Worker
from ascot.base.spelling import spelling
from ascot.cann.cases.reference import Reference
from ascot.catalog.registry import get_operator
from ascot.record.attributes import is_required, type_of
from ascot.record.case import Case
from ascot.record.extras import extras
from ascot.record.given import write_shape
from ascot.record.signatures import signatures
from ascot.record.variants import DEFAULT_VARIANT, with_variant
from ascot.runtime.operator import Operator
from ascot.sim import KernelError
from ascot.sim.allowing import allowing, read_allow
from ascot.tools.compare import describe_rule
from ascot.tools.verify.check import try_case
from ascot.tools.verify.options import Options
from ascot.tools.verify.outcome import CaseRow, Definition, Failure, Outcome, Trial
from ascot.tools.verify.run import Run
from ascot.tools.verify.shrink import smaller
from ascot.tools.verify.streams import divert_output
from ascot.tools.verify.targets import Target, find_targets

# A smaller shape draws other data, which may miss the fault by chance. So try a few seeds.
_OTHER_SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class ProjectJob:
    # What OP is on a command line that means this operator.
    called: str
    variant: str
    # The variant's record.
    operator: Operator
    target: Target
    options: Options
    # Why rows of the table are left out.
    notes: list[str]

    @property
    def title(self) -> str:
        return f"{self.operator.name} on {self.target.name}"

    @property
    def steps(self) -> int:
        return len(self.target.cases)

    @property
    def needs_worker(self) -> bool:
        """C++ can crash, and only a process of its own can be held to a time limit."""
        is_compiled = bool(self.target.soc) and not isinstance(self.operator.kernel, Kernel)
        return is_compiled or self.target.name.startswith("exported") or bool(self.options.timeout)

    def outcomes(self, advance: Callable[[], None], apart: bool = False) -> list[Outcome]:
        """With `apart`, even Python runs in a worker, so that several jobs can run at once."""
        has_vendor = spelling(self.called).endswith(f".{spelling(self.operator.name)}")
        name, soc = self.called if has_vendor else self.operator.name, self.target.soc
        outcome = Outcome(name, self.variant, self.target.name, soc.name if soc else "")
        outcome.definition = self._definition()
        outcome.note(*self.notes)
        with Worker() if apart or self.needs_worker else nullcontext() as worker:
            checker = _Checker(self, worker)
            advice = "Give the record `cases` that make shapes which it takes."
            Run(checker, outcome, not self.options.is_one_call).all(
                self.target.cases, advance, advice
            )
            if self.target.acceptance_dtypes:
                outcome.acceptance = list(extras(self.operator).acceptance)
            for test in outcome.acceptance:
                for dtype in self.target.acceptance_dtypes:
                    if (trial := checker.call(_accept, test, dtype)).problem:
                        title, command = f"{test}, {dtype}", checker.command(None)
                        outcome.add_findings(trial.findings)
                        failure = Failure(title, [], trial.problem, command, trial.fault)
                        outcome.add_failure(trial.result, failure)
        return [outcome]

    def _definition(self) -> Definition:
        operator, choices = self.operator, signatures(self.operator, self.target.backend)
        dtypes = dict.fromkeys(each[name] for each in choices for name in operator.outputs)
        return Definition(
            operator.tensors,
            [list(each.values()) for each in choices],
            [
                (name, type_of(value).__name__, "required" if is_required(value) else repr(value))
                for name, value in operator.attributes.items()
            ],
            [(dtype, describe_rule(dtype, operator.tolerance)) for dtype in dtypes],
        )


def with_reference(operator: Operator, reference: Reference | None) -> Operator:
    """The record, with the user's reference in place of its own."""
    if reference is None:
        return operator

    def call(**arguments: Any) -> tuple[Any, ...]:
        inputs = [arguments[name] for name in operator.inputs]
        return tuple(reference(inputs, {name: arguments[name] for name in operator.attributes}, {}))

    return replace(operator, reference=call)


def _accept(operator: Operator, target: Target, name: str, dtype: Any) -> Trial:
    try:
        problem = extras(operator).acceptance[name](target.run, dtype)
    except Exception as error:
        return Trial().raised(error)
    return Trial().fail(f"{name}, {dtype}", [problem] if problem else [])


@cache
def _load(
    called: str, variant: str, backend: str, reference: Reference | None
) -> tuple[Operator, Target]:
    divert_output()
    record = get_operator(called)
    assert isinstance(record, Operator)
    operator = with_reference(with_variant(record, variant), reference)
    return operator, find_targets(operator, backend, quick=True)[0]


def _in_worker(
    recipe: tuple[Any, ...], allow: frozenset[str], function: Callable[..., Trial], *arguments: Any
) -> Trial:
    """A record holds functions that cannot be sent to a worker, so the worker loads it again."""
    with allowing(allow):
        return function(*_load(*recipe), *arguments)


class _Checker:
    most_tries = 400

    def __init__(self, job: ProjectJob, worker: Worker | None) -> None:
        self._job, self._worker = job, worker
        self._allow = read_allow(job.options.allow)
        self._recipe = (job.called, job.variant, job.target.name, job.options.reference)

    def call(self, function: Callable[..., Trial], *arguments: Any) -> Trial:
        """Call a function that takes the operator and the target first."""
        job = self._job
        if not self._worker:
            with allowing(self._allow):
                return function(job.operator, job.target, *arguments)
        # An acceptance test is as long as many cases.
        seconds = job.options.seconds if function is try_case else None
        try:
            call = (self._recipe, self._allow, function, *arguments)
            return self._worker.call(_in_worker, *call, timeout=seconds)
        except KernelError as error:
            return Trial().raised(error)

    def run(self, case: Case) -> Trial:
        return self.call(try_case, case)

    def simpler(self, case: Case) -> Iterator[Case]:
        shape = () if any(case.given.shapes.values()) else case.shape
        if case.seed:
            yield replace(case, seed=0)
        if case.pattern != "random":
            yield replace(case, pattern="random")
        if len(shape) > 1:
            yield replace(case, shape=(math.prod(shape),))
        for cores in smaller(case.cores or 1):
            yield replace(case, cores=cores)
        for axis, size in enumerate(shape):
            for less in smaller(size):
                resized = replace(case, shape=(*shape[:axis], less, *shape[axis + 1 :]))
                yield resized
                if case.seed:
                    yield from (replace(resized, seed=seed) for seed in _OTHER_SEEDS)

    def on_cores(self, case: Case, cores: int) -> Case:
        return replace(case, cores=cores)

    def title(self, case: Case) -> str:
        # Only an operator with a mask, or the like, draws on the pattern.
        pattern = "" if case.pattern == "random" else f", {case.pattern} masks"
        cores = f", {case.cores} core{'s' if case.cores > 1 else ''}" if case.cores else ""
        return f"shape {case.shape}, {case.dtype}{pattern}, seed {case.seed}{cores}"

    def row(self, case: Case) -> CaseRow:
        origin = f"row {case.given.row} of {self._job.options.table}" if case.given.row else ""
        return CaseRow(str(case.shape), case.dtype.name, case.cores, case.seed, origin)

    def command(self, case: Case | None) -> str:
        job = self._job
        words = ["ascot", "verify", job.called, "--backend", job.target.name]
        words += [] if job.variant == DEFAULT_VARIANT else ["--variant", job.variant]
        if case:
            if case.given.row:
                words += ["--case", case.given.row, *job.options.given.words()]
            else:
                words += ["--shape", write_shape(case.shape), "--dtype", case.dtype.name]
                words += case.given.words()
            words += [] if case.pattern == "random" else ["--pattern", case.pattern]
            words += ["--seed", str(case.seed)]
            words += ["--cores", str(case.cores)] if case.cores else []
        else:
            words += job.options.given.all_words()
        return shlex.join(words + job.options.words())
