"""Allocates a result, or checks the one that the caller gave.

Each function gives the object to return to the caller, and the array to write.
"""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from ascot import _native
from ascot.core.arrays import Array, is_tensor, view_tensor
from ascot.core.dtypes import DType, native
from ascot.ops.inputs import read
from ascot.ops.operator import Shape

if TYPE_CHECKING:
    import torch


def allocate_like(
    original: Any, values: Array, dtype: DType, operator: str, keep_layout: bool
) -> tuple[Any, Array]:
    """A tensor if `original` is one. `values` is its view."""
    if original is values or not is_tensor(original):
        result = np.empty_like(values, dtype, "K" if keep_layout else "C", False)
        return result, result
    torch = sys.modules["torch"]
    layout = torch.preserve_format if keep_layout else torch.contiguous_format
    return adopt(torch.empty_like(original, memory_format=layout), operator)


def adopt(fresh: "torch.Tensor", operator: str) -> tuple[Any, Array]:
    array = view_tensor(fresh, operator, "the result")
    # NumPy's allocator does this itself. Without it, page faults cost ten times the kernel.
    _native.advise_huge_pages(array)
    return fresh, array


def read_output(out: Any, operator: str) -> Array:
    if type(out) is ndarray:
        return out
    if not hasattr(out, "__dlpack__"):
        raise TypeError(f"{operator}: out must be an array or tensor, got {type(out).__name__}")
    return read(out, operator, "out")


def check_output(array: Array, shape: Shape, dtype: DType, operator: str) -> Array:
    if array.dtype is not dtype and native(array.dtype) != dtype:
        raise TypeError(f"{operator}: out is {array.dtype}, but the result is {dtype}")
    if array.shape != shape:
        raise ValueError(f"{operator}: out has shape {array.shape}, but the result has {shape}")
    return _check_writable(array, operator)


def _check_writable(array: Array, operator: str) -> Array:
    flags = array.flags
    if not flags.writeable:
        raise ValueError(f"{operator}: out is read-only")
    if not flags.forc and _overlaps_itself(array):
        raise ValueError(
            f"{operator}: out overlaps itself (shape {array.shape}, byte strides {array.strides}), "
            "as an expanded view does; it needs its own memory for each element"
        )
    return array


def output_for(
    out: Any, original: Any, values: Array, dtype: DType, operator: str, keep_layout: bool = True
) -> tuple[Any, Array]:
    """The result of an operator that gives one element for each of `values`."""
    if out is None:
        return allocate_like(original, values, dtype, operator, keep_layout)
    if out is original and hasattr(out, "__dlpack__"):
        return out, _check_writable(values, operator)
    return out, check_output(read_output(out, operator), values.shape, dtype, operator)


def _overlaps_itself(array: Array) -> bool:
    # Two elements first differ on some axis, and only their distance matters. So for each axis it
    # is enough to compare its first slice with its others.
    slices = (array[(0,) * axis] for axis in range(array.ndim))
    return any(np.shares_memory(rest[:1], rest[1:]) for rest in slices)
