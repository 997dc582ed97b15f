"""Runs a call whose arguments have been checked."""

import sys
from collections.abc import Callable
from typing import Any

from numpy import ndarray

from ascot import _native
from ascot.core.arrays import Array, is_tensor
from ascot.ops.backends import find_backend
from ascot.ops.cuda.devices import gpu_function, names_cuda
from ascot.ops.cuda.tensors import DeviceArray, clobbers, copy_unexpanded
from ascot.ops.cuda.transfer import upload
from ascot.ops.staging import copy_array_unexpanded


def launch(
    operator: str,
    cpu: Callable[..., None],
    backend: str | None,
    arguments: tuple[Any, ...],
    target: Array,
    out: Any,
    in_place: int = 0,
    **options: Any,
) -> None:
    """Fills `target`, which views `out` if the caller gave one.

    The argument at index `in_place` may be the target itself; other overlaps are copied away.
    """
    run = cpu if backend is None else find_backend(operator, backend)
    if out is None:
        run(*arguments, target, **options)
        return
    if clobbered := _native.find_clobbered(target, arguments, in_place):
        arguments = tuple(
            copy_array_unexpanded(x) if clobbered >> i & 1 else x for i, x in enumerate(arguments)
        )
    run(*arguments, target, **options)
    if out is not target and is_tensor(out):
        # Autograd must learn of the write, in case it saved the old values.
        sys.modules["torch"].autograd.graph.increment_version(out)


def launch_on_device(
    operator: str,
    backend: str | None,
    arguments: tuple[Any, ...],
    target: Any,
    out: Any,
    in_place: int = 0,
    scalar: int | None = None,
    **options: Any,
) -> None:
    """The same for a DeviceArray. Arrays are uploaded, except the argument at index `scalar`."""
    written = target.tensor
    if backend is not None and not names_cuda(backend):
        find_backend(operator, backend)
        raise ValueError(
            f"{operator}: backend {backend!r} cannot take tensors on device '{written.device}'; "
            "move them with .cpu()"
        )
    run, operands = gpu_function(operator), []
    for index, operand in enumerate(arguments):
        if type(operand) is DeviceArray:
            operand = operand.tensor
            if out is not None and clobbers(written, operand, index == in_place):
                operand = copy_unexpanded(operand)
        elif type(operand) is ndarray and index != scalar:
            operand = upload(operand, written.device)
        operands.append(operand)
    run(*operands, written, **options)
    if out is not None:
        sys.modules["torch"].autograd.graph.increment_version(out)
