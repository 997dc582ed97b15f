"""Everything that one run verifies: operators, their variants and their back ends."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Protocol, TypeVar

from ascot.ascendc import ExportError
from ascot.record.variants import read_variant, variant_names, with_variant
from ascot.runtime.operator import Operator
from ascot.sim.soc import find_soc
from ascot.tools.verify.narrow import narrow
from ascot.tools.verify.options import Options
from ascot.tools.verify.outcome import Outcome
from ascot.tools.verify.project_job import ProjectJob, with_reference
from ascot.tools.verify.targets import Target, find_targets

T = TypeVar("T")


class Job(Protocol):
    """A piece of work that can run beside others."""

    @property
    def title(self) -> str: ...

    @property
    def steps(self) -> int:
        """How often it calls `advance`."""

    @property
    def needs_worker(self) -> bool: ...

    def outcomes(self, advance: Callable[[], None], apart: bool = False) -> list[Outcome]: ...


def those_that_apply(jobs_of: Callable[[T], list[Job]], items: Iterable[T]) -> list[Job]:
    """Leaves out what lacks the SoC, back end or dtype asked for, unless everything does."""
    jobs, refusals = [], []
    for item in items:
        try:
            jobs += jobs_of(item)
        except ExportError:  # a fault in the operator, not something that it lacks
            raise
        except (TypeError, ValueError) as refusal:
            refusals.append(refusal)
    if refusals and not jobs:
        raise refusals[0]
    return jobs


@dataclass(frozen=True)
class Request(Options):
    def jobs(self, called: str, operator: Operator) -> list[Job]:
        """One for each variant and back end of an operator that has a record."""
        names = variant_names(operator)
        if self.variant is not None:
            names = [read_variant(operator, self.variant)]
        return those_that_apply(lambda name: self._of_variant(called, operator, name), names)

    def folder_jobs(self, folders: Sequence[Path], at_once: int | None) -> list[Job]:
        from ascot.tools.verify.folder_job import FolderJob

        kind, _, soc = "".join((self.backend or "sim").split()).lower().partition(":")
        if kind != "sim" or self.variant is not None or self.pattern != "random":
            raise ValueError(
                "an operator folder has only the back end sim, and no --variant or --pattern"
            )
        if soc and self.soc and find_soc(soc) != find_soc(self.soc):
            raise ValueError(f"--backend {self.backend} and --soc {self.soc} name different SoCs")
        options = replace(self, soc=find_soc(soc).name if soc else self.soc)
        compilers = max((at_once or usable_cores()) // len(folders), 1)
        return [FolderJob(folder, options, len(folders) > 1, compilers) for folder in folders]

    def _of_variant(self, called: str, operator: Operator, variant: str) -> list[Job]:
        record = with_reference(with_variant(operator, variant), self.reference)
        is_listed = self.is_one_call or bool(self.table)
        targets = find_targets(record, self.backend, self.soc, self.quick or is_listed)
        if not targets:
            raise ValueError(f"{operator.name}: it has no kernel or other back end to verify")

        def job(target: Target) -> list[Job]:
            narrowed, notes = narrow(record, target, self)
            return [ProjectJob(called, variant, record, narrowed, self, notes)]

        return those_that_apply(job, targets)


def run_all(
    jobs: Sequence[Job],
    at_once: int | None,
    advance: Callable[[Job], None],
    finished: Callable[[list[Outcome]], None],
) -> list[Outcome]:
    """The outcomes, in the jobs' order. Jobs run side by side only in worker processes.

    With `at_once` None, every core is used if every job needs a worker anyway.
    """
    if at_once is None:
        at_once = usable_cores() if all(job.needs_worker for job in jobs) else 1
    at_once = min(at_once, len(jobs))

    def run(job: Job) -> list[Outcome]:
        outcomes = job.outcomes(lambda: advance(job), apart=at_once > 1)
        finished(outcomes)
        return outcomes

    if at_once <= 1:
        return [outcome for job in jobs for outcome in run(job)]
    # This pool's threads do not keep the command alive after Ctrl-C.
    with ThreadPool(at_once) as pool:
        return [outcome for outcomes in pool.imap(run, jobs) for outcome in outcomes]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
