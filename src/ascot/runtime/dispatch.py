"""Sends a public function's checked call to the back end that the caller named."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from numpy import ndarray

from ascot import _native
from ascot.base.arrays import Array, is_tensor
from ascot.record.record import Record
from ascot.runtime.built_in import built_in
from ascot.runtime.cuda.devices import gpu_function, names_cuda
from ascot.runtime.cuda.tensors import DeviceArray, clobbers, copy_unexpanded
from ascot.runtime.cuda.transfer import on_arrays, upload
from ascot.runtime.staging import copy_array_unexpanded


def _run_reference(operator: Record, *arguments: Any, **options: Any) -> None:
    *inputs, out = arguments
    out[...] = operator.reference(*inputs, **options)


def find_backend(operator_name: str, backend: str) -> Callable[..., None]:
    """A function that takes the inputs, attributes and outputs, and fills the outputs."""
    if not isinstance(backend, str):
        raise TypeError(f"{operator_name}: backend must be a string or None, got {backend!r}")
    operator = built_in(operator_name)
    name = backend.strip().lower()
    if name == "cpu" and operator.cpu:
        return operator.cpu
    if name == "cuda" and operator.gpu:
        return on_arrays(operator)
    if name == "reference":
        return partial(_run_reference, operator)
    kind, colon, soc = name.partition(":")
    if kind.rstrip() == "sim":
        from ascot.runtime.simulated import choose_device, run_for_caller

        return partial(run_for_caller, operator, choose_device(operator, soc if colon else None))
    simulated = ["sim", *(f"sim:{soc}" for soc in operator.socs)] if operator.socs else []
    compiled = ["cpu"] * bool(operator.cpu) + ["cuda"] * bool(operator.gpu)
    choices = [*compiled, "reference", *simulated]
    raise ValueError(
        f"{operator_name}: unknown backend {backend!r}; choose from {', '.join(map(repr, choices))}"
    )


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
    """Fills a `target` on a GPU. Arrays are uploaded, except the argument at index `scalar`."""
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
