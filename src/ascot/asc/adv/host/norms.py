"""Scratch sizes and tilings of the normalisations. They compute in float32, a few rows a step."""

from typing import Any, TypeVar

from ascot.asc.adv.host.declaration import (
    FLOAT_BYTES,
    HALF_BYTES,
    NO_SCRATCH,
    SOC,
    Dims,
    Sizes,
    axes,
    exactly,
    host,
    is_950,
    require,
)
from ascot.asc.adv.tilings import (
    BatchNormTiling,
    DeepNormTiling,
    GroupNormTiling,
    LayerNormSeparateTiling,
    LayerNormTiling,
    LibraryTiling,
    RmsNormTiling,
)
from ascot.base.integers import ceil_div, round_up
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

T = TypeVar("T", bound=LibraryTiling)

_BLOCK, _REPEAT = BLOCK_BYTES // FLOAT_BYTES, REPEAT_BYTES // FLOAT_BYTES
_MAX_REPEATS = 255
MAX_DEEP_NORM_ROW = _MAX_REPEATS * _BLOCK
_BASIC_RULE = "a basic block has a multiple of 8 rows, each of a multiple of 64 elements"


def _floats(count: int) -> int:
    """Return the bytes of so many float32 elements, in whole blocks."""
    return round_up(count, _BLOCK) * FLOAT_BYTES


def _parts(type_size: int, is_reuse_source: bool) -> int:
    return 2 if is_reuse_source and type_size == FLOAT_BYTES else 3


def _row_sizes(rows: int, columns: int, parts: int) -> Sizes:
    statistics = 2 * _floats(rows)
    return Sizes(
        parts * _floats(rows * columns) + statistics, parts * _floats(columns) + statistics
    )


def _statistics(rows: int, type_size: int) -> int:
    """Return the elements of scratch that hold means and variances before they are narrowed."""
    return 0 if type_size == FLOAT_BYTES else 2 * round_up(rows, _BLOCK)


def _rows_that_fit(rows: int, columns: int, parts: int, kept: int, tmp_size: int) -> int:
    fit = (tmp_size // FLOAT_BYTES - kept) // parts // columns
    require(fit > 0, f"{tmp_size} bytes of scratch do not hold one row")
    return min(fit, rows)


def _steps(
    cls: type[T], rows: int, columns: int, step: int, kept: int, tmp_size: int, **known: Any
) -> T:
    """Fill in the fields that say how `rows` are taken `step` at a time, where `cls` has them."""
    part, tail, padded = step * columns, rows % step, round_up(rows, _BLOCK)
    values = dict.fromkeys(("one_tmp_size", "input_round_size", "bsh_cur_length"), part)
    values |= dict.fromkeys(("mean_var_round_size", "bs_cur_length", "a_cur_length"), step)
    values |= dict.fromkeys(("mean_tmp_tensor_size", "variance_tmp_tensor_size"), padded)
    values |= {
        "input_x_size": rows * columns,
        "mean_var_size": rows,
        "variance_tmp_tensor_pos": padded,
        "tmp_buf_size": tmp_size // FLOAT_BYTES,
        "first_tmp_start_pos": kept,
        "second_tmp_start_pos": kept + part,
        "third_tmp_start_pos": kept + 2 * part,
        "loop_round": rows // step,
        "input_tail_size": tail * columns,
        "input_tail_pos": (rows - tail) * columns,
        "mean_var_tail_size": tail,
        "mean_var_tail_pos": rows - tail,
        "ar_cur_length": part,
    }
    return cls(**{key: value for key, value in values.items() if key in cls.struct_fields} | known)


def _bsh_tiling(
    cls: type[T], shape: Dims, tmp_size: int, type_size: int, reuse: bool, unit: int = 1
) -> T:
    b, s, h, original = shape
    parts, kept = _parts(type_size, reuse), _statistics(b * s, type_size)
    step = _rows_that_fit(b * s, h, parts, kept, tmp_size)
    step -= step % unit if step >= unit else 0
    lengths = dict(zip(cls.struct_fields, shape, strict=False))
    known = lengths | {"number_of_tmp_buf": parts, "last_dim_value_back": 1 / original}
    return _steps(cls, b * s, h, step, kept, tmp_size, **known)


def _require_padding(shape: Dims, original: Dims, type_size: int) -> None:
    (b, s, h), unpadded = axes(shape, "B S H"), axes(original, "B S H")
    rule = f"the shape {shape} must be the original one, {original}, with its rows padded"
    require((b, s) == unpadded[:2] and 0 < unpadded[2] <= h, rule)
    require(h * type_size % BLOCK_BYTES == 0, f"a row must be a multiple of {BLOCK_BYTES} bytes")


@host("GetLayerNormMaxMinTmpSize")
def get_layer_norm_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool = False
) -> Sizes:
    """The scratch of the LayerNorm that gives the variance. The shape starts with (B, S, H)."""
    b, s, h = axes(src_shape, "B S H")
    return _row_sizes(b * s, h, _parts(type_size, is_reuse_source))


