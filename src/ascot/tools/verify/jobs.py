"""Everything that one run verifies: operators, their variants and their back ends."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from ascot.ascendc import ExportError
from ascot.record.variants import read_variant, variant_names, with_variant
from ascot.runtime.operator import Operator
from ascot.tools.verify.narrow import Selection, narrow
from ascot.tools.verify.run import Job
from ascot.tools.verify.targets import find_targets

T = TypeVar("T")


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
class Request:
    """None means all."""

    backend: str | None = None
    soc: str | None = None
    variant: str | None = None
    quick: bool = False
    selection: Selection = field(default_factory=Selection)

    def jobs(self, called: str, operator: Operator) -> list[Job]:
        names = variant_names(operator)
        if self.variant is not None:
            names = [read_variant(operator, self.variant)]
        return those_that_apply(lambda name: self._of_variant(called, operator, name), names)

    def _of_variant(self, called: str, operator: Operator, variant: str) -> list[Job]:
        record = with_variant(operator, variant)
        targets = find_targets(record, self.backend, self.soc, self.quick)
        if not targets:
            raise ValueError(f"{operator.name}: it has no kernel or other back end to verify")
        return those_that_apply(
            lambda target: [Job(called, variant, record, narrow(record, target, self.selection))],
            targets,
        )
