"""CANN's two-phase call: check the arguments and size the workspace, then run."""

import sys
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from ascot.base.arrays import Array, is_tensor
from ascot.base.errors import AclError, as_status
from ascot.base.scalars import as_integer
from ascot.record.extras import extras
from ascot.record.record import Record, omissible
from ascot.runtime.checked_call import bind, read_call
from ascot.runtime.inputs import read
from ascot.runtime.simulated import choose_device, plan, run_for_caller
from ascot.sim import KernelError

_PARAM_NULLPTR = 161001
_PARAM_INVALID = 161002
_RUNTIME_ERROR = 361001
_FIND_KERNEL_ERROR = 561003

PHASE_ONE = "_get_workspace_size"


def _parameters(operator: Record) -> dict[str, str]:
    """Map the record's name for each parameter to the name that aclnn's callers use."""
    spoken = extras(operator).aclnn_parameters or operator.parameters
    return dict(zip(operator.parameters, spoken, strict=True))


class Executor:
    """A checked call, from phase one. It runs once, on the data that its tensors then hold."""

    def __init__(self, operator: Record, given: dict[str, Any]) -> None:
        for name, label in _parameters(operator).items():
            if given[name] is None and name not in operator.optional_inputs:
                raise AclError(_PARAM_NULLPTR, f"{operator.name}: {label} is None")
        with as_status(_FIND_KERNEL_ERROR, ValueError):
            device = choose_device(operator)
        with as_status(_PARAM_INVALID, TypeError, ValueError):
            arguments = read_call(operator, device.soc.family, given, _parameters(operator))
            first_launch = next(plan(operator, device, **arguments), None)
        self._operator, self._device = operator, device
        self._workspace_size = first_launch[1].workspace_bytes if first_launch else 0
        self._arguments: dict[str, Any] | None = arguments
        self._written = [given[name] for name in operator.outputs if is_tensor(given[name])]

    def _read_workspace(self, workspace: Any, size: Any) -> Array:
        name, needed = self._operator.name, self._workspace_size
        size = as_integer(size, name, "size")
        if size < needed:
            raise ValueError(
                f"{name}: the workspace's size is {size}, but this call needs {needed}"
            )
        if workspace is None:
            if size:
                raise AclError(_PARAM_NULLPTR, f"{name}: workspace is None, but its size is {size}")
            return np.empty(0, np.uint8)
        memory = read(workspace, name, "workspace")
        if memory.nbytes < size:
            raise ValueError(f"{name}: size is {size}, but workspace has {memory.nbytes} bytes")
        if not needed:
            return np.empty(0, np.uint8)
        if not (memory.flags.c_contiguous and memory.flags.writeable):
            raise ValueError(f"{name}: workspace must be contiguous and writable")
        return memory.reshape(-1).view(np.uint8)[:needed]

    def _run(self, operator: Record, workspace: Any, size: Any) -> None:
        name = operator.name
        if self._operator is not operator:
            raise AclError(_PARAM_INVALID, f"{name}: the executor is for {self._operator.name}")
        if self._arguments is None:
            raise AclError(
                _PARAM_INVALID,
                f"{name}: the executor has been used; get another from {name}{PHASE_ONE}",
            )
        with as_status(_PARAM_INVALID, TypeError, ValueError):
            memory = self._read_workspace(workspace, size)
        arguments, self._arguments = self._arguments, None
        with as_status(_RUNTIME_ERROR, KernelError):
            run_for_caller(self._operator, self._device, workspace=memory, **arguments)
        while self._written:
            sys.modules["torch"].autograd.graph.increment_version(self._written.pop())


def phase_one(operator: Record) -> Callable[..., tuple[int, Executor]]:
    labels = _parameters(operator)
    signature = Signature(
        [Parameter(label, Parameter.POSITIONAL_OR_KEYWORD) for label in labels.values()]
    )

    def get_workspace_size(*arguments: Any, **named: Any) -> tuple[int, Executor]:
        """Checks the arguments, and returns the workspace's size in bytes and an executor."""
        function, optional = operator.name + PHASE_ONE, omissible(operator)
        given = bind(function, list(labels.values()), optional, *arguments, **named)
        executor = Executor(operator, {name: given[label] for name, label in labels.items()})
        return executor._workspace_size, executor

    get_workspace_size.__dict__["__signature__"] = signature
    return get_workspace_size


def phase_two(operator: Record) -> Callable[..., None]:
    def run(workspace: Any, size: int, executor: Executor, stream: Any = None) -> None:
        """Runs the kernel and uses up the executor. It is done on return, whatever the stream."""
        if not isinstance(executor, Executor):
            status = _PARAM_NULLPTR if executor is None else _PARAM_INVALID
            got = type(executor).__name__
            message = f"{operator.name}: executor must come from {operator.name}{PHASE_ONE}"
            raise AclError(status, f"{message}, got {got}")
        executor._run(operator, workspace, size)

    return run
