from typing import Any

from numpy import ndarray

from ascot import _native
from ascot.base.arrays import Array
from ascot.base.dtypes import DType
from ascot.base.scalars import as_scalar
from ascot.ops.select_with_bytes_mask import cpu
from ascot.ops.select_with_bytes_mask.definition import CPU_DTYPES, NAME, cut_shape
from ascot.record.shapes import broadcasts_to
from ascot.runtime.cuda.devices import find_device
from ascot.runtime.dispatch import launch, launch_on_device
from ascot.runtime.inputs import accepting, eager_torch, read, read_mask, require_dtype
from ascot.runtime.outputs import output_for

_DTYPES = accepting(CPU_DTYPES)
_NUMBERS = (float, int, bool, complex)
_SOURCES = ("src0", "src1")


def select_with_bytes_mask(
    src0: Any, src1: Any, mask: Any, *, out: Any = None, backend: str | None = None
) -> Any:
    """src0 where `mask` is zero, else src1. One source is a tensor and the other a scalar.

    The mask broadcasts to the tensor, once the excess of a longer last axis is cut. The scalar
    must fit the tensor's dtype. `out` is filled and returned, and may be the tensor itself.
    """
    if backend is None:
        result = _native.plain_select(src0, src1, mask, out, eager_torch)
        if result is not None:
            return result
    if _scalar_is_second(src0, src1):
        place, tensor, scalar = 0, src0, src1
    else:
        place, tensor, scalar = 1, src1, src0
    if type(tensor) is ndarray:
        device, values = None, tensor
    else:
        device = find_device(tensor, backend)
        values = read(tensor, NAME, _SOURCES[place], device)
    dtype = require_dtype(values.dtype, _DTYPES, NAME, _SOURCES[place])
    if type(scalar) in _NUMBERS:
        scalar = as_scalar(scalar, dtype, NAME, _SOURCES[1 - place])
    else:
        scalar = read(scalar, NAME, _SOURCES[1 - place], device)
        scalar = _scalar_from_array(scalar, values, dtype, _SOURCES[1 - place])

    mask = read_mask(mask, NAME, device)
    shape = values.shape
    if mask.shape != shape and not broadcasts_to(cut_shape(mask.shape, shape), shape):
        raise ValueError(
            f"{NAME}: a mask of shape {mask.shape} does not broadcast to {_SOURCES[place]}'s shape "
            f"{shape}; only its last axis may be longer"
        )
    result, target = output_for(out, tensor, values, dtype, NAME, device)
    arguments = (scalar, values, mask) if place else (values, scalar, mask)
    if device is None:
        launch(NAME, cpu.select_with_bytes_mask, backend, arguments, target, out, place)
    else:
        # Of two sources with no axes, the kernel takes src1 as its scalar.
        launch_on_device(NAME, backend, arguments, target, out, place, int(not (place and shape)))
    return result


def _scalar_is_second(src0: Any, src1: Any) -> bool:
    """A Python number is the scalar beside anything else. Of two with no axes, src1 is."""
    if type(src1) in _NUMBERS or type(src0) in _NUMBERS:
        return type(src1) in _NUMBERS
    return bool((src1.ndim if hasattr(src1, "ndim") else read(src1, NAME, "src1").ndim) == 0)


def _scalar_from_array(scalar: Array, values: Array, dtype: DType, argument: str) -> Array:
    if scalar.ndim:
        raise TypeError(
            f"{NAME}: one source must be a scalar, but both are tensors: src0 of shape "
            f"{scalar.shape} and src1 of shape {values.shape}"
        )
    # Not through a Python float, which could change a NaN's bits.
    return scalar if scalar.dtype == dtype else as_scalar(scalar.item(), dtype, NAME, argument)
