"""Scratch sizes and tilings of the softmax calls. They work on as many whole rows as fit."""

from typing import TypeVar

from ascot.asc.adv.host.declaration import (
    FLOAT_BYTES,
    HALF_BYTES,
    SOC,
    Dims,
    Sizes,
    as_rows,
    host,
    is_950,
)
from ascot.asc.adv.tilings import LibraryTiling, LogSoftmaxTiling, SoftmaxTiling
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

T = TypeVar("T", bound=LibraryTiling)

# Sizes inside this module are in float32 elements.
_BLOCK, _REPEAT = BLOCK_BYTES // FLOAT_BYTES, REPEAT_BYTES // FLOAT_BYTES
_BASIC_BLOCK_LIMIT = 16384  # a basic block has fewer elements than this
_BASIC_ROW_LIMIT = 2048


def _in_bytes(greatest: int, least: int) -> Sizes:
    return Sizes(greatest * FLOAT_BYTES, least * FLOAT_BYTES)


def _row(columns: int, type_size: int) -> int:
    return BLOCK_BYTES // type_size + columns + _REPEAT


def _update_row(columns: int, type_size: int) -> int:
    return 4 * BLOCK_BYTES // type_size + 2 * columns


def _gradient_row(columns: int, type_size: int, is_front: bool) -> int:
    if type_size == HALF_BYTES:
        return _row(3 * columns, type_size) + BLOCK_BYTES // type_size
    return _row(columns, type_size) + (0 if is_front else BLOCK_BYTES // type_size)


def _flash_row(columns: int, src_size: int, max_size: int, is_basic: bool) -> int:
    block, widened = BLOCK_BYTES // max_size, columns if src_size == HALF_BYTES else 0
    if is_basic:
        return block + widened + _REPEAT * (2 if columns == 1024 else 1)
    return block * (2 if widened else 1) + widened + _REPEAT


def _shifted_row(columns: int, max_size: int) -> int:
    return 5 * BLOCK_BYTES // max_size + 2 * columns + _REPEAT


def _on_950(rows: int, columns: int, type_size: int, extra: int = _BLOCK) -> tuple[int, int]:
    """A 950 holds all rows at once."""
    base = rows * columns + 4 * _REPEAT + round_up(rows, _BLOCK)
    whole = rows * _row(columns, type_size)
    return max(base + rows * _BLOCK, whole), max(base + rows * extra, whole - rows * _REPEAT)


def _is_basic(rows: int, columns: int) -> bool:
    return rows % _BLOCK == 0 and columns % _REPEAT == 0


def _rows_at_once(space: int, row: int, rows: int, unit: int = _BLOCK) -> int:
    fit = min(space // FLOAT_BYTES // row, rows)
    return fit - fit % unit if unit < fit < rows else fit


def _basic_rows(fit: int, rows: int, columns: int) -> int:
    """Lower the rows of one step until they make a basic block, where the shape has such blocks."""
    if fit > _BLOCK and _is_basic(rows, columns):
        fit = next(each for each in range(fit - fit % _BLOCK, 0, -_BLOCK) if rows % each == 0)
        while fit * columns >= _BASIC_BLOCK_LIMIT:
            fit //= 2
    return fit


def _tiling(cls: type[T], rows: int, columns: int, type_size: int, step: int) -> T:
    block = BLOCK_BYTES // type_size
    steps, tail = divmod(rows, step) if step else (0, 0)
    shapes = ((rows, columns), (rows, block), (step, columns), (step, block))
    values = [each for m, k in shapes for each in (m, k, m * k)]
    values += steps, tail, tail * columns, tail * block
    return cls(**dict(zip(cls.struct_fields, values, strict=True)))


def _split(cls: type[T], shape: Dims, type_size: int, space: int, row: int) -> T:
    rows, columns = as_rows(shape)
    step = _basic_rows(_rows_at_once(space, row, rows), rows, columns)
    return _tiling(cls, rows, columns, type_size, step)


@host("GetSoftMax{}TmpSize", "GetLogSoftMax{}TmpSize")
def get_softmax_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool = False, *, soc: str = SOC
) -> Sizes:
    """The scratch of SoftMax, SimpleSoftMax and LogSoftMax."""
    rows, columns = as_rows(src_shape)
    if is_950(soc):
        return _in_bytes(*_on_950(rows, columns, type_size))
    return _in_bytes(rows * _row(columns, type_size), _row(columns, type_size))


@host("SoftMaxTilingFunc")
def softmax_tiling_func(src_shape: Dims, type_size: int, tmp_size: int) -> SoftmaxTiling:
    """The tiling of SoftMax and SimpleSoftMax, for `tmp_size` bytes of scratch."""
    row = _row(as_rows(src_shape)[1], type_size)
    return _split(SoftmaxTiling, src_shape, type_size, tmp_size, row)


@host("LogSoftMaxTilingFunc")
def log_softmax_tiling_func(src_shape: Dims, type_size: int, tmp_size: int) -> LogSoftmaxTiling:
    """The tiling of LogSoftMax, for `tmp_size` bytes of scratch."""
    row = _row(as_rows(src_shape)[1], type_size)
    return _split(LogSoftmaxTiling, src_shape, type_size, tmp_size, row)


@host("IsBasicBlockInSoftMax")
def is_basic_block_in_softmax(tiling: SoftmaxTiling, type_size: int = HALF_BYTES) -> bool:
    """Whether a call with this tiling may set `basic_block`."""
    columns: int = tiling.src_k
    fits = REPEAT_BYTES // type_size <= columns < _BASIC_ROW_LIMIT
    return not tiling.tail_m and fits and columns % _REPEAT == 0


@host("GetSoftMaxFlash{}TmpSize")
def get_softmax_flash_max_min_tmp_size(
    src_shape: Dims,
    type_size: int,
    is_update: bool,
    is_reuse_source: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of SoftmaxFlash."""
    rows, columns = as_rows(src_shape)
    if not is_update:
        return get_softmax_max_min_tmp_size(src_shape, type_size, soc=soc)
    if is_950(soc):
        row = _row(columns, type_size)
        return _in_bytes(rows * row, rows * (row - _REPEAT))
    return _in_bytes(rows * _update_row(columns, type_size), _update_row(columns, type_size))


@host("SoftMaxFlashTilingFunc", results_before="is_update")
def softmax_flash_tiling_func(
    src_shape: Dims, type_size: int, tmp_size: int, is_update: bool = False
) -> SoftmaxTiling:
    """The tiling of SoftmaxFlash, for `tmp_size` bytes of scratch."""
    row = (_update_row if is_update else _row)(as_rows(src_shape)[1], type_size)
    return _split(SoftmaxTiling, src_shape, type_size, tmp_size, row)


@host("GetSoftMaxGrad{}TmpSize")
def get_softmax_grad_max_min_tmp_size(
    src_shape: Dims,
    type_size: int,
    is_front: bool = False,
    is_reuse_source: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of SoftmaxGrad and SoftmaxGradFront."""
    rows, columns = as_rows(src_shape)
    least = row = _gradient_row(columns, type_size, is_front)
    if is_950(soc):
        least = round_up(rows, _REPEAT) * (1 if is_front else 2)
    return _in_bytes(rows * row, least)


@host("SoftMaxGradTilingFunc", results_before="is_front")
def softmax_grad_tiling_func(
    src_shape: Dims, type_size: int, tmp_size: int, is_front: bool = False
) -> SoftmaxTiling:
    """The tiling of SoftmaxGrad and SoftmaxGradFront, for `tmp_size` bytes of scratch."""
    row = _gradient_row(as_rows(src_shape)[1], type_size, is_front)
    return _split(SoftmaxTiling, src_shape, type_size, tmp_size, row)


@host("GetSoftMaxFlashV2{}TmpSize")
def get_softmax_flash_v2_max_min_tmp_size(
    src_shape: Dims,
    src_type_size: int,
    max_type_size: int,
    is_update: bool,
    is_basic_block: bool = False,
    is_flash_output_brc: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of SoftmaxFlashV2. `max_type_size` is the element size of the row statistics."""
    rows, columns = as_rows(src_shape)
    is_basic = is_basic_block and _is_basic(rows, columns)
    row = _flash_row(columns, src_type_size, max_type_size, is_basic)
    if is_950(soc):
        if not is_update:
            extra = _BLOCK // 2 if is_basic_block else _BLOCK
            return _in_bytes(*_on_950(rows, columns, max_type_size, extra))
        block = BLOCK_BYTES // max_type_size
        least = round_up(rows, _REPEAT) + 2 * rows * block
        if src_type_size == HALF_BYTES:
            least += round_up(rows, _REPEAT) + rows * columns
            least += 0 if max_type_size == HALF_BYTES else rows * block
        row -= _REPEAT if is_basic and columns == 1024 else 0
        return _in_bytes(least if rows <= 2 else rows * row, least)
    step = rows
    while is_basic and step * columns >= _BASIC_BLOCK_LIMIT:
        step //= 2
    has_basic_rows = is_basic_block and columns % _REPEAT == 0
    least_rows = _BLOCK if has_basic_rows else 1
    if is_flash_output_brc:
        least_rows = min(BLOCK_BYTES // src_type_size, rows)
    least = least_rows * _flash_row(columns, src_type_size, max_type_size, has_basic_rows)
    return _in_bytes(step * row, least)


@host("SoftMaxFlashV2TilingFunc", results_before="is_update")
def softmax_flash_v2_tiling_func(
    src_shape: Dims,
    src_type_size: int,
    max_type_size: int,
    tmp_size: int,
    is_update: bool,
    is_basic_block: bool = False,
    is_flash_output_brc: bool = False,
) -> SoftmaxTiling:
    """The tiling of SoftmaxFlashV2, for `tmp_size` bytes of scratch."""
    rows, columns = as_rows(src_shape)
    is_basic = is_basic_block and _is_basic(rows, columns)
    row = _flash_row(columns, src_type_size, max_type_size, is_basic)
    step = _rows_at_once(tmp_size, row, rows, 1)
    step = _basic_rows(step, rows, columns) if is_basic else step
    unit = BLOCK_BYTES // src_type_size if is_flash_output_brc else _BLOCK
    step -= step % unit if unit < step < rows else 0
    return _tiling(SoftmaxTiling, rows, columns, max_type_size, step)


@host("GetSoftMaxFlashV3MaxMinTmpSize", results_before="is_update")
def get_softmax_flash_v3_max_min_tmp_size(
    src_shape: Dims,
    src_type_size: int,
    max_type_size: int,
    is_update: bool,
    is_basic_block: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of SoftmaxFlashV3."""
    rows, columns = as_rows(src_shape)
    if is_950(soc):
        size = rows * (_row(columns, max_type_size) if is_update else columns + _REPEAT)
        return _in_bytes(size, size)
    row = _shifted_row(columns, max_type_size)
    return _in_bytes(rows * row, row)


@host("SoftMaxFlashV3TilingFunc", results_before="is_update")
def softmax_flash_v3_tiling_func(
    src_shape: Dims,
    src_type_size: int,
    max_type_size: int,
    tmp_size: int,
    is_update: bool,
    is_basic_block: bool = False,
) -> SoftmaxTiling:
    """The tiling of SoftmaxFlashV3, for `tmp_size` bytes of scratch."""
    rows, columns = as_rows(src_shape)
    step = _rows_at_once(tmp_size, _shifted_row(columns, max_type_size), rows)
    return _tiling(SoftmaxTiling, rows, columns, max_type_size, step)