@host("GetLayerNormNDTilingInfo", "GetLayerNormNDTillingInfo")
def get_layer_norm_nd_tiling_info(
    src_shape: Dims, tmp_size: int, type_size: int, is_reuse_source: bool = False
) -> LayerNormTiling:
    """The tiling of the LayerNorm that gives the variance. The shape is (B, S, H, unpadded H)."""
    shape = axes(src_shape, "B S H original_H")
    return _bsh_tiling(LayerNormTiling, shape, tmp_size, type_size, is_reuse_source)


@host("GetNormalizeMaxMinTmpSize")
def get_normalize_max_min_tmp_size(
    src_shape: Dims,
    gamma_type_size: int,
    src_type_size: int,
    is_reuse_source: bool = False,
    is_compute_rstd: bool = True,
    is_only_output: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of Normalize. The shape is (A, R)."""
    rows, columns = axes(src_shape, "A R")
    if is_950(soc):
        return NO_SCRATCH
    row = _floats(round_up(columns, BLOCK_BYTES // src_type_size))
    least = row * (2 if gamma_type_size == FLOAT_BYTES else 4)
    return Sizes(2 * row * (1 + round_up(rows, _BLOCK)), max(least, _floats(rows)))


@host("GetLayerNormMaxMinTmpSize")
def get_layer_norm_separate_max_min_tmp_size(
    src_shape: Dims,
    type_size: int,
    is_reuse_source: bool = False,
    is_compute_rstd: bool = True,
    is_only_output: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of the LayerNorm that takes a LayerNormPara. The shape is (A, R)."""
    rows, columns = axes(src_shape, "A R")
    if is_950(soc):
        sums = round_up(ceil_div(src_shape[-1], _REPEAT), 2 * _REPEAT)
        return exactly((sums + rows * (1 if is_compute_rstd else 2)) * FLOAT_BYTES)
    greatest, least = get_normalize_max_min_tmp_size((rows, columns), type_size, type_size, soc=soc)
    return Sizes(greatest + _floats(rows), least + _floats(rows))


@host("GetLayerNormNDTilingInfo")
def get_layer_norm_separate_nd_tiling_info(
    src_shape: Dims,
    tmp_size: int,
    type_size: int,
    is_reuse_source: bool = False,
    is_compute_rstd: bool = True,
    *,
    soc: str = SOC,
) -> LayerNormSeparateTiling:
    """The tiling of the LayerNorm that takes a LayerNormPara. The shape is (A, R)."""
    rows, columns = axes(src_shape, "A R")
    if is_950(soc):
        columns = src_shape[-1]
        head = max(1 << columns.bit_length() >> 1, _REPEAT)
        whole = head * (2 if head < columns else 1)
        return LayerNormSeparateTiling(
            r_length=columns,
            one_tmp_size=head.bit_length() - 1,
            r_head_length=head,
            k2_rec=1 / whole,
            k2_r_rec=whole / columns,
        )
    pitch, kept = round_up(columns, BLOCK_BYTES // type_size), round_up(rows, _BLOCK)
    step = _rows_that_fit(rows, pitch, 2, kept, tmp_size)
    known: dict[str, float] = {"a_length": rows, "r_length": columns, "r_value_back": 1 / columns}
    known |= {"number_of_tmp_buf": 2, "variance_tmp_tensor_pos": 0, "third_tmp_start_pos": 0}
    return _steps(LayerNormSeparateTiling, rows, pitch, step, kept, tmp_size, **known)


@host("GetDeepNormMaxMinTmpSize", returns_success=True)
def get_deep_norm_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool = False, is_basic_block: bool = False
) -> Sizes:
    """The scratch of DeepNorm. The shape is (B, S, H)."""
    b, s, h = axes(src_shape, "B S H")
    require(not is_basic_block or h % _REPEAT == b * s % _BLOCK == 0, _BASIC_RULE)
    return _row_sizes(b * s, h, _parts(type_size, is_reuse_source))


def _require_scratch(tmp_size: int, sizes: Sizes) -> None:
    require(tmp_size >= sizes.least, f"it needs {sizes.least} bytes of scratch, got {tmp_size}")


@host("GetDeepNormTilingInfo", returns_success=True)
def get_deep_norm_tiling_info(
    src_shape: Dims,
    origin_src_shape: Dims,
    tmp_size: int,
    type_size: int,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
) -> DeepNormTiling:
    """The tiling of DeepNorm. The shapes are (B, S, H), with and without padding."""
    sizes = get_deep_norm_max_min_tmp_size(src_shape, type_size, is_reuse_source, is_basic_block)
    _require_scratch(tmp_size, sizes)
    _require_padding(src_shape, origin_src_shape, type_size)
    shape, unit = (*src_shape[:3], origin_src_shape[2]), _BLOCK if is_basic_block else 1
    require(shape[2] <= MAX_DEEP_NORM_ROW, f"H is at most {MAX_DEEP_NORM_ROW}")
    require(not is_basic_block or shape[2] == shape[3], "a basic block has no padding")
    return _bsh_tiling(DeepNormTiling, shape, tmp_size, type_size, is_reuse_source, unit)


@host("GetGroupNormMaxMinTmpSize")
def get_group_norm_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_reuse_source: bool, group_num: int
) -> Sizes:
    """The scratch of GroupNorm. The shape is (N, C, H, W)."""
    n, c, h, w = axes(src_shape, "N C H W")
    channel = _parts(type_size, is_reuse_source) * _floats(_pitch(h * w, type_size))
    statistics = 2 * _floats(n * group_num)
    return Sizes(n * c * channel + statistics, c // group_num * channel + statistics)


def _pitch(columns: int, type_size: int) -> int:
    return round_up(columns, BLOCK_BYTES // type_size)


@host("GetGroupNormNDTilingInfo")
def get_group_norm_nd_tiling_info(
    src_shape: Dims, tmp_size: int, type_size: int, is_reuse_source: bool, group_num: int
) -> GroupNormTiling:
    """The tiling of GroupNorm. The shape is (N, C, H, W)."""
    n, c, h, w = axes(src_shape, "N C H W")
    require(c % group_num == 0, f"{group_num} groups do not divide {c} channels")
    rows, depth, pitch = n * group_num, c // group_num, _pitch(h * w, type_size)
    columns, tmp_size = depth * pitch, tmp_size - tmp_size % BLOCK_BYTES
    parts, kept = _parts(type_size, is_reuse_source), _statistics(rows, type_size)
    step = _rows_that_fit(rows, columns, parts, kept, tmp_size)
    blocks = next(k for k in range(_BLOCK, 0, -1) if columns // _BLOCK % k == 0)
    is_small = pitch <= _REPEAT and columns <= _REPEAT * blocks
    if is_small:  # then one instruction sums all the groups of a step
        step = min(step, _MAX_REPEATS // (columns // (blocks * _BLOCK)) // _BLOCK * _BLOCK)
    shape = (n, c, h * w, group_num, depth, pitch, columns)
    known: dict[str, float] = dict(zip(GroupNormTiling.struct_fields, shape, strict=False))
    known |= {"number_of_tmp_buf": parts, "factor": 1 / (depth * h * w), "small_shape": is_small}
    return _steps(GroupNormTiling, rows, columns, step, kept, tmp_size, **known)


@host("GetBatchNormMaxMinTmpSize", results_before="is_basic_block", returns_success=True)
def get_batch_norm_max_min_tmp_size(
    src_shape: Dims,
    origin_src_shape: Dims,
    type_size: int,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
) -> Sizes:
    """The scratch of BatchNorm. The shapes are (B, S, H), with and without padding."""
    (_, s, h), (b,) = axes(src_shape, "B S H"), axes(origin_src_shape, "B")
    require(not is_basic_block or s * h % _REPEAT == b % _BLOCK == 0, _BASIC_RULE)
    fewest = _REPEAT if is_basic_block else BLOCK_BYTES // type_size
    statistics = 2 * _floats(s * h)
    return Sizes(3 * _floats(b * s * h) + statistics, 3 * _floats(b * fewest) + statistics)


@host("GetBatchNormNDTilingInfo", results_before="is_basic_block", returns_success=True)
def get_batch_norm_nd_tiling_info(
    src_shape: Dims,
    origin_src_shape: Dims,
    tmp_size: int,
    type_size: int,
    is_reuse_source: bool = False,
    is_basic_block: bool = False,
) -> BatchNormTiling:
    """The tiling of BatchNorm. The shapes are (B, S, H), with and without padding."""
    shapes = src_shape, origin_src_shape
    sizes = get_batch_norm_max_min_tmp_size(*shapes, type_size, False, is_basic_block)
    _require_scratch(tmp_size, sizes)
    batch, features = origin_src_shape[0], src_shape[1] * src_shape[2]
    rule = f"S * H must be a multiple of {BLOCK_BYTES} bytes"
    require(features * type_size % BLOCK_BYTES == 0, rule)
    kept = _statistics(features, type_size)
    step = _rows_that_fit(features, batch, 3, kept, tmp_size)
    step -= step % (_REPEAT if is_basic_block else BLOCK_BYTES // type_size)
    known = {
        "original_b_length": batch,
        "input_tail_pos": features - features % step,
        "sh_cur_length": step,
        "first_dim_value_back": 1 / batch,
        "cast_half_rep_stride": _BLOCK // 2,
        "sh_cur_length_block_num": step // _BLOCK,
        "cast_half_out_rep_stride": features * HALF_BYTES // BLOCK_BYTES,
    }
    return _steps(BatchNormTiling, features, batch, step, kept, tmp_size, **known)


@host("GetRmsNormMaxMinTmpSize", results_before="is_basic_block", returns_success=True)
def get_rmsnorm_max_min_tmp_size(
    src_shape: Dims, type_size: int, is_basic_block: bool = False
) -> Sizes:
    """The scratch of RmsNorm. The shape is (B, S, H)."""
    b, s, h = axes(src_shape, "B S H")
    require(not is_basic_block or (h % _REPEAT == b * s % _BLOCK == 0 and h < 2048), _BASIC_RULE)
    row = h * (2 if type_size == HALF_BYTES else 1)
    greatest = b * s * row + _pitch(b * s, type_size)
    return Sizes(greatest * FLOAT_BYTES, (row + _BLOCK) * FLOAT_BYTES)


@host("GetRmsNormTilingInfo", results_before="is_basic_block", returns_success=True)
def get_rmsnorm_tiling_info(
    src_shape: Dims,
    origin_src_shape: Dims,
    tmp_size: int,
    type_size: int,
    is_basic_block: bool = False,
) -> RmsNormTiling:
    """The tiling of RmsNorm. The shapes are (B, S, H), with and without padding."""
    _require_padding(src_shape, origin_src_shape, type_size)
    _require_scratch(tmp_size, get_rmsnorm_max_min_tmp_size(src_shape, type_size, is_basic_block))
    b, s, h = src_shape[:3]
    row, space = h * (1 if type_size == FLOAT_BYTES else 2), tmp_size // FLOAT_BYTES
    step = min(space // (row + 1), b * s)
    step -= step * row + round_up(step, _BLOCK) > space
    if not is_basic_block:
        step = min(step, _MAX_REPEATS)
    elif step > _BLOCK:
        step -= step % _BLOCK
    steps, tail = divmod(b * s, step)
    values = (b, s, h, origin_src_shape[2], 1 / origin_src_shape[2], step * h, step)
    rest = (round_up(step, _BLOCK), steps, steps * step * h, tail * h, tail)
    return RmsNormTiling(**dict(zip(RmsNormTiling.struct_fields, values + rest, strict=True)))


@host("GetWelfordUpdateMaxMinTmpSize")
def get_welford_update_max_min_tmp_size(
    src_shape: Dims,
    src_type_size: int,
    mean_type_size: int = FLOAT_BYTES,
    is_reuse_source: bool = False,
    is_inplace: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of WelfordUpdate. The shape is (rn_length, ab_length)."""
    rows, columns = axes(src_shape, "rn_length ab_length")
    parts = 0 if is_950(soc) else 3 if src_type_size == HALF_BYTES else 2 - is_reuse_source
    return Sizes(ceil_div(rows * columns, _REPEAT) * parts * REPEAT_BYTES, parts * REPEAT_BYTES)


@host("GetWelfordFinalizeMaxMinTmpSize")
def get_welford_finalize_max_min_tmp_size(
    src_shape: Dims, type_size: int = FLOAT_BYTES, is_reuse_source: bool = False, *, soc: str = SOC
) -> Sizes:
    """The scratch of WelfordFinalize. The shape is (ab_length,)."""
    (length,) = axes(src_shape, "ab_length")
    if is_950(soc):
        folded = 1 << src_shape[-1].bit_length() >> 1
        return exactly((src_shape[-1] + round_up(folded // _REPEAT, 2 * _REPEAT)) * FLOAT_BYTES)
    return Sizes(2 * (_REPEAT + max(length, _REPEAT)) * FLOAT_BYTES, 4 * REPEAT_BYTES)
