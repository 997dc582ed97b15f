"""Scratch sizes and tilings of the calls that broadcast, pad and transpose."""

import math

from ascot.asc.adv.host.declaration import (
    HALF_BYTES,
    NO_SCRATCH,
    SOC,
    Dims,
    Sizes,
    axes,
    exactly,
    host,
    is_310p,
    is_950,
    require,
)
from ascot.asc.adv.records import TransDataConfig
from ascot.asc.adv.tilings import ConfusionTransposeTiling, PadTiling, UnPadTiling
from ascot.asc.dtypes import DataType
from ascot.asc.enums import DataFormat, TransposeType
from ascot.base.integers import ceil_div, round_up
from ascot.sim.soc import BLOCK_BYTES

FRACTAL = 16  # the side of the squares in which the NZ layout and the transposing hardware work
_BRCB_ROWS = 8
_MAX_REPEATS = 255
_COLUMN_BYTES = 2 * BLOCK_BYTES  # Pad keeps each element in a block of its own, twice

SWAPS_AXES = (TransposeType.TRANSPOSE_NZ2ND_0213, TransposeType.TRANSPOSE_NZ2NZ_0213)
SPLITS_HEADS = (TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N, TransposeType.TRANSPOSE_NZ2ND_012_WITH_N)
JOINS_HEADS = (
    TransposeType.TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TransposeType.TRANSPOSE_NZ2NZ_012_WITHOUT_N,
)


