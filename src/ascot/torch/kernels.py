"""Runs the CPU and GPU back ends on plain tensors whose call is known to be valid.

Nothing here tells autograd or the version counter.
"""

import math
import sys
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

from ascot.base.arrays import Array, view_tensor
from ascot.ops.masked_scatter import cpu as scatter_cpu
from ascot.ops.select_with_bytes_mask import cpu as select_cpu
from ascot.ops.sign import cpu as sign_cpu
from ascot.runtime.outputs import adopt
from ascot.torch.layouts import broadcast, empty_contiguous, empty_elementwise, has_rows
from ascot.torch.threads import within_thread_limit

_NAME = "ascot.torch"
_TOO_FEW_UPDATES = "Number of elements of source < number of ones in mask"

# ROCm's tensors also call themselves CUDA.
SERVES_CUDA = torch.version.cuda is not None and find_spec("triton") is not None


@cache
def _gpu(operator: str) -> Any:
    return import_module(f"ascot.ops.{operator}.gpu")


def flushes_subnormals() -> bool:
    """Whether `torch.set_flush_denormal` is on for this thread. It affects Python's floats too."""
    return sys.float_info.min / 2 == 0


def _on_host(x: Tensor) -> bool:
    return x.is_cpu


def _view(x: Tensor) -> Array:
    return view_tensor(x, _NAME, "a tensor")


def _copy_into(fresh: Tensor, x: Tensor) -> Array:
    array = adopt(fresh, _NAME)[1]
    # PyTorch's strided copy is parallel, and NumPy's is not. Through .data, the version stays 0.
    fresh.data.copy_(x.detach())
    return array


def _views(x: Tensor, out: Tensor) -> tuple[Array, Array]:
    """What to read and what to write, for an `out` that is fresh or is x."""
    if out is not x and has_rows(x):
        return _view(x), adopt(out, _NAME)[1]
    both = _view(x) if out is x else _copy_into(out, x)
    return both, both


def masked_scatter(x: Tensor, mask: Tensor, source: Tensor, in_place: bool = False) -> Tensor:
    x = broadcast(x, mask)
    out = x if in_place else empty_contiguous(x)
    if not _on_host(x):
        _gpu("masked_scatter").masked_scatter(x, mask, source, out, check="assert")
        return out
    values, target = _views(x, out)
    updates = _view(source.contiguous())
    try:
        within_thread_limit(
            scatter_cpu.masked_scatter, values, _view(mask), updates, target, check="enough"
        )
    except ValueError as counts:
        error = RuntimeError(_TOO_FEW_UPDATES)
        error.add_note(str(counts))
        raise error from None
    return out


def masked_compact(x: Tensor, mask: Tensor, shape: list[int] | torch.Size) -> Tensor:
    """A tensor of `shape` with the selected elements of x, then zeros."""
    out = x.new_empty(shape)
    if _on_host(x):
        values = _view(x) if has_rows(x) else _copy_into(empty_contiguous(x), x)
        within_thread_limit(scatter_cpu.masked_compact, values, _view(mask), adopt(out, _NAME)[1])
    else:
        _gpu("masked_scatter").masked_compact(x, mask, out)
    return out


@lru_cache(maxsize=256, typed=True)
def _convert(value: float, _sign_of_zero: float, dtype: torch.dtype) -> Array:
    """Has PyTorch convert the scalar, so that the rounding and the errors are its own."""
    cell = torch.empty((), dtype=dtype, device="cpu")
    return _view(cell.masked_fill_(torch.tensor(True, device="cpu"), value))


def masked_fill(x: Tensor, mask: Tensor, value: float, in_place: bool = False) -> Tensor:
    convert = _convert.__wrapped__ if flushes_subnormals() else _convert
    scalar = convert(value, 0 if value else math.copysign(1, value), x.dtype)
    x = broadcast(x, mask)
    out = x if in_place else empty_contiguous(x)
    if _on_host(x):
        values, target = _views(x, out)
        within_thread_limit(select_cpu.select_with_bytes_mask, values, scalar, _view(mask), target)
    else:
        _gpu("select_with_bytes_mask").select_with_bytes_mask(x, scalar, mask, out)
    return out


def sign(x: Tensor, in_place: bool = False) -> Tensor:
    out = x if in_place else empty_elementwise(x)
    if _on_host(x):
        values = _view(x)
        within_thread_limit(sign_cpu.sign, values, values if in_place else adopt(out, _NAME)[1])
    else:
        _gpu("sign").sign(x, out)
    return out
