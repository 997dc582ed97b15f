"""All that sets a built-in operator apart from a user's. None of it is public."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from ascot.record.record import Record

if TYPE_CHECKING:
    from ascot.kit.tiling import Layout
    from ascot.record.workload import Workload


@dataclass(frozen=True, kw_only=True)
class Extras:
    """The fields that built-in operators add to the record. A user's operator has the defaults."""

    # The fields that a variant may replace.
    variant_fields: ClassVar[tuple[str, ...]] = ("kernel", "tiling", "dtypes")
    # The instruction sets that `cpu` was compiled for. A user's function has none.
    instruction_sets: ClassVar[Sequence[str]] = ()

    # Takes a Platform, then a call's arguments, and yields those of each launch, outputs last.
    # It may convert the inputs. Without it, a call is one launch with the same arguments.
    host: Callable[..., Iterable[Sequence[Any]]] | None = None
    # For `ascot tiling`. Takes the Tiling, then what `tiling` took.
    explain: Callable[..., "Layout"] | None = None
    # Further tests for `ascot verify`, by name. Each takes a back end and a dtype, and says what
    # is wrong, if anything.
    acceptance: Mapping[str, Callable[..., str | None]] = field(default_factory=dict)
    # The rows of `ascot bench`.
    workloads: Callable[[], Iterable["Workload"]] = list
    # The kernel's own check of the inputs' shapes. `infer_shape` allows more: `host` broadcasts.
    supports: Callable[..., bool | None] | None = None
    # The parameters of CANN's aclnn call, where their names differ from the record's.
    aclnn_parameters: Sequence[str] = ()
    # The names of tensors in CANN's definition, where they differ from the record's.
    cann_names: Mapping[str, str] = field(default_factory=dict)
    # The reference for one launch, where `host` gives a launch other attributes than the call's.
    launch_reference: Callable[..., Any] | None = None


_OF_A_USER = Extras()


def extras(operator: Record) -> Extras:
    """Return an operator's extra fields, which have their defaults unless it is built in."""
    return operator if isinstance(operator, Extras) else _OF_A_USER