@host("GetBroadCastMaxMinTmpSize", "GetBroadcastMaxMinTmpSize", takes_platform=True)
def get_broadcast_max_min_tmp_size(
    src_shape: Dims,
    dst_shape: Dims,
    type_size: int,
    is_reuse_source: bool = False,
    *,
    soc: str = SOC,
) -> Sizes:
    """The scratch of Broadcast."""
    counts, widened = (math.prod(src_shape), math.prod(dst_shape)), 0
    if type_size == 1:  # bytes are moved as float16
        widened = sum(round_up(count * HALF_BYTES, BLOCK_BYTES) for count in counts)
        type_size = HALF_BYTES
    if counts[0] in (1, counts[1]):
        return exactly(widened + BLOCK_BYTES) if widened else NO_SCRATCH
    if is_950(soc):
        return NO_SCRATCH
    rows, columns = axes(dst_shape, "rows columns")
    if axes(src_shape, "rows columns")[1] != 1:
        return exactly(widened + BLOCK_BYTES)
    if is_310p(soc):
        fixed = widened + BLOCK_BYTES
        least = BLOCK_BYTES * ceil_div(columns, _BRCB_ROWS)
        return Sizes(fixed + rows * columns * type_size, fixed + least)
    row = columns * type_size
    padded = round_up(row, BLOCK_BYTES) if row % BLOCK_BYTES else 0
    greatest = round_up(rows, _BRCB_ROWS) * BLOCK_BYTES + rows * padded
    return Sizes(widened + greatest, widened + BLOCK_BYTES // type_size * (BLOCK_BYTES + padded))


@host("GetPadMaxMinTmpSize")
def get_pad_max_min_tmp_size(src_shape: Dims, type_size: int) -> Sizes:
    """The scratch of Pad. The shape is (height, width)."""
    height, width = axes(src_shape, "height width")
    return Sizes(round_up(height * width, FRACTAL) * _COLUMN_BYTES, FRACTAL * _COLUMN_BYTES)


@host("GetUnPadMaxMinTmpSize", takes_platform=True)
def get_unpad_max_min_tmp_size(src_shape: Dims, type_size: int, *, soc: str = SOC) -> Sizes:
    """The scratch of UnPad. The shape is (height, width)."""
    return get_pad_max_min_tmp_size(src_shape, type_size) if is_310p(soc) else NO_SCRATCH


def _columns_at_once(tmp_size: int, type_size: int) -> list[int]:
    """Return the fields from tmpBuffer1BlockNum to widthTiling."""
    fractals = tmp_size // (FRACTAL * _COLUMN_BYTES)
    columns = fractals * FRACTAL
    return [fractals, columns, columns * BLOCK_BYTES // type_size, columns]


@host("PadTilingFunc")
def pad_tiling_func(
    src_shape: Dims, origin_src_shape: Dims, tmp_size: int, type_size: int
) -> PadTiling:
    """The tiling of Pad. The shapes are (height, width), as stored and as meant."""
    (height, width), block = axes(src_shape, "height width"), BLOCK_BYTES // type_size
    steps, tail = divmod(height, _MAX_REPEATS)
    values = [height, width, axes(origin_src_shape, "height width")[1], width - block]
    values += [width // block, _MAX_REPEATS, steps, tail, _MAX_REPEATS * width]
    values += [(height - tail + 1) * width - block]
    if tmp_size:
        values += _columns_at_once(tmp_size, type_size)
        step, most = values[-1], _MAX_REPEATS - 1
        values += [*divmod(width, step), round_up(width % step, block), step]
        values += [*divmod(height * width, step), most, *divmod(step // _BRCB_ROWS, most)]
        values += divmod(height * width % step // _BRCB_ROWS, most)
    fields = zip(PadTiling.struct_fields, values, strict=False)
    return PadTiling(**{name: value % 2**32 for name, value in fields})


@host("UnPadTilingFunc")
def unpad_tiling_func(src_shape: Dims, tmp_size: int, type_size: int) -> UnPadTiling:
    """The tiling of UnPad. The shape is (height, width)."""
    height, width = axes(src_shape, "height width")
    values = [height, width]
    if tmp_size:
        values += _columns_at_once(tmp_size, type_size)
        values += [ceil_div(width, values[-1]), width % values[-1] or values[-1]]
    return UnPadTiling(**dict(zip(UnPadTiling.struct_fields, values, strict=False)))


@host("GetTransposeMaxMinTmpSize", "GetConfusionTransposeMaxMinTmpSize")
def get_transpose_max_min_tmp_size(src_shape: Dims, type_size: int, transpose_type: int) -> Sizes:
    """The scratch of the Transpose that takes a tiling."""
    fractal = FRACTAL * FRACTAL * type_size
    if transpose_type in SWAPS_AXES:
        return Sizes(ceil_div(axes(src_shape, "B A1 A2 A3")[2], FRACTAL) * fractal, fractal)
    return exactly(2 * fractal) if transpose_type in SPLITS_HEADS + JOINS_HEADS else NO_SCRATCH


def _fractal_sizes(shape: Dims, tmp_size: int, type_size: int, kind: int) -> list[int]:
    b, n, s, depth = axes(shape, "B N S H/N")
    block, square = BLOCK_BYTES // type_size, FRACTAL * FRACTAL
    rows, head, joined = (round_up(size, FRACTAL) for size in (s, depth, n * depth))
    row_tiles, head_tiles, joined_tiles = rows // FRACTAL, head // FRACTAL, joined // FRACTAL
    strip, split, whole = rows * FRACTAL, n * head * rows, joined * rows
    if kind in SWAPS_AXES:
        space = tmp_size // type_size // square * square
        steps, tail = divmod(strip, space)
        values = [head, rows, head_tiles, space, space // FRACTAL, strip, steps, tail, rows * head]
        values += [split, n * head, n * FRACTAL, space // FRACTAL * steps * n * head]
    elif kind == TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N:
        values = [depth, FRACTAL // block, n * depth, joined_tiles, row_tiles, joined, rows]
        values += [head_tiles, head, head - depth, strip, n * head_tiles, split, whole]
    elif kind == TransposeType.TRANSPOSE_NZ2ND_012_WITH_N:
        values = [depth, n * depth, joined_tiles, row_tiles, head_tiles, head, head - depth, strip]
        values += [n * head_tiles, rows * head, head * FRACTAL, head * block, split, whole]
        values += [FRACTAL // block]
    else:
        values = [depth, n * depth, joined_tiles, row_tiles, head_tiles, joined, strip]
        values += [joined * FRACTAL, joined * block, split, whole, FRACTAL // block]
    return [block, b, n, *values]


@host("GetTransposeTilingInfo", "GetConfusionTransposeTilingInfo")
def get_transpose_tiling_info(
    src_shape: Dims, tmp_size: int, type_size: int, transpose_type: int
) -> ConfusionTransposeTiling:
    """The tiling of Transpose. For the NZ kinds the shape is (B, N, S, H/N)."""
    if transpose_type in SWAPS_AXES + SPLITS_HEADS + JOINS_HEADS:
        values = _fractal_sizes(src_shape, tmp_size, type_size, transpose_type)
    elif transpose_type == TransposeType.TRANSPOSE_ND2ND_ONLY:
        (height, width), block = axes(src_shape, "height width"), BLOCK_BYTES // type_size
        values = [block, height, width, height // FRACTAL, height, width // block]
    else:
        values = [*axes((1, *src_shape)[-3:], "A B C")]
    return ConfusionTransposeTiling(**{f"param{i}": value for i, value in enumerate(values)})


@host("GetConfusionTransposeOnlyTilingInfo")
def get_transpose_only_tiling_info(
    src_shape: Dims, tmp_size: int, type_size: int
) -> ConfusionTransposeTiling:
    """The tiling of a plain transpose of a matrix."""
    plain = TransposeType.TRANSPOSE_ND2ND_ONLY
    return get_transpose_tiling_info(src_shape, tmp_size, type_size, plain)


@host("GetTransDataMaxMinTmpSize", takes_platform=True, returns_success=True)
def get_trans_data_max_min_tmp_size(
    src_shape: Dims, dst_shape: Dims, dtype: DataType, config: TransDataConfig
) -> Sizes:
    """The scratch of TransData."""
    packs = config.src_format == DataFormat.NCDHW
    plain, packed = (src_shape, config.dst_format) if packs else (dst_shape, config.src_format)
    require(
        packed in (DataFormat.NDC1HWC0, DataFormat.FRACTAL_Z_3D)
        and (packs or config.dst_format == DataFormat.NCDHW),
        "one layout must be NCDHW, and the other NDC1HWC0 or FRACTAL_Z_3D",
    )
    n, c, d, h, w = axes(plain, "N C D H W")
    channel = d * round_up(h * w, FRACTAL) * HALF_BYTES
    image, images = round_up(c, FRACTAL) * channel, round_up(n, FRACTAL)
    if packed == DataFormat.NDC1HWC0:
        return exactly(image + (channel if packs else FRACTAL * BLOCK_BYTES))
    if packs:
        return exactly(images * image + max(c * channel, d * h * w * images * HALF_BYTES))
    return exactly(images * image * (1 if n % FRACTAL == c % FRACTAL == 0 else 2))
