"""Checks that a record's functions take what they will be called with."""

import inspect
from collections.abc import Sequence
from typing import Any

from ascot.record.record import Record


def _calls(operator: Record) -> dict[str, tuple[Sequence[str], Sequence[str]]]:
    """For each field, the arguments that go by position and those that go by name."""
    return {
        "infer_shape": (operator.inputs, ()),
        "reference": ((), (*operator.inputs, *operator.attributes)),
        "cases": (("case",), ()),
        "example": ((), ()),
        "tiling": (("platform", *operator.parameters), ()),
        "kernel": ((*operator.tensors, "workspace", "tiling"), ()),
        "cpu": ((), operator.parameters),
        "gpu": ((), operator.parameters),
    }


def check_parameters(operator: Record) -> None:
    """A call that does not fit never enters the function, so it would have no line to show."""
    for field, (positional, named) in _calls(operator).items():
        function: Any = getattr(operator, field)
        function = getattr(function, "fn", function)  # what @asc.jit wraps
        if not inspect.isfunction(function):
            continue
        signature = inspect.signature(function, follow_wrapped=False)
        if field == "infer_shape":
            rest = list(signature.parameters)[len(positional) :]
            named = [name for name in operator.attributes if name in rest]
        try:
            signature.bind(*positional, **dict.fromkeys(named))
        except TypeError:
            code = function.__code__
            raise TypeError(
                f"{operator.name}: {field} is called with ({', '.join([*positional, *named])}), "
                f"but {code.co_filename}:{code.co_firstlineno} takes "
                f"({', '.join(signature.parameters)})"
            ) from None
