"""The back ends at hand for an operator, each as a function on NumPy arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ascot.core.cpu import INSTRUCTION_SETS, instruction_set
from ascot.devkit.verify.generate import generate_cases
from ascot.ops.case import Case
from ascot.ops.operator import Operator


@dataclass(frozen=True)
class Target:
    name: str
    cases: list[Case]
    # Takes a case's arguments and the outputs, by name.
    run: Callable[..., None]


def _run_on_cpu(kernel: Callable[..., None], isa: str, /, **arguments: Any) -> None:
    with instruction_set(isa):
        kernel(**arguments)


def find_targets(operator: Operator, backend: str | None = None) -> list[Target]:
    """All of them, or those that `backend` names: "cpu" means every "cpu:..."."""
    targets = []
    if operator.cpu:
        cases = generate_cases(operator.dtypes["cpu"])
        for isa in INSTRUCTION_SETS:
            targets.append(Target(f"cpu:{isa}", cases, partial(_run_on_cpu, operator.cpu, isa)))
    if backend is None:
        return targets
    wanted = "".join(backend.split()).lower()
    chosen = [target for target in targets if wanted in (target.name, target.name.split(":")[0])]
    if not chosen:
        at_hand = ", ".join(target.name for target in targets)
        raise ValueError(f"{operator.name}: no backend {backend!r} to verify; at hand: {at_hand}")
    return chosen
