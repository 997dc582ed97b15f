"""Reductions of a matrix along one axis, and running sums. Each row is padded to whole blocks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.adv.enums import ReducePattern
from ascot.asc.adv.host import reductions as host
from ascot.asc.adv.host.declaration import exactly
from ascot.asc.adv.parameters import (
    BASIC_BLOCK,
    COUNT,
    REUSE,
    SCRATCH,
    Spare,
    config,
    tensors,
)
from ascot.asc.adv.records import CumSumConfig, CumSumInfo, MeanParams, SumParams
from ascot.asc.adv.traced import Traced, lanewise
from ascot.asc.adv.work import InPlace, Work, routine
from ascot.asc.context import member
from ascot.asc.declare import Dtype, Flag, Form, Int, Local, Raw, Struct, Words
from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import ALL, FLOATS, INT32, by_chip
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES

_PATTERN = Raw(
    "pattern",
    "class",
    sent="pattern::kValue",
    hint="int",
    export=lambda pattern: f"AscendC::Pattern::Reduce::{ReducePattern(pattern).name}",
    template=True,
)
_BY_PATTERN = Form(
    *tensors("dst src"),
    Words("src_shape", "uint32_t", 2),
    _PATTERN,
    Flag("src_inner_pad", default=True),
    SCRATCH,
    REUSE,
    cpp="dst src temp_buffer src_shape src_inner_pad",
)


def _declare(kind: str, reduce: Callable[[Traced, int], Traced], what: str, dtypes: Any) -> None:
    @routine(
        f"Reduce{kind}",
        _BY_PATTERN,
        dtypes=dtypes,
        passes=3,
        sizer=f"get_reduce_{kind.lower()}_max_min_tmp_size",
        name=f"reduce_{kind.lower()}",
        doc=f"""{what} of each row (ReducePattern.AR) or of each column (RA).

        On a 950, rows have no padding if `src_inner_pad` is false. `is_reuse_source` lets the call
        work in its source, which is then undefined.
        """,
    )
    def reduce_by_pattern(
        work: Work,
        dst: LocalTensor,
        src: LocalTensor,
        src_shape: list[int],
        pattern: Any,
        src_inner_pad: bool,
        temp_buffer: Any,
        is_reuse_source: bool,
    ) -> None:
        pattern, (rows, columns) = member(work.core, "pattern", pattern, ReducePattern), src_shape
        work.require(pattern != ReducePattern.R, "the pattern must be AR or RA")
        work.require(rows and columns, f"the shape must have no 0, got {src_shape}")
        pitch = round_up(columns, BLOCK_BYTES // src.dtype.size)
        if not src_inner_pad and work.on_950:
            pitch = columns
        elif not src_inner_pad:
            work.advise(pitch == columns, "this chip takes each row to be padded to 32 bytes")
        needs = host.pattern_scratch(kind, rows, columns, src.dtype, pattern, is_reuse_source)
        work.begin(rows * pitch, temp_buffer, exactly(needs), src.dtype.size)
        x = work.read("src", src, rows, columns, pitch)
        work.write("dst", dst, reduce(x, int(pattern == ReducePattern.AR)))
        if is_reuse_source:
            work.spoil(src, (rows - 1) * pitch + columns)


def _by(ufunc: np.ufunc) -> Callable[[Traced, int], Traced]:
    return lambda x, axis: x.reduce(ufunc, axis)


_SINGLE, _ORDERED = by_chip("float32", a310p=""), by_chip(FLOATS, "", ALL)
_TRUTH = by_chip("uint8 float32", a310p="")
_declare("Sum", Traced.sum, "The sum", by_chip("float32", "", f"float32 {INT32} int64 uint64"))
_declare("Mean", Traced.mean, "The mean", _SINGLE)
_declare("Prod", _by(np.multiply), "The product", _SINGLE)
_declare("Max", _by(np.maximum), "The greatest element", _ORDERED)
_declare("Min", _by(np.minimum), "The least element", _ORDERED)
_declare("Any", _by(np.maximum), "For a source of zeros and ones, the `or`", _TRUTH)
_declare("All", _by(np.minimum), "For a source of zeros and ones, the `and`", _TRUTH)

_REDUCE_DIM = Int("reduce_dim", -1, -1, default=-1, template=True)


def _padded_rows(
    work: Work, src: LocalTensor, params: SumParams | MeanParams, scratch: Any, needs: Any
) -> Traced:
    work.require(1 <= params.n <= params.inner, f"n must be 1 to inner, got {params}")
    work.require_blocks("inner", params.inner, src.dtype)
    work.begin(params.outter * params.inner, scratch, needs, src.dtype.size)
    return work.read("src", src, params.outter, params.n, params.inner)


@routine(
    "Sum",
    Form(
        *tensors("dst src"),
        Struct("params", SumParams),
        SCRATCH,
        _REDUCE_DIM,
        REUSE,
        BASIC_BLOCK,
        cpp="dst src temp_buffer params",
    ),
    dtypes=by_chip(FLOATS),
    passes=7,
    sizer=host.get_sum_max_min_tmp_size,
    name="sum",
)
def row_sums(
    work: Work, dst: LocalTensor, src: LocalTensor, params: SumParams, temp_buffer: Any
) -> None:
    """The sum of each row."""
    needs = host.get_sum_max_min_tmp_size(params.n, src.dtype.size)
    work.write("dst", dst, _padded_rows(work, src, params, temp_buffer, needs).sum())


_MEAN = *tensors("dst src"), Struct("params", MeanParams), SCRATCH
_MEAN_OPTIONS = REUSE, BASIC_BLOCK, _REDUCE_DIM


@routine(
    "Mean",
    Form(*_MEAN, cpp="dst src temp_buffer params"),
    Form(*_MEAN, Dtype("acc_dtype", "U"), *_MEAN_OPTIONS, cpp="dst src temp_buffer params"),
    dtypes=by_chip("float16/float16 float16/float32 float32/float32"),
    passes=8,
    sizer=host.get_mean_max_min_tmp_size,
)
def mean(
    work: Work,
    dst: LocalTensor,
    src: LocalTensor,
    params: MeanParams,
    temp_buffer: Any,
    acc_dtype: DataType | None,
) -> None:
    """The mean of each row. The sum is held in `acc_dtype`, or else in the source's dtype."""
    wide = acc_dtype or src.dtype
    needs = host.get_mean_max_min_tmp_size(params.n, src.dtype.size, wide.size)
    total = _padded_rows(work, src, params, temp_buffer, needs).sum()
    work.write("dst", dst, total.astype(wide.numpy).astype(np.float64) / params.n)


