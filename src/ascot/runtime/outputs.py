"""Allocates a result, or checks the one that the caller gave.

Each function gives the object to return to the caller, and the array to write.
"""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray
from numpy.lib.stride_tricks import as_strided

from ascot import _native
from ascot.base.arrays import Array, Shape, is_tensor, torch_private, view_tensor
from ascot.base.dtypes import DType, native
from ascot.runtime.cuda.tensors import DeviceArray, refuse_elsewhere
from ascot.runtime.inputs import read

if TYPE_CHECKING:
    import torch


def allocate_like(
    original: Any, values: Array, dtype: DType, operator: str, keep_layout: bool
) -> tuple[Any, Any]:
    """A tensor if `original` is one. `values` is its view."""
    if original is values or not is_tensor(original):
        result = np.empty_like(values, dtype, "K" if keep_layout else "C", False)
        return result, result
    refuse_tracing(operator)
    torch = sys.modules["torch"]
    layout = torch.preserve_format if keep_layout else torch.contiguous_format
    fresh = torch.empty_like(original, memory_format=layout)
    return adopt(fresh, operator) if type(values) is ndarray else (fresh, DeviceArray(fresh))


def refuse_tracing(operator: str) -> None:
    """A tracer sees the result allocated but not filled, so its graph would give garbage."""
    if torch_private().is_tracing():
        raise ValueError(f"{operator}: this function cannot be traced; use those in ascot.torch")


def _check_tensor_output(out: Any, operator: str) -> None:
    if is_tensor(out):
        refuse_tracing(operator)
        if out.is_inference() and not sys.modules["torch"].is_inference_mode_enabled():
            raise ValueError(f"{operator}: out is read-only outside torch.inference_mode()")


def adopt(fresh: "torch.Tensor", operator: str) -> tuple[Any, Array]:
    array = view_tensor(fresh, operator, "the result")
    # NumPy's allocator does this itself. Without it, page faults cost ten times the kernel.
    _native.advise_huge_pages(array)
    return fresh, array


def read_output(out: Any, operator: str, device: "torch.device | None" = None) -> Array:
    if type(out) is ndarray and device is None:
        return out
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"{operator}: out must be an array or tensor, got {type(out).__name__}")
    if device is not None and not (is_tensor(out) and out.device == device):
        raise refuse_elsewhere(out, device, operator, "out")
    _check_tensor_output(out, operator)
    return read(out, operator, "out", device)


def check_output(array: Array, shape: Shape, dtype: DType, operator: str) -> Array:
    if array.dtype is not dtype and native(array.dtype) != dtype:
        raise TypeError(f"{operator}: out is {array.dtype}, but the result is {dtype}")
    if array.shape != shape:
        raise ValueError(f"{operator}: out has shape {array.shape}, but the result has {shape}")
    _check_writable(array, operator)
    return array


def _check_writable(array: Any, operator: str) -> Any:
    if type(array) is DeviceArray:
        writeable, packed = array.writeable, array.tensor.is_contiguous()
    else:
        flags = array.flags
        writeable, packed = flags.writeable, flags.forc
    if not writeable:
        raise ValueError(f"{operator}: out is read-only")
    if not packed and _overlaps_itself(array):
        raise ValueError(
            f"{operator}: out overlaps itself (shape {array.shape}, byte strides {array.strides}), "
            "as an expanded view does; it needs its own memory for each element"
        )
    return array


def output_for(
    out: Any,
    original: Any,
    values: Array,
    dtype: DType,
    operator: str,
    device: "torch.device | None" = None,
    keep_layout: bool = True,
) -> tuple[Any, Array]:
    """The result of an operator that gives one element for each of `values`."""
    if out is None:
        return allocate_like(original, values, dtype, operator, keep_layout)
    if out is original and hasattr(out, "__dlpack__"):
        _check_tensor_output(out, operator)
        return out, _check_writable(values, operator)
    return out, check_output(read_output(out, operator, device), values.shape, dtype, operator)


def _overlaps_itself(array: Any) -> bool:
    if type(array) is DeviceArray:
        # The same layout over no memory. Only its addresses are compared.
        array = as_strided(np.empty(1, array.dtype), array.shape, array.strides)
    # Two elements first differ on some axis, and only their distance matters. So for each axis it
    # is enough to compare its first slice with its others.
    slices = (array[(0,) * axis] for axis in range(array.ndim))
    return any(np.shares_memory(rest[:1], rest[1:]) for rest in slices)
