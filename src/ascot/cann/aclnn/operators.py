"""The operators that a program's aclnn calls can launch: a folder's, or the installed ones."""

from typing import Any, NamedTuple, Protocol

from ascot.ascendc.loader.host import host_fail
from ascot.cann.aclnn.executor import Executor, Step

# The module of aclnn's host functions, for a program's settings.
SERVICES = ("ascot.cann.aclnn.service",)


class Operands(NamedTuple):
    """A call's arguments in the definition's order, as `Arguments.read` gives them."""

    inputs: list[Any]
    attributes: list[Any]
    outputs: list[Any]


class Operators(Protocol):
    """Those that a program can launch. A call that they refuse raises AclError."""

    def plan(self, name: str, operands: Operands, executor: Executor) -> Step: ...

    def infer(self, name: str, operands: Operands) -> None:
        """Give the output tensors their shapes."""

    def plan_instead(self, name: str, operands: Operands, executor: Executor) -> Step | None:
        """Plan a call of one of CANN's own operators, if one of these takes its place."""


_served: list[Operators] = []


def serve(operators: Operators) -> None:
    """Choose the operators that this process's programs launch."""
    _served[:] = [operators]


def served(name: str) -> Operators:
    """Return the operators to ask for `name`."""
    if not _served:
        host_fail("unsupported", f"this program cannot launch {name}.")
    return _served[0]
