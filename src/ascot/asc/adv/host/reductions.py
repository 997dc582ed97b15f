"""Scratch sizes of the reductions and of the running sum."""

import math
from typing import TYPE_CHECKING, Any

from ascot.asc.adv.enums import ReducePattern
from ascot.asc.adv.host.declaration import (
    FLOAT_BYTES,
    HALF_BYTES,
    NO_SCRATCH,
    Dims,
    Factors,
    Sizes,
    axes,
    exactly,
    host,
    require,
)
from ascot.asc.dtypes import DataType, float16, float32, int32, uint8
from ascot.base.integers import ceil_div, round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

_TRANSPOSED_ROWS = 16


def _folded(length: int, halves_a_power_of_two: bool) -> int:
    """Return the length that is left after the first folding of an axis onto itself."""
    power = 1 << max(length.bit_length() - 1, 0)
    return power // 2 if power == length and halves_a_power_of_two else power


def pattern_scratch(
    kind: str, rows: int, columns: int, dtype: DataType, pattern: ReducePattern, reuse: bool
) -> int:
    """Return the bytes that Reduce`kind` needs."""
    size = dtype.size if dtype in (float16, float32, int32) else 1
    size = FLOAT_BYTES if kind in ("Sum", "Mean") else size
    if pattern == ReducePattern.RA:
        return 0 if reuse else _folded(rows, rows > 1) * round_up(columns * size, BLOCK_BYTES)
    if kind in ("Any", "All") and dtype is uint8:
        return round_up(columns, BLOCK_BYTES) * HALF_BYTES + rows * BLOCK_BYTES
    folded = _folded(columns, rows > 1) * FLOAT_BYTES
    if kind == "Prod":
        return REPEAT_BYTES + (0 if reuse else max(folded, BLOCK_BYTES) + rows * BLOCK_BYTES)
    if reuse or columns * size <= BLOCK_BYTES:
        return 0
    if kind in ("Sum", "Mean"):
        return rows * folded if columns * size > REPEAT_BYTES else 0
    return rows * (BLOCK_BYTES if columns * size < REPEAT_BYTES else REPEAT_BYTES)


def _declare(kind: str) -> None:
    @host(
        f"GetReduce{kind}MaxMinTmpSize",
        name=f"get_reduce_{kind.lower()}_max_min_tmp_size",
        doc=f"The scratch of Reduce{kind} over one axis of a matrix.",
    )
    def sizes(
        src_shape: Dims,
        dtype: DataType,
        pattern: ReducePattern,
        is_src_inner_pad: bool = True,
        is_reuse_source: bool = False,
    ) -> Sizes:
        require(pattern != ReducePattern.R, "the pattern must be AR or RA")
        rows, columns = axes(src_shape, "rows columns")
        return exactly(pattern_scratch(kind, rows, columns, dtype, pattern, is_reuse_source))


for _kind in ("Sum", "Mean", "Max", "Min", "Prod", "Any", "All"):
    _declare(_kind)


@host("GetSumMaxMinTmpSize")
def get_sum_max_min_tmp_size(n: int, type_size: int, is_reuse_source: bool = False) -> Sizes:
    """The scratch of Sum over rows of `n` elements."""
    return exactly(round_up(ceil_div(n * type_size, REPEAT_BYTES) * type_size, BLOCK_BYTES))


@host("GetMeanMaxMinTmpSize")
def get_mean_max_min_tmp_size(
    n: int, src_type_size: int, acc_type_size: int, is_reuse_source: bool = False
) -> Sizes:
    """The scratch of Mean over rows of `n` elements."""
    widens = (src_type_size, acc_type_size) == (HALF_BYTES, FLOAT_BYTES)
    repeats = ceil_div(n * (FLOAT_BYTES if widens else src_type_size), REPEAT_BYTES)
    widened = round_up(n, BLOCK_BYTES // HALF_BYTES) * FLOAT_BYTES if widens else 0
    return exactly(round_up(repeats, BLOCK_BYTES) + widened)


@host("GetMeanTmpBufferFactorSize")
def get_mean_tmp_buffer_factor_size(type_size: int) -> Factors:
    """The greatest scratch of Mean, as a multiple of its source."""
    return Factors(1)


@host("GetReduceXorSumMaxMinTmpSize")
def get_reduce_xor_sum_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool = False
) -> Sizes:
    """The scratch of ReduceXorSum."""
    parts = 2 if is_reuse_source else 3
    return exactly(parts * max(math.prod(src_shape) * type_size, REPEAT_BYTES))


@host("GetCumSumMaxMinTmpSize")
def get_cum_sum_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_last_axis: bool = True, is_reuse_source: bool = False
) -> Sizes:
    """The scratch of CumSum."""
    rows, columns = axes(src_shape, "outter inner")
    if not is_last_axis:
        return exactly(rows * columns * FLOAT_BYTES) if type_size == HALF_BYTES else NO_SCRATCH
    row_bytes = columns * type_size * (3 if type_size == HALF_BYTES else 2)
    return Sizes(round_up(rows, _TRANSPOSED_ROWS) * row_bytes, _TRANSPOSED_ROWS * row_bytes)


@host("GetArangeMaxMinTmpSize", "GetArithProgressionMaxMinTmpSize")
def get_arange_max_min_tmp_size() -> Sizes:
    """Arange needs no scratch."""
    return NO_SCRATCH


if TYPE_CHECKING:  # for the functions that are declared from a table

    def __getattr__(name: str) -> Any: ...