@routine(
    "ReduceXorSum",
    Form(*tensors("dst src0 src1"), COUNT, SCRATCH, REUSE, cpp="dst src0 src1 temp_buffer count"),
    dtypes=by_chip("int16"),
    passes=12,
    sizer=host.get_reduce_xor_sum_max_min_tmp_size,
)
def reduce_xor_sum(
    work: Work,
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: int,
    temp_buffer: Any,
    is_reuse_source: bool,
) -> None:
    """The sum of src0 ^ src1, which saturates."""
    needs = host.get_reduce_xor_sum_max_min_tmp_size((count,), dst.dtype.size, is_reuse_source)
    work.begin(count, temp_buffer, needs)
    bits = work.read("src0", src0, 1, count) ^ work.read("src1", src1, 1, count)
    work.write("dst", dst, lanewise(np.clip, bits.astype(np.int64).sum(), -(2**15), 2**15 - 1))
    if is_reuse_source and not work.on_950:
        work.spoil(src0, count)
        work.spoil(src1, count)


@routine(
    "CumSum",
    Form(
        Local("dst"),
        Spare("last_row"),
        Local("src"),
        Struct("info", CumSumInfo),
        SCRATCH,
        config(CumSumConfig(output_last_row=True)),
        cpp="dst last_row src temp_buffer info",
    ),
    dtypes=by_chip(FLOATS),
    passes=6,
    in_place=InPlace.ALLOWED,
    sizer=host.get_cum_sum_max_min_tmp_size,
)
def cum_sum(
    work: Work,
    dst: LocalTensor,
    last_row: LocalTensor,
    src: LocalTensor,
    info: CumSumInfo,
    temp_buffer: Any,
    config: CumSumConfig,
) -> None:
    """Running sums along each row or each column, added in order in float32.

    With no `config`, it sums along rows and also writes the last row of the result to `last_row`.
    """
    shape = info.outter, info.inner
    work.require(min(shape) > 0, f"outter and inner must be positive, got {info}")
    work.require_blocks("inner", info.inner, src.dtype)
    needs = host.get_cum_sum_max_min_tmp_size(shape, src.dtype.size, config.is_last_axis)
    work.begin(info.outter * info.inner, temp_buffer, needs)
    x = work.copy_of("src", src, *shape).astype(np.float32)
    sums: Any = np.add.accumulate(x, axis=int(config.is_last_axis))  # type: ignore[arg-type]
    work.write("dst", dst, sums)
    if config.output_last_row:
        work.write("last_row", last_row, sums[-1])
