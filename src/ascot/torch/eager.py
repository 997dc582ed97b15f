"""Serves eager calls, or returns None to leave them to PyTorch.

These go round the registered operators, whose Python dispatch costs more than a mid-sized kernel
and which cannot both write in place and have a gradient.
"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.autograd.graph import increment_version
from torch.compiler import is_compiling
from torch.profiler import record_function

from ascot.base.torch_private import is_profiling, skips_autograd
from ascot.torch import crossover, kernels, library, servable
from ascot.torch.gradients import Formulas, Gradients, save_mask, save_nothing
from ascot.torch.layouts import has_rows, is_dense


def _is_recorded(x: Tensor, other: Tensor) -> bool:
    return (
        (x.requires_grad or other.requires_grad)
        and torch.is_grad_enabled()
        and not skips_autograd()
    )


def masked_scatter(x: Tensor, mask: Any, source: Any, in_place: bool = False) -> Tensor | None:
    if not servable.are_plain(x, mask, source):
        return None
    recorded = _is_recorded(x, source)
    if (
        x.numel() < crossover.SCATTER.elements(x, recorded)
        or not servable.can_scatter(x, mask, source, in_place)
        or (in_place and not ((x.is_cuda or has_rows(x)) and servable.can_write(x, mask, source)))
        or (recorded and mask.is_inference())
        or crossover.has_short_runs(x, mask)
    ):
        return None
    return _run(kernels.masked_scatter, _MaskedScatter, (x, mask, source), in_place, recorded)


def masked_fill(x: Tensor, mask: Any, value: Any, in_place: bool = False) -> Tensor | None:
    if not servable.are_plain(x, mask):
        return None
    if not isinstance(value, float | int):
        if not _is_constant(value):
            return None
        value = value.item()
    recorded = _is_recorded(x, x)
    if (
        x.numel() < crossover.FILL.elements(x, recorded)
        or not servable.can_mask(x, mask, in_place)
        or (in_place and not ((x.is_cuda or has_rows(x)) and servable.can_write(x, mask)))
        or (recorded and mask.is_inference())
        or crossover.has_short_runs(x, mask)
    ):
        return None
    return _run(kernels.masked_fill, _MaskedFill, (x, mask, value), in_place, recorded)


def _is_constant(value: Any) -> bool:
    return bool(
        servable.are_plain(value)
        and value.ndim == 0
        and value.is_cpu
        and value.dtype in servable.SIGN_DTYPES
        and not value.requires_grad
    )


def sign(x: Tensor, in_place: bool = False) -> Tensor | None:
    recorded = _is_recorded(x, x)
    if (
        x.numel() < crossover.of_sign(x.dtype, in_place).elements(x, recorded)
        or not (servable.are_plain(x) and servable.can_sign(x) and is_dense(x))
        or (in_place and not servable.can_write(x))
        or kernels.flushes_subnormals()
    ):
        return None
    return _run(kernels.sign, _Sign, (x,), in_place, recorded)


def _run(
    kernel: Callable[..., Tensor],
    node: Any,
    inputs: tuple[Any, ...],
    in_place: bool,
    recorded: bool,
) -> Tensor | None:
    if recorded and in_place and not servable.can_record_write(inputs[0]):
        return None
    # The dispatcher never sees this call, so a profile would have a gap in its place.
    with record_function(f"ascot::{kernel.__name__}") if is_profiling() else nullcontext():
        result: Tensor = (node.apply if recorded else kernel)(*inputs, in_place)
    if in_place and not recorded:
        increment_version(result)
    return result


# Compiled autograd traces these three, even where the forward pass was eager.
def _scatter(x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    result = None if is_compiling() else masked_scatter(x, mask, source)
    return x.masked_scatter(mask, source) if result is None else result


def _fill(x: Tensor, mask: Tensor, value: float) -> Tensor:
    result = None if is_compiling() else masked_fill(x, mask, value)
    return x.masked_fill(mask, value) if result is None else result


def _compact(x: Tensor, mask: Tensor, shape: torch.Size) -> Tensor:
    result: Tensor
    if is_compiling():
        result = library.masked_compact(x, mask, shape)
    elif not servable.are_plain(x, mask):
        result = torch.ops.aten.masked_scatter_backward(x, mask, shape)
    elif _is_recorded(x, x):
        result = _MaskedCompact.apply(x, mask, shape)
    else:
        result = kernels.masked_compact(x, mask, shape)
    return result


_FORMULAS = Formulas(_scatter, _compact, _fill)


def _node(
    name: str,
    kernel: Callable[..., Tensor],
    save: Callable[..., None],
    formula: Callable[..., Gradients],
) -> Any:
    """An autograd Function of the kernel's arguments, the last of which says "in place"."""

    # Not with setup_context, which binds the signature anew in every call.
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        result = kernel(*inputs)
        if inputs[-1] is True:
            ctx.mark_dirty(result)
        save(ctx, inputs, result)
        return result

    def backward(ctx: Any, grad: Tensor | None) -> Gradients:
        return *formula(ctx, grad), None

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type(name, (torch.autograd.Function,), methods)


_MaskedScatter = _node(
    "AscotMaskedScatter", kernels.masked_scatter, save_mask, _FORMULAS.of_scatter
)
_MaskedCompact = _node(
    "AscotMaskedCompact", kernels.masked_compact, save_mask, _FORMULAS.of_compact
)
_MaskedFill = _node("AscotMaskedFill", kernels.masked_fill, save_mask, _FORMULAS.of_fill)
_Sign = _node("AscotSign", kernels.sign, save_nothing, _FORMULAS.of_sign)
