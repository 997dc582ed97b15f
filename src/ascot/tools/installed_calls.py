"""Lets a C++ program call the installed operators. A program's worker imports this as a service."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from ascot import aclrand
from ascot.ascendc.loader.faults import describe_range
from ascot.ascendc.loader.heap import bytes_at, heap
from ascot.ascendc.loader.host import host_fail, host_function
from ascot.base.errors import AclError, as_status
from ascot.cann.acl.own_memory import overrun
from ascot.cann.aclnn import service  # noqa: F401 (it defines host functions)
from ascot.cann.aclnn.executor import Executor, Step
from ascot.cann.aclnn.objects import Tensor
from ascot.cann.aclnn.operators import Operands, serve
from ascot.cann.aclnn.status import FIND_KERNEL_ERROR, returns_status
from ascot.cann.aclnn.views import View
from ascot.cann.program.main import running_settings
from ascot.catalog.registry import installed_operator
from ascot.ops.stateless_random_uniform import definition as uniform
from ascot.record.attributes import defaults
from ascot.runtime.operator import Operator
from ascot.runtime.two_phase import phase_one, phase_two
from ascot.sim import Device, KernelError
from ascot.sim.device import default_device

_ACLRAND_TYPE_ERROR, _ACLRAND_OUT_OF_RANGE = 103, 104
_MOST_VALUES = 2**40


@contextmanager
def _running(operator: Operator) -> Iterator[None]:
    """Run on the program's device, or on the operator's first SoC if the user named none.

    A finding in the kernel ends the program, as any other does, where Python would get a status.
    """
    own = default_device()
    is_usable = own.soc.family in operator.socs or running_settings().soc or not operator.socs
    device = own if is_usable else Device(operator.socs[0])
    try:
        with device:
            yield
    except AclError as error:
        if isinstance(error.__cause__, KernelError):
            raise error.__cause__ from None
        raise
    finally:
        if device is not own:
            own.launches.extend(device.launches)


class _Installed:
    def plan(self, name: str, operands: Operands, executor: Executor) -> Step:
        with as_status(FIND_KERNEL_ERROR, ValueError):
            operator = installed_operator(name)
        given = [each for group in operands for each in group]
        named = {
            key: View.of(each, f"{name}'s {key}") if isinstance(each, Tensor) else each
            for key, each in zip(operator.parameters, given, strict=True)
        }
        named |= {k: v for k, v in defaults(operator.attributes).items() if named[k] is None}

        def checked() -> tuple[int, Any]:
            return phase_one(operator)(*map(_for_python, named.values()))

        def run() -> None:
            with _running(operator):
                size, planned = checked()
                phase_two(operator)(np.full(size, 0xA5, np.uint8), size, planned)

        with _running(operator):
            size, _ = checked()
        reads = [named[each] for each in operator.inputs if named[each] is not None]
        return Step(run, reads, [named[each] for each in operator.outputs], size)

    def plan_instead(self, name: str, operands: Operands, executor: Executor) -> None:
        return None

    def infer(self, name: str, operands: Operands) -> NoReturn:
        host_fail("unsupported", f"INFER_SHAPE({name}) works only in an operator folder's aclnn.")


def _for_python(value: Any) -> Any:
    if isinstance(value, View):
        return value.array()
    return tuple(value.tolist()) if isinstance(value, np.ndarray) else value


@host_function
@returns_status
def aclrandFill(seed: int, offset: int, alg: int, output: int, n: int, code: int) -> None:
    values = None
    if output:
        with as_status(_ACLRAND_TYPE_ERROR, TypeError):
            dtype = uniform.read_dtype_code(code)
        size = n % 2**64 * dtype.itemsize
        if not 0 <= n < _MOST_VALUES:
            raise AclError(
                _ACLRAND_OUT_OF_RANGE, f"{uniform.NAME}: n is {n % 2**64}, which no memory holds"
            )
        allocation = heap().find(output)
        if allocation and not (
            allocation.live and allocation.start <= output <= allocation.end - size
        ):
            message = f"This writes {describe_range(allocation, output, size)}."
            host_fail("out-of-bounds", message, "check n, and that the memory is not freed.")
        if found := overrun(output, size):
            host_fail("out-of-bounds", f"This writes {found[0]}.", "check n.")
        values = bytes_at(output, size).view(dtype)
    with _running(installed_operator(uniform.NAME)):
        aclrand.stateless_random_uniform_v2(seed % 2**64, offset % 2**64, alg, values, n, code)


serve(_Installed())
