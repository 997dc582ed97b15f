"""Launching a plan's kernel with the arguments that CANN would give it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ascot.ascendc.loader.arguments import Arguments
from ascot.ascendc.loader.heap import heap
from ascot.ascendc.loader.launching import launch
from ascot.ascendc.loader.toolchain import CompileError
from ascot.base.arrays import Array
from ascot.cann.folder.calls import Plan, items_of, specs_of
from ascot.cann.folder.errors import HostFault
from ascot.cann.folder.kernel import Kernel
from ascot.cann.folder.prototype import Prototype, Tensor
from ascot.sim.findings import KernelError
from ascot.sim.memory import GlobalArray, list_table
from ascot.sim.soc import ARCH_310P, SoC

# For each output whose shape the kernel reports, there is a rank and room for eight sizes.
_SHAPE_WORDS = 9
_RANK_MASK = 2**31 - 1


def reserved_workspace_bytes(soc: SoC) -> int:
    """CANN keeps the start of the workspace for itself, and gives a kernel what follows."""
    return 2**21 if soc.architecture is ARCH_310P else 2**24


def check_arrays(prototype: Prototype, plan: Plan, operands: Sequence[Any]) -> None:
    for tensor, specs, operand in zip(
        prototype.tensors, specs_of(prototype, plan.call), operands, strict=True
    ):
        planned = [(spec.size, spec.dtype.name) for spec in specs]
        given = [(array.size, array.dtype.name) for array in items_of(operand)]
        if given != planned:
            raise ValueError(
                f"{prototype.name}: the plan has (size, dtype) {planned} for {tensor.name}, "
                f"but the launch has {given}"
            )


def run_plan(
    prototype: Prototype, kernel: Kernel, plan: Plan, operands: Sequence[Any], stale_byte: int
) -> dict[str, Any]:
    """Launch on the active device. `operands` has the inputs, then the outputs."""
    outputs = dict(zip(prototype.outputs, operands[len(prototype.inputs) :], strict=True))
    for tensor, operand in outputs.items():
        for array in items_of(operand) if tensor.initial_value is not None else ():
            array[...] = tensor.initial_value
    reporting = [each for each in prototype.outputs if each.shape_from_data]
    shapes = np.zeros((len(reporting), _SHAPE_WORDS), np.uint64)
    own_bytes = max(plan.workspace_bytes - reserved_workspace_bytes(plan.soc), 0)
    with ExitStack() as stack:
        lists = _TensorLists(kernel.name, stack)
        pointers = [
            lists.descriptor(tensor.name, operand) if tensor.kind == "dynamic" else operand
            for tensor, operand in zip(prototype.tensors, operands, strict=True)
        ]
        pointers += [shapes] * bool(reporting)
        pointers += [np.full(own_bytes, stale_byte, np.uint8), _padded(plan.data)]
        arguments = _arguments(kernel, pointers)
        # Kernels store whole blocks there, padding and all. The tiling data comes after it.
        arguments.arrays[-2].is_scratch = True
        arguments.arrays += lists.arrays.values()
        site = str(kernel.source), 0
        if not kernel.auto_sync:
            stack.enter_context(_noting_no_auto_sync())
        launch(kernel.name, kernel.run, arguments, plan.key, plan.blocks, site, kernel.auto_sync)
    for tensor, words in zip(reporting, shapes.tolist(), strict=True):
        outputs[tensor] = _cut(kernel, tensor, outputs[tensor], words)
    return {tensor.name: operand for tensor, operand in outputs.items()}


@contextmanager
def _noting_no_auto_sync() -> Iterator[None]:
    """The setting may be far from the kernel, and it decides what a race is."""
    try:
        yield
    except KernelError as error:
        if error.kind != "race":
            raise
        message = (
            f"{error.finding.message}\nAUTO_SYNC is off for this operator, in its CMakeLists.txt "
            "or in the repository's ascendc_config.json."
        )
        raise KernelError(replace(error.finding, message=message)) from None


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def _arguments(kernel: Kernel, pointers: list[Any]) -> Arguments:
    names = [each.name for each in kernel.parameters]
    if len(names) != len(pointers):
        raise CompileError(
            f"{kernel.source}: {kernel.name} takes {len(names)} arguments ({', '.join(names)}), "
            f"but CANN passes {len(pointers)}: inputs, outputs, workspace and tiling"
        )
    # CANN passes bare addresses, whatever the parameters say that they point to.
    untyped = [each._replace(dtype=None, size=0) for each in kernel.parameters]
    return Arguments(kernel.name, untyped, pointers)


def _cut(kernel: Kernel, tensor: Tensor, array: Array, words: list[int]) -> Array:
    shape = tuple(words[1 : 1 + (words[0] & _RANK_MASK)])
    if math.prod(shape) > array.size:
        message = (
            f"The kernel reports shape {shape} for {tensor.name}, but its size is {array.size}."
        )
        raise HostFault.at(str(kernel.source), 0, message, "out-of-bounds")
    return array.reshape(-1)[: math.prod(shape)].reshape(shape)


class _TensorLists:
    """Dynamic tensors are reached through addresses in memory, so theirs must not move."""

    def __init__(self, kernel: str, stack: ExitStack) -> None:
        self._kernel = kernel
        self._stack = stack
        # By the place of the caller's array, which an in-place list has twice.
        self.arrays: dict[tuple[int, int], GlobalArray] = {}

    def descriptor(self, name: str, operand: Any) -> Array:
        items = items_of(operand)
        addresses = [self._address(f"{name}[{i}]", each) for i, each in enumerate(items)]
        return list_table([each.shape for each in items], addresses)

    def _address(self, name: str, array: Array) -> int:
        place = array.ctypes.data, array.nbytes
        if place not in self.arrays:
            fixed = (
                array if heap().find(place[0]) else self._stack.enter_context(_in_heap(name, array))
            )
            self.arrays[place] = GlobalArray(fixed, self._kernel, name)
        return self.arrays[place].start


@contextmanager
def _in_heap(name: str, array: Array) -> Iterator[Array]:
    allocation = heap().allocate(array.nbytes, name)
    copy = allocation.data.view(array.dtype).reshape(array.shape)
    copy[...] = array
    try:
        yield copy
    finally:
        if array.flags.writeable:
            array[...] = copy
        heap().free(allocation)
