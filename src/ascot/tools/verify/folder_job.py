"""Verifies an operator folder. All of its code runs in a worker process."""

import os
import shlex
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ascot.ascendc.worker.process import Worker
from ascot.cann.cases.case import FolderCase, Typing, nearest, typings, with_dtypes
from ascot.cann.cases.reference import GOLDEN, Reference
from ascot.cann.cases.roles import find_roles
from ascot.cann.cases.sample import Sample
from ascot.cann.cases.sizes import Sizes
from ascot.cann.folder import Folder, Prototype, Unsupported
from ascot.record.given import Given
from ascot.sim import KernelError
from ascot.sim.allowing import FOREIGN_CODE, read_allow
from ascot.sim.soc import SoC, find_soc
from ascot.tools.compare import describe_rule
from ascot.tools.verify.folder_cases import Chooser
from ascot.tools.verify.folder_check import explain, try_case
from ascot.tools.verify.folder_launch import Bench
from ascot.tools.verify.options import Options
from ascot.tools.verify.outcome import CaseRow, Definition, Failure, Outcome, Trial
from ascot.tools.verify.run import Run
from ascot.tools.verify.shrink import smaller
from ascot.tools.verify.streams import divert_output

_ADVICE = "Give a call that it takes with --shape, --dtype and --attr, or a table with --cases."
# No shape or value, however wrong, explains these.
_OF_ANY_CALL = ("race ", "unsupported ")
# Each try takes two launches, and another size may need another build.
_QUICK_SHRINKING_TRIES, _SHRINKING_TRIES = 24, 80


class WrongCall(ValueError):
    """The options do not fit this operator."""


