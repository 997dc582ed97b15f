"""The back ends, by name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ascot.ops.cuda.transfer import on_arrays
from ascot.ops.operator import Operator
from ascot.ops.registry import get_operator


def _run_reference(operator: Operator, *arguments: Any, **options: Any) -> None:
    *inputs, out = arguments
    out[...] = operator.reference(*inputs, **options)


def find_backend(operator_name: str, backend: str) -> Callable[..., None]:
    """A function that takes the inputs, attributes and outputs, and fills the outputs."""
    if not isinstance(backend, str):
        raise TypeError(f"{operator_name}: backend must be a string or None, got {backend!r}")
    operator = get_operator(operator_name)
    name = backend.strip().lower()
    if name == "cpu" and operator.cpu:
        return operator.cpu
    if name == "cuda" and operator.gpu:
        return on_arrays(operator)
    if name == "reference":
        return partial(_run_reference, operator)
    kind, colon, soc = name.partition(":")
    if kind.rstrip() == "sim":
        from ascot.ops.ascend import choose_device, run_for_caller

        return partial(run_for_caller, operator, choose_device(operator, soc if colon else None))
    simulated = ["sim", *(f"sim:{soc}" for soc in operator.socs)] if operator.socs else []
    compiled = ["cpu"] * bool(operator.cpu) + ["cuda"] * bool(operator.gpu)
    choices = [*compiled, "reference", *simulated]
    raise ValueError(
        f"{operator_name}: unknown backend {backend!r}; choose from {', '.join(map(repr, choices))}"
    )
