from typing import Any

from ascot.core.arrays import Array
from ascot.core.dtypes import DType
from ascot.core.scalars import as_scalar
from ascot.ops.inputs import accepting, read, read_mask, require_dtype
from ascot.ops.launch import launch
from ascot.ops.outputs import output_for
from ascot.ops.select_with_bytes_mask import cpu
from ascot.ops.select_with_bytes_mask.definition import CPU_DTYPES, NAME, cut_shape
from ascot.ops.shapes import broadcasts_to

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
    scalar = src1 if type(src1) in _NUMBERS else read(src1, NAME, "src1")
    if getattr(scalar, "ndim", 0) == 0:
        place, tensor, values = 0, src0, read(src0, NAME, "src0")
    else:
        place, tensor, values = 1, src1, scalar
        scalar = src0 if type(src0) in _NUMBERS else read(src0, NAME, "src0")
    dtype = require_dtype(values.dtype, _DTYPES, NAME, _SOURCES[place])
    if type(scalar) in _NUMBERS:
        scalar = as_scalar(scalar, dtype, NAME, _SOURCES[1 - place])
    else:
        scalar = _scalar_from_array(scalar, values, dtype, _SOURCES[1 - place])

    mask = read_mask(mask, NAME)
    shape = values.shape
    if mask.shape != shape and not broadcasts_to(cut_shape(mask.shape, shape), shape):
        raise ValueError(
            f"{NAME}: a mask of shape {mask.shape} does not broadcast to {_SOURCES[place]}'s shape "
            f"{shape}; only its last axis may be longer"
        )
    result, target = output_for(out, tensor, values, dtype, NAME)
    arguments = (scalar, values, mask) if place else (values, scalar, mask)
    launch(NAME, cpu.select_with_bytes_mask, backend, arguments, target, out, place)
    return result


def _scalar_from_array(scalar: Array, values: Array, dtype: DType, argument: str) -> Array:
    if scalar.ndim:
        raise TypeError(
            f"{NAME}: one source must be a scalar, but both are tensors: src0 of shape "
            f"{scalar.shape} and src1 of shape {values.shape}"
        )
    # Not through a Python float, which could change a NaN's bits.
    return scalar if scalar.dtype == dtype else as_scalar(scalar.item(), dtype, NAME, argument)