@dataclass(frozen=True)
class FolderJob:
    path: Path
    options: Options
    # Whether it is one of many. Then nothing about it, not even a wrong option, stops the run.
    in_tree: bool = False
    # How many compilers it may run at once.
    compilers: int = 1

    steps = 1
    needs_worker = True

    @property
    def title(self) -> str:
        return self.path.absolute().name

    @property
    def called(self) -> str:
        """A path that no command can take for a name or an option."""
        text = str(self.path)
        return text if text.startswith(("/", ".")) else f".{os.sep}{text}"

    def outcomes(self, advance: Callable[[], None], apart: bool = False) -> list[Outcome]:
        """One for each SoC."""
        outcomes = [Outcome(self.title, path=str(self.path), has_reference=False)]
        options, started = self.options, time.monotonic()
        directories = tuple(each.absolute() for each in options.include_dirs)
        folder = Folder(self.path.absolute(), directories, tuple(options.defines.items()))
        with Worker() as worker:

            def ask(function: Any, *arguments: Any, timeout: float | None = options.seconds) -> Any:
                return worker.call(_quietly, self.in_tree, function, *arguments, timeout=timeout)

            try:
                prototype: Prototype = ask(_prototype, folder)
                outcomes[0].operator = prototype.name
                for number, soc in enumerate(self._socs(prototype)):
                    if number:
                        outcomes.append(Outcome(prototype.name, path=str(self.path)))
                    self._verify(ask, folder, prototype, soc, outcomes[-1])
                    outcomes[-1].seconds, started = time.monotonic() - started, time.monotonic()
            except Exception as error:
                if isinstance(error, WrongCall) and not self.in_tree:
                    raise
                self._stopped(outcomes[-1], error)
                outcomes[-1].seconds = time.monotonic() - started
        advance()
        return outcomes

    def _stopped(self, outcome: Outcome, error: Exception) -> None:
        is_wrong_call = isinstance(error, WrongCall)
        trial = Trial().stop("refused", error) if is_wrong_call else explain(Trial(), error)
        command = shlex.join(["ascot", "verify", self.called, *self.options.words()])
        outcome.add_findings(trial.findings)
        failure = Failure("before any case", [], trial.problem, command, trial.fault)
        outcome.add_failure(trial.result, failure)

    def _socs(self, prototype: Prototype) -> list[SoC]:
        """The one asked for. Else the first, or without --quick one for each architecture."""
        if not prototype.socs:
            chips = ", ".join(prototype.chips) or "no chip"
            raise Unsupported(f"It registers only {chips}, which the simulator does not model.")
        if self.options.soc:
            if (soc := find_soc(self.options.soc)).family not in prototype.socs:
                listed = ", ".join(prototype.socs)
                raise WrongCall(f"{prototype.name} does not register {soc.family}, only {listed}")
            return [soc]
        socs: dict[object, SoC] = {}
        for soc in map(find_soc, prototype.socs):
            socs.setdefault(soc.architecture, soc)
        return list(socs.values())[: 1 if self.options.quick else None]

    def _verify(
        self,
        ask: Callable[..., Any],
        folder: Folder,
        prototype: Prototype,
        soc: SoC,
        outcome: Outcome,
    ) -> None:
        options, choices = self.options, typings(prototype, soc.family)
        name = soc.family if soc == find_soc(soc.family) else soc.name
        outcome.backend, outcome.soc, outcome.has_reference = f"sim:{name}", soc.name, False
        if not choices:
            raise Unsupported("The simulator does not model any of its combinations of dtypes.")
        reference = self._reference(ask, prototype, outcome)
        allow = read_allow(options.allow, FOREIGN_CODE)
        bench = Bench(folder, soc.name, find_roles(prototype, choices), allow, reference)
        dtypes = dict.fromkeys(each.dtypes[t.name] for each in choices for t in prototype.outputs)
        tolerance = ask(_tolerance, reference) if reference else None
        outcome.definition = Definition(
            list(choices[0].dtypes),
            list(dict.fromkeys(tuple(each.dtypes.values()) for each in choices)),
            [
                (each.name, each.type, "required" if each.default is None else repr(each.default))
                for each in prototype.attributes
            ],
            [(dtype, describe_rule(dtype, tolerance)) for dtype in dtypes if reference],
        )
        try:
            chooser = Chooser(ask, bench, prototype, choices, options, outcome)
            cases = chooser.cases()
        except ValueError as error:
            # The folder's own troubles are raised as kinds of ValueError, and pass through.
            raise WrongCall(error) if type(error) is ValueError else error from None
        if self.compilers > 1:
            with suppress(KernelError):
                ask(_build_ahead, bench, cases, self.compilers)
        checker = _Checker(self, ask, bench, name, choices, chooser.given)
        Run(checker, outcome, not options.is_one_call).all(cases, lambda: None, _ADVICE)
        # A golden that raised in every case left the cases that passed with no reference.
        is_unused = not (options.reference or outcome.errors) and outcome.count("passed")
        outcome.has_reference = bool(reference) and not is_unused

    def _reference(
        self, ask: Callable[..., Any], prototype: Prototype, outcome: Outcome
    ) -> Reference | None:
        if self.options.reference or not (self.path / GOLDEN).is_file():
            return self.options.reference
        golden = Reference(str(self.path / GOLDEN), operator=prototype.name)
        try:
            ask(_load, golden)
        except (ValueError, KernelError) as error:
            outcome.note(f"The golden is not used: {error}")
            return None
        return golden


@cache
def _divert_once(discard: bool) -> None:
    divert_output(discard)


def _quietly(discard: bool, function: Callable[..., Any], *arguments: Any) -> Any:
    _divert_once(discard)
    return function(*arguments)


def _prototype(folder: Folder) -> Prototype:
    return folder.prototype


def _load(reference: Reference) -> None:
    reference.load()


def _tolerance(reference: Reference) -> float | None:
    return reference.tolerance


def _build_ahead(bench: Bench, cases: list[FolderCase], compilers: int) -> None:
    """Compile the kernel for several dtypes at once. Any error shows again in its case."""
    plans = []
    for case in {case.typing.index: case for case in reversed(cases)}.values():
        with suppress(Exception):
            plans.append(bench.plan(case, case.cores))
    with ThreadPoolExecutor(compilers) as pool:
        for plan in plans:
            pool.submit(bench.folder.build, plan)


