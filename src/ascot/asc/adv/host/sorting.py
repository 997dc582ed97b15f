"""Scratch sizes of the sorting calls, and the tiling of TopK."""

import math

from ascot.asc.adv.enums import SortType, TopKMode
from ascot.asc.adv.host.declaration import (
    SOC,
    Dims,
    Sizes,
    exactly,
    host,
    is_310p,
    is_950,
)
from ascot.asc.adv.records import SortConfig, TopKConfig
from ascot.asc.adv.tilings import TopkTiling
from ascot.asc.dtypes import DataType, int32
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES

_INDEX_BYTES = 4
_PAIR_BYTES = 8  # a value with its index, as the sorting instructions keep it
_PROPOSAL_FIELDS = 8  # a 310P keeps each value in a record of so many elements
_BUCKET_BYTES = 512
_SMALL_MASK_BYTES = 64


@host("GetConcatTmpSize", takes_platform=True)
def get_concat_tmp_size(count: int, type_size: int, *, soc: str = SOC) -> int:
    """The scratch of Concat, in bytes."""
    return count * _PROPOSAL_FIELDS * type_size if is_310p(soc) else 0


@host("GetSortTmpSize", takes_platform=True)
def get_sort_tmp_size(count: int, type_size: int, *, soc: str = SOC) -> int:
    """The scratch of the Sort that takes Concat's result, in bytes."""
    return count * (_PROPOSAL_FIELDS * type_size if is_310p(soc) else _PAIR_BYTES)


@host("GetSortMaxMinTmpSize")
def get_sort_max_min_tmp_size(
    src_shape: Dims,
    value_dtype: DataType,
    index_dtype: DataType,
    is_reuse_source: bool,
    config: SortConfig,
) -> Sizes:
    """The scratch of a 950's Sort that takes a SortConfig."""
    if config.type == SortType.MERGE_SORT:
        return exactly(math.prod(src_shape) * _PAIR_BYTES)
    makes_indices = config.has_dst_index and not config.has_src_index
    if value_dtype.size == 1:
        each = 5 if makes_indices else 7
    else:
        copied = value_dtype.size + config.has_src_index * index_dtype.size
        each = 7 + makes_indices * _INDEX_BYTES + (0 if is_reuse_source else copied)
    return exactly(round_up(math.prod(src_shape), BLOCK_BYTES) * each + _BUCKET_BYTES)


@host("GetTopKMaxMinTmpSize", takes_platform=True, returns_success=True)
def get_top_k_max_min_tmp_size(
    inner: int,
    outter: int,
    is_reuse_source: bool,
    is_init_index: bool,
    mode: TopKMode,
    is_largest: bool,
    type_size: int,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of TopK by merge sort."""
    indices = 0 if is_init_index else _INDEX_BYTES
    proposals = 2 * _PROPOSAL_FIELDS * type_size
    if mode == TopKMode.TOPK_NORMAL:
        each = proposals + _INDEX_BYTES if is_310p(soc) else 2 * _PAIR_BYTES + indices
        return exactly(inner * each)
    if is_310p(soc) or is_950(soc):
        return exactly(inner * outter * (proposals if is_310p(soc) else _PAIR_BYTES + indices))
    negated = 0 if is_largest else 4
    return exactly(inner * outter * (_PAIR_BYTES + indices + negated) + _SMALL_MASK_BYTES)


@host("GetTopKMaxMinTmpSize", returns_success=True)
def get_top_k_radix_max_min_tmp_size(
    inner: int,
    outter: int,
    k: int,
    is_reuse_source: bool,
    is_init_index: bool,
    mode: TopKMode,
    is_largest: bool,
    dtype: DataType,
    config: TopKConfig,
) -> Sizes:
    """The scratch of a 950's TopK by radix selection."""
    size = dtype.size * max(inner, 256 if dtype.size == 8 else 0)
    size += max(_INDEX_BYTES * inner, _BUCKET_BYTES)
    if not is_reuse_source and not (dtype.name.startswith("uint") and is_largest):
        size += dtype.size * inner
    if not is_init_index:
        size += _INDEX_BYTES * inner * (outter if mode == TopKMode.TOPK_NSMALL else 1)
    if config.sorted:
        with_indices = SortConfig(has_src_index=True, has_dst_index=True)
        size += get_sort_max_min_tmp_size((k,), dtype, int32, False, with_indices).least
    return exactly(size)


@host("TopKTilingFunc", takes_platform=True, returns_success=True)
def top_k_tiling_func(
    inner: int,
    outter: int,
    k: int,
    type_size: int,
    is_init_index: bool,
    mode: TopKMode,
    is_largest: bool,
    *,
    soc: str = SOC,
) -> TopkTiling:
    """The tiling of TopK. The offsets and masks that only the chip's merge steps use stay 0."""
    is_small = mode == TopKMode.TOPK_NSMALL
    size = get_top_k_max_min_tmp_size(
        inner, outter, False, is_init_index, mode, is_largest, type_size, soc=soc
    ).least
    if is_small and not is_largest and not (is_310p(soc) or is_950(soc)):
        size -= inner * outter * (4 - type_size)  # the size allows for float32 in any case
    pair = _PROPOSAL_FIELDS if is_310p(soc) else _PAIR_BYTES // type_size
    return TopkTiling(
        tmp_local_size=size // type_size,
        all_data_size=inner * outter,
        inner_data_size=inner * pair * (outter if is_small else 1),
        k_align_four_bytes=round_up(k, BLOCK_BYTES // 4),
        k_align_two_bytes=round_up(k, BLOCK_BYTES // 2),
        mask_offset=outter * (k if is_small else round_up(k, BLOCK_BYTES // type_size)),
    )
