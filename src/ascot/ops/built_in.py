"""What the built-in operators add to the record. None of it is public."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ascot.ops.operator import Operator

if TYPE_CHECKING:
    from ascot.ops.tiling import Layout
    from ascot.ops.workload import Workload


@dataclass(frozen=True, kw_only=True)
class Extras:
    # Takes a Platform, then a call's arguments, and yields those of each launch, outputs last.
    # Without it, a call is one launch with the same arguments.
    host: Callable[..., Iterable[Sequence[Any]]] | None = None
    # For `ascot tiling`. Takes the Tiling, then what `tiling` took.
    explain: Callable[..., "Layout"] | None = None
    # Further tests for `ascot verify`, by name. Each takes a back end and a dtype, and says what
    # is wrong, if anything.
    acceptance: Mapping[str, Callable[..., str | None]] = field(default_factory=dict)
    workloads: Callable[[], Iterable["Workload"]] | None = None
    # The kernel's own check of the inputs' shapes. `infer_shape` allows more: `host` broadcasts.
    supports: Callable[..., bool | None] | None = None


@dataclass(frozen=True, kw_only=True)
class BuiltIn(Operator, Extras):
    tolerance: float | None = 0

    def check_supported(self, *shapes: Sequence[int], **attributes: Any) -> bool | None:
        return self.supports(*shapes) if self.supports else True


def extras(operator: Operator) -> Extras:
    return operator if isinstance(operator, Extras) else Extras()
