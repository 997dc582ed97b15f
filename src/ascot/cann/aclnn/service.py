"""The two phases of an aclnn call. Importing this module gives a program all of aclnn."""

from ctypes import Structure, c_size_t
from typing import Any, NamedTuple, Protocol

from ascot.ascendc.loader.host import host_fail, host_function
from ascot.base.errors import AclError
from ascot.cann.aclnn import l0op, meta, opdev  # noqa: F401 (they define host functions)
from ascot.cann.aclnn.executor import Executor, Step
from ascot.cann.aclnn.objects import Arguments, find, is_live, keep
from ascot.cann.aclnn.status import PARAM_INVALID, PARAM_NULLPTR, returns_status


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


class _Call(Structure):
    """ascot::aclnn::Call."""

    _fields_ = tuple((name, Arguments) for name in Operands._fields)


_served: list[Operators] = []


def serve(operators: Operators) -> None:
    """Choose the operators that this process's programs launch."""
    _served[:] = [operators]


def _operators(name: str) -> Operators:
    if not _served:
        host_fail("unsupported", f"this program cannot launch {name}.")
    return _served[0]


def _operands(address: int) -> Operands:
    call = _Call.from_address(address)
    return Operands(*(getattr(call, name).read() for name in Operands._fields))


@host_function
@returns_status
def aclnnPhaseOne(function: str, name: str, call: int, size: int, result: int) -> None:
    if not (size and result):
        raise AclError(PARAM_NULLPTR, f"{function}: workspaceSize or executor is null")
    executor = Executor(function)
    executor.steps.append(_operators(name).plan(name, _operands(call), executor))
    meta.answer(size, c_size_t(executor.workspace_bytes))
    meta.answer(result, c_size_t(keep(executor)))


@host_function
@returns_status
def aclnnAddKernel(name: str, executor: int, call: int) -> None:
    found = find(executor, Executor, "the executor")
    found.steps.append(_operators(name).plan(name, _operands(call), found))


@host_function
@returns_status
def aclnnInferShape(name: str, executor: int, call: int) -> None:
    _operators(name).infer(name, _operands(call))


@host_function
@returns_status
def aclnnPhaseTwo(function: str, workspace: int, size: int, executor: int, stream: int) -> None:
    if executor and not is_live(executor):
        raise AclError(PARAM_INVALID, f"{function}: the executor has been used; get another")
    found = find(executor, Executor, f"{function}: the executor")
    if found.function not in (None, function):
        raise AclError(PARAM_INVALID, f"{function}: the executor is for {found.function}")
    found.run(function, workspace, size, stream)
    if not found.is_repeatable:
        meta.aclDestroyAclOpExecutor(executor)