@dataclass(frozen=True)
class _Checker:
    _job: FolderJob
    _ask: Callable[..., Any]
    _bench: Bench
    # The SoC as a command names it.
    _soc: str
    _choices: list[Typing]
    _given: Given
    _proven: set[Sample] = field(default_factory=set)

    @property
    def most_tries(self) -> int:
        return _QUICK_SHRINKING_TRIES if self._job.options.quick else _SHRINKING_TRIES

    def run(self, case: FolderCase) -> Trial:
        try:
            trial: Trial = self._ask(try_case, self._bench, case)
        except KernelError as error:
            trial = Trial().raised(error)
        if trial.result == "passed" and case.shapes == case.sample.input_shapes:
            self._proven.add(case.sample)
        elif trial.result == "failed" and self._is_doubtful(case.sample, trial.fault):
            reason = f"{case.sample.origin} fails with {trial.fault}, but {case.sample.doubt}"
            return Trial().stop("refused", f"A case from {reason}.")
        return trial

    def _is_doubtful(self, sample: Sample, fault: str) -> bool:
        """A pass shows that a guess is valid, except that guessed indices may still repeat."""
        if not sample.doubt or self._job.options.is_one_call or fault.startswith(_OF_ANY_CALL):
            return False
        is_clash = fault.startswith("gm-race") or fault.endswith("number of cores")
        return sample not in self._proven or (is_clash and bool(self._bench.roles.indices))

    def simpler(self, case: FolderCase) -> Iterator[FolderCase]:
        sizes = Sizes(case.sample, self._bench.roles)
        if case.sizes:
            yield sizes.resized(case, {})
        for free in sizes.free:
            now = case.sizes.get(free.size, free.size)
            for less in dict.fromkeys(map(free.nearest, smaller(now))):
                if less < now:
                    yield sizes.resized(case, {**case.sizes, free.size: less})

    def on_cores(self, case: FolderCase, cores: int) -> FolderCase:
        return replace(case, cores=None if cores == find_soc(self._bench.soc).cores else cores)

    def title(self, case: FolderCase) -> str:
        row, cores = self.row(case), case.cores or find_soc(self._bench.soc).cores
        return f"shape {row.shape}, {row.dtype}, seed {row.seed}, {cores} core{'s' * (cores > 1)}"

    def row(self, case: FolderCase) -> CaseRow:
        shapes = dict.fromkeys(str(each) for group in case.shapes.values() for each in group)
        changes = {
            "sizes": case.shapes != case.sample.input_shapes,
            "dtypes": bool(case.changed_dtypes),
            "values": bool(case.seed),
        }
        changed = ", ".join(what for what, differs in changes.items() if differs)
        is_varied = changed and not case.sample.origin.startswith(("a guess", "the options"))
        origin = f"{case.sample.origin}, with other {changed}" if is_varied else case.sample.origin
        return CaseRow(" and ".join(shapes), case.typing.leading, case.cores, case.seed, origin)

    def command(self, case: FolderCase | None) -> str:
        options = self._job.options
        words = ["ascot", "verify", self._job.called, "--soc", self._soc]
        if case:
            is_described = options.is_one_call and not options.case
            before = case.sample.input_shapes
            shapes = {n: g for n, g in case.shapes.items() if is_described or g != before[n]}
            # The dtypes that differ from the sample's are mostly enough to tell which is meant.
            dtypes = case.changed_dtypes
            meant = nearest(with_dtypes(self._choices, dtypes), case.sample)
            dtypes = dict(case.typing.dtypes) if is_described or meant != case.typing else dtypes
            given = Given(
                shapes={**shapes, **case.output_shapes},
                dtypes=dtypes,
                attributes=self._given.attributes,
            )
            words += [] if is_described else ["--case", case.sample.name]
            words += given.words()
            words += ["--seed", str(case.seed)] if case.seed else []
            words += ["--cores", str(case.cores)] if case.cores else []
        else:
            words += options.given.all_words()
        return shlex.join(words + options.words())
