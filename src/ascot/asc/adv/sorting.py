"""Sorting, and the greatest or least elements of each row. Equal elements keep their order."""

from typing import Any

import numpy as np

from ascot.asc.adv.enums import SortType, TopKAlgo, TopKMode, TopKOrder
from ascot.asc.adv.host import sorting as host
from ascot.asc.adv.parameters import (
    COUNT,
    REUSE,
    SCRATCH,
    Spare,
    Tiling,
    config,
    only_950,
    option,
    tensors,
)
from ascot.asc.adv.records import SortConfig, TopKConfig, TopKInfo
from ascot.asc.adv.tilings import TopkTiling
from ascot.asc.adv.traced import Traced, choose
from ascot.asc.adv.work import Work, routine
from ascot.asc.declare import Choice, Flag, Form, Int, Local, Struct
from ascot.asc.dtypes import int32, uint32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import ALL, FLOATS, by_chip
from ascot.base.arrays import Array
from ascot.base.integers import round_up
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES

_GROUP = 32  # the hardware sorts so many elements at once
_MAX_INNER = 4096


def _order(keys: Traced, descending: bool, nan_first: bool) -> Array:
    values = keys.values
    if values.dtype.kind != "f":
        return np.argsort(~values if descending else values, kind="stable")
    return np.lexsort((-values if descending else values, np.isnan(values) != nan_first))


def _taken(x: Traced, order: Array, keys: Traced) -> Traced:
    """Rearrange `x`. One unknown key leaves the whole of its row's order unknown."""
    taken = x.spread(*keys.values.shape).move(lambda rows: np.take_along_axis(rows, order, 1))
    return Traced(taken.values, taken.unknown | keys.unknown.any(1, keepdims=True))


@routine(
    "TopK",
    Form(
        Local("dst_value"),
        Local("dst_index", int32),
        Local("src"),
        Spare("src_index", "int32_t"),
        Spare("finish", "bool"),
        Int("k", 1),
        Tiling(TopkTiling),
        Struct("info", TopKInfo),
        Flag("is_largest", default=True),
        SCRATCH,
        option("is_init_index"),
        option("has_finish"),
        REUSE,
        Choice("mode", TopKMode, default=TopKMode.TOPK_NORMAL, template=True),
        config(TopKConfig()),
        cpp="dst_value dst_index src src_index finish temp_buffer k tiling info is_largest",
    ),
    dtypes=by_chip(FLOATS, a950=ALL),
    passes=60,
    sizer=host.get_top_k_max_min_tmp_size,
)
def top_k(
    work: Work,
    dst_value: LocalTensor,
    dst_index: LocalTensor,
    src: LocalTensor,
    src_index: LocalTensor,
    finish: LocalTensor,
    k: int,
    info: TopKInfo,
    is_largest: bool,
    temp_buffer: Any,
    is_init_index: bool,
    has_finish: bool,
    is_reuse_source: bool,
    mode: TopKMode,
    config: TopKConfig,
) -> None:
    """The `k` greatest or least elements of each row, in order, and their indices. NaN comes first.

    Each row of a result is padded to whole blocks, except in TOPK_NSMALL. With `has_finish`, a row
    whose `finish` is true gets the index `n` throughout.
    """
    rows, inner, is_small = info.outter, info.inner, mode is TopKMode.TOPK_NSMALL
    by_radix = config.algo == TopKAlgo.RADIX_SELECT
    work.require(
        rows > 0 and k <= info.n <= inner, f"k <= n <= inner must hold, got {k} and {info}"
    )
    work.require(inner % _GROUP == 0, f"inner must be a multiple of {_GROUP}, got {inner}")
    limit = _GROUP if is_small else _MAX_INNER
    work.require(inner <= limit, f"inner is at most {limit} in {mode.name}, got {inner}")
    work.require(not (is_small and has_finish), "TOPK_NSMALL cannot skip finished rows")
    work.require(by_radix or src.dtype.name in FLOATS.split(), f"{src.dtype} needs RADIX_SELECT")
    if config.order != TopKOrder.UNSET:
        is_largest = config.order == TopKOrder.LARGEST
    options = is_reuse_source, is_init_index, mode, is_largest
    if by_radix:
        needs = host.get_top_k_radix_max_min_tmp_size(inner, rows, k, *options, src.dtype, config)
    else:
        needs = host.get_top_k_max_min_tmp_size(inner, rows, *options, src.dtype.size, soc=work.soc)
    work.begin(rows * inner, temp_buffer, needs)
    columns = inner if work.core.architecture is ARCH_310P else info.n  # it sorts the padding too
    keys, index_rows = work.read("src", src, rows, columns, inner), rows if is_small else 1
    indices = Traced.of(np.arange(index_rows * inner).reshape(-1, inner)[:, :columns])
    if is_init_index:
        indices = work.read("src_index", src_index, index_rows, columns, inner)
    order = _order(keys, is_largest, True)[:, :k]
    indices = _taken(indices, order, keys)
    if has_finish:
        indices = choose(work.read("finish", finish, rows, 1), info.n, indices)
    results = ("dst_value", dst_value, _taken(keys, order, keys)), ("dst_index", dst_index, indices)
    for role, tensor, result in results:
        work.write(
            role, tensor, result, k if is_small else round_up(k, BLOCK_BYTES // tensor.dtype.size)
        )


def _sort_form(*operands: Local) -> Form:
    order = " ".join([*(each.name for each in operands), "temp_buffer", "count"])
    return Form(*operands, COUNT, SCRATCH, REUSE, config(SortConfig()), cpp=order)


@routine(
    "Sort",
    _sort_form(*tensors("dst src")),
    _sort_form(Local("dst"), Local("dst_index", uint32), Local("src")),
    _sort_form(Local("dst"), Local("dst_index", "U"), Local("src"), Local("src_index", "U")),
    dtypes=only_950(ALL),
    passes=100,
    sizer=host.get_sort_max_min_tmp_size,
)
def sort(
    work: Work,
    dst: LocalTensor,
    dst_index: LocalTensor | None,
    src: LocalTensor,
    src_index: LocalTensor | None,
    count: int,
    temp_buffer: Any,
    is_reuse_source: bool,
    config: SortConfig,
) -> None:
    """Sort `count` elements, upwards unless the config says otherwise. NaN is the greatest."""
    if config.type == SortType.MERGE_SORT:
        work.require(count % _GROUP == 0, f"MERGE_SORT takes a multiple of {_GROUP}, got {count}")
    used = SortConfig(config.type, config.is_descend, bool(src_index), bool(dst_index))
    index_dtype = dst_index.dtype if dst_index else uint32
    needs = host.get_sort_max_min_tmp_size((count,), src.dtype, index_dtype, is_reuse_source, used)
    work.begin(count, temp_buffer, needs)
    keys = work.read("src", src, 1, count)
    indices = work.read("src_index", src_index, 1, count) if src_index else Traced.of(range(count))
    order = _order(keys, config.is_descend, config.is_descend)
    work.write("dst", dst, _taken(keys, order, keys))
    if dst_index:
        work.write("dst_index", dst_index, _taken(indices, order, keys))
    for tensor in (src, src_index):
        if tensor and is_reuse_source:
            work.spoil(tensor, count)
