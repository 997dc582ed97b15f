"""The class of the built-in operators' records, and how to load one by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ascot.base.cpu import INSTRUCTION_SETS
from ascot.record.extras import Extras
from ascot.runtime.operator import Operator


@dataclass(frozen=True, kw_only=True)
class BuiltIn(Operator, Extras):
    variant_fields = (*Extras.variant_fields, "explain")
    instruction_sets = INSTRUCTION_SETS

    tolerance: float | None = 0

    def check_supported(self, *shapes: Sequence[int] | None, **attributes: Any) -> bool | None:
        return self.supports(*shapes) if self.supports else True


def built_in(name: str) -> BuiltIn:
    """Load a record. It is found by name, because it brings in the simulator."""
    operator: BuiltIn = import_module(f"ascot.ops.{name}.record").OPERATOR
    return operator
