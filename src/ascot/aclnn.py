"""CANN's two-phase call, for every installed operator, on the simulator.

    size, executor = aclnn.OP_get_workspace_size(*inputs, *attributes, *outputs)
    aclnn.OP(workspace, size, executor, stream=None)

Failures raise `ascot.AclError`.
"""

import sys
from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from ascot.core.arrays import Array, is_tensor
from ascot.core.dtypes import DType, names, native
from ascot.core.errors import AclError, as_status
from ascot.core.scalars import as_integer, as_scalar
from ascot.ops.ascend import choose_device, plan, require_dtype, run_for_caller
from ascot.ops.inputs import read
from ascot.ops.operator import Operator
from ascot.ops.outputs import check_output, read_output
from ascot.ops.registry import get_operator, operator_names
from ascot.ops.shapes import ASCEND_MAX_RANK
from ascot.sim import KernelError

_PARAM_NULLPTR = 161001
_PARAM_INVALID = 161002
_RUNTIME_ERROR = 361001
_FIND_KERNEL_ERROR = 561003

_PHASE_ONE = "_get_workspace_size"
# Where CANN's prototype has other names than the operator's record.
_CANN_PARAMETERS = {"masked_scatter": ("self", "mask", "source", "out")}


def _parameters(operator: Operator) -> dict[str, str]:
    """The name that a caller uses, by the record's."""
    spoken = _CANN_PARAMETERS.get(operator.name, operator.parameters)
    return dict(zip(operator.parameters, spoken, strict=True))


def _read_input(operator: Operator, name: str, value: Any, dtype: DType) -> Array:
    label = _parameters(operator)[name]
    dtypes = operator.input_dtypes.get(name, [dtype])
    if isinstance(value, int | float):  # CANN's aclScalar
        return as_scalar(value, dtypes[0], operator.name, label)
    array = read(value, operator.name, label)
    if native(array.dtype) not in dtypes:
        raise TypeError(f"{operator.name}: {label} is {array.dtype}; it must be {names(dtypes)}")
    return array


def _check_shapes(operator: Operator, arguments: dict[str, Any]) -> None:
    labels = _parameters(operator)
    for name in (*operator.inputs, *operator.outputs):
        if arguments[name].ndim > ASCEND_MAX_RANK:
            raise ValueError(
                f"{operator.name}: {labels[name]} has {arguments[name].ndim} axes; "
                f"the limit is {ASCEND_MAX_RANK}"
            )
    shapes = {labels[name]: arguments[name].shape for name in operator.inputs}
    if not operator.check_supported(*shapes.values()):
        shown = ", ".join(f"{label} {shape}" for label, shape in shapes.items())
        raise ValueError(
            f"{operator.name}: the kernel does not support these shapes, and aclnn does not "
            f"broadcast: {shown}"
        )


class Executor:
    """A checked call, from phase one. It runs once, on the data that its tensors then hold."""

    def __init__(self, operator: Operator, given: dict[str, Any]) -> None:
        for name, label in _parameters(operator).items():
            if given[name] is None:
                raise AclError(_PARAM_NULLPTR, f"{operator.name}: {label} is None")
        with as_status(_FIND_KERNEL_ERROR, ValueError):
            device = choose_device(operator)
        arguments = dict(given)
        with as_status(_PARAM_INVALID, TypeError, ValueError):
            for name in operator.outputs:
                arguments[name] = read_output(given[name], operator.name)
            dtype = native(arguments[operator.outputs[0]].dtype)
            require_dtype(operator, device.soc, dtype)
            for name in operator.inputs:
                arguments[name] = _read_input(operator, name, given[name], dtype)
            _check_shapes(operator, arguments)
            shape = operator.output_shape(arguments)
            for name in operator.outputs:
                check_output(arguments[name], shape, dtype, operator.name)
            first_launch = next(plan(operator, device, **arguments), None)
        self._operator, self._device = operator, device
        self._workspace_size = first_launch[1].workspace_bytes if first_launch else 0
        self._arguments: dict[str, Any] | None = arguments
        self._written = [given[name] for name in operator.outputs if is_tensor(given[name])]

    def _read_workspace(self, workspace: Any, workspace_size: Any) -> Array:
        name, needed = self._operator.name, self._workspace_size
        size = as_integer(workspace_size, name, "workspace_size")
        if size < needed:
            raise ValueError(f"{name}: workspace_size is {size}, but this call needs {needed}")
        if workspace is None:
            if size:
                raise AclError(_PARAM_NULLPTR, f"{name}: workspace is None, but its size is {size}")
            return np.empty(0, np.uint8)
        memory = read(workspace, name, "workspace")
        if memory.nbytes < size:
            raise ValueError(f"{name}: workspace_size is {size}, but it has {memory.nbytes} bytes")
        if not needed:
            return np.empty(0, np.uint8)
        if not (memory.flags.c_contiguous and memory.flags.writeable):
            raise ValueError(f"{name}: workspace must be contiguous and writable")
        return memory.reshape(-1).view(np.uint8)[:needed]

    def _run(self, name: str, workspace: Any, workspace_size: Any) -> None:
        if self._operator.name != name:
            raise AclError(_PARAM_INVALID, f"{name}: the executor is for {self._operator.name}")
        if self._arguments is None:
            raise AclError(
                _PARAM_INVALID,
                f"{name}: the executor has been used; get another from {name}{_PHASE_ONE}",
            )
        with as_status(_PARAM_INVALID, TypeError, ValueError):
            memory = self._read_workspace(workspace, workspace_size)
        arguments, self._arguments = self._arguments, None
        with as_status(_RUNTIME_ERROR, KernelError):
            run_for_caller(self._operator, self._device, workspace=memory, **arguments)
        while self._written:
            sys.modules["torch"].autograd.graph.increment_version(self._written.pop())


def _phase_one(operator: Operator) -> Callable[..., tuple[int, Executor]]:
    labels = _parameters(operator)
    signature = Signature(
        [Parameter(label, Parameter.POSITIONAL_OR_KEYWORD) for label in labels.values()]
    )

    def get_workspace_size(*arguments: Any, **named: Any) -> tuple[int, Executor]:
        """Checks the arguments, and returns the workspace's size in bytes and an executor."""
        try:
            given = signature.bind(*arguments, **named).arguments
        except TypeError as error:
            raise TypeError(f"{operator.name}{_PHASE_ONE}{signature}: {error}") from None
        executor = Executor(operator, {name: given[label] for name, label in labels.items()})
        return executor._workspace_size, executor

    get_workspace_size.__dict__["__signature__"] = signature
    return get_workspace_size


def _phase_two(operator: Operator) -> Callable[..., None]:
    def run(workspace: Any, workspace_size: int, executor: Executor, stream: Any = None) -> None:
        """Runs the kernel and uses up the executor. It is done on return, whatever the stream."""
        if not isinstance(executor, Executor):
            status = _PARAM_NULLPTR if executor is None else _PARAM_INVALID
            got = type(executor).__name__
            message = f"{operator.name}: executor must come from {operator.name}{_PHASE_ONE}"
            raise AclError(status, f"{message}, got {got}")
        executor._run(operator.name, workspace, workspace_size)

    return run


def __dir__() -> list[str]:
    return [name + phase for name in operator_names() for phase in (_PHASE_ONE, "")]


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    try:
        operator = get_operator(name.removesuffix(_PHASE_ONE))
    except ValueError as error:
        raise AttributeError(f"ascot.aclnn has no {name}: {error}") from None
    function = (_phase_one if name.endswith(_PHASE_ONE) else _phase_two)(operator)
    function.__name__ = function.__qualname__ = name
    return function
