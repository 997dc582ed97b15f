"""The two phases of an aclnn call. Importing this module gives a program all of aclnn."""

from ctypes import Structure, c_size_t

from ascot.ascendc.loader.host import host_fail, host_function
from ascot.base.errors import AclError
from ascot.cann.aclnn import l0op, meta, opdev  # noqa: F401 (they define host functions)
from ascot.cann.aclnn.executor import Executor
from ascot.cann.aclnn.objects import Arguments, find, is_live, keep
from ascot.cann.aclnn.operators import Operands, served
from ascot.cann.aclnn.status import PARAM_INVALID, PARAM_NULLPTR, returns_status


class _Call(Structure):
    """ascot::aclnn::Call."""

    _fields_ = tuple((name, Arguments) for name in Operands._fields)


def _operands(address: int) -> Operands:
    call = _Call.from_address(address)
    return Operands(*(getattr(call, name).read() for name in Operands._fields))


@host_function
@returns_status
def aclnnPhaseOne(function: str, name: str, call: int, size: int, result: int) -> None:
    if not (size and result):
        raise AclError(PARAM_NULLPTR, f"{function}: workspaceSize or executor is null")
    executor = Executor(function)
    executor.steps.append(served(name).plan(name, _operands(call), executor))
    meta.answer(size, c_size_t(executor.workspace_bytes))
    meta.answer(result, c_size_t(keep(executor)))


@host_function
@returns_status
def aclnnAddKernel(name: str, executor: int, call: int) -> None:
    found = find(executor, Executor, "the executor")
    found.steps.append(served(name).plan(name, _operands(call), found))


@host_function
@returns_status
def aclnnAddAiCpuKernel(name: str, executor: int, call: int) -> None:
    step = l0op.plan_built_in(name, _operands(call))
    if not step:
        host_fail("unsupported", f"the AI CPU's {name} is not modelled.")
    find(executor, Executor, "the executor").steps.append(step)


@host_function
@returns_status
def aclnnInferShape(name: str, executor: int, call: int) -> None:
    served(name).infer(name, _operands(call))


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
