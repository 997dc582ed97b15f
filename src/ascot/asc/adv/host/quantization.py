"""Scratch sizes of the quantisation calls."""

import math

from ascot.asc.adv.host.declaration import (
    FLOAT_BYTES,
    HALF_BYTES,
    NO_SCRATCH,
    Dims,
    Factors,
    Sizes,
    as_rows,
    exactly,
    host,
)
from ascot.asc.dtypes import DataType, float16
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

_REPEAT = REPEAT_BYTES // FLOAT_BYTES
_DEQUANT_EXTRA = _REPEAT + BLOCK_BYTES // FLOAT_BYTES  # in float32 elements


@host("GetAscendQuantMaxMinTmpSize", "GetQuantizeMaxMinTmpSize")
def get_quant_max_min_tmp_size(src_shape: Dims, type_size: int) -> Sizes:
    """The scratch of AscendQuant and Quantize."""
    least = 2 * REPEAT_BYTES
    return Sizes(max(round_up(math.prod(src_shape) * HALF_BYTES, BLOCK_BYTES), least), least)


@host("GetAscendQuantTmpBufferFactorSize", "GetQuantizeTmpBufferFactorSize")
def get_quant_tmp_buffer_factor_size() -> Factors:
    """The greatest scratch of AscendQuant and Quantize, as a multiple of the source."""
    return Factors(2)


@host("GetAscendDequantMaxMinTmpSize", "GetDequantizeMaxMinTmpSize")
def get_dequant_max_min_tmp_size(src_shape: Dims, type_size: int) -> Sizes:
    """The scratch of AscendDequant and Dequantize."""
    rows, columns = as_rows(src_shape)
    return Sizes(*((_DEQUANT_EXTRA + (held + 1) * columns) * FLOAT_BYTES for held in (rows, 1)))


@host("GetAscendDequantTmpBufferFactorSize", "GetDequantizeTmpBufferFactorSize")
def get_dequant_tmp_buffer_factor_size(src_shape: Dims) -> Factors:
    """The greatest scratch of AscendDequant and Dequantize. Here the extra part is in elements."""
    columns = as_rows(src_shape)[1]
    if len(src_shape) == 1:
        return Factors(2, _DEQUANT_EXTRA)
    return Factors(1, _DEQUANT_EXTRA + columns)


@host("GetAscendAntiQuantTmpBufferFactorSize")
def get_anti_quant_tmp_buffer_factor_size(
    src_shape: Dims, scale_shape: Dims, is_transpose: bool, src_dtype: DataType, dst_dtype: DataType
) -> Factors:
    """The greatest scratch of AscendAntiQuant, as a multiple of its source in float32."""
    scales = math.prod(scale_shape)
    if dst_dtype is float16 or scales == 1:
        return Factors(int(dst_dtype is not float16))
    floats = 80 * scales if is_transpose else 2 * scales + _REPEAT * src_shape[0]
    return Factors(0, floats * FLOAT_BYTES)


@host("GetAscendAntiQuantMaxMinTmpSize", "GetAscendAntiQuant{}TmpSize")
def get_anti_quant_max_min_tmp_size(
    src_shape: Dims, scale_shape: Dims, is_transpose: bool, src_dtype: DataType, dst_dtype: DataType
) -> Sizes:
    """The scratch of AscendAntiQuant."""
    copies, extra = get_anti_quant_tmp_buffer_factor_size(
        src_shape, scale_shape, is_transpose, src_dtype, dst_dtype
    )
    return Sizes(math.prod(src_shape) * FLOAT_BYTES, 4 * REPEAT_BYTES) if copies else exactly(extra)


@host("GetAntiQuantizeMaxMinTmpSize")
def get_anti_quantize_max_min_tmp_size(
    src_shape: Dims, scale_shape: Dims, is_transpose: bool, src_dtype: DataType, dst_dtype: DataType
) -> Sizes:
    """AntiQuantize needs no scratch."""
    return NO_SCRATCH


@host("GetAntiQuantizeTmpBufferFactorSize")
def get_anti_quantize_tmp_buffer_factor_size(
    src_shape: Dims, scale_shape: Dims, src_dtype: DataType, dst_dtype: DataType
) -> Factors:
    """AntiQuantize needs no scratch."""
    return Factors(0)
