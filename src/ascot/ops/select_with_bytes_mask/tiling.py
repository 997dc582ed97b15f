"""SelectWithBytesMask's tiling: equal shares of the flat tensor, in tiles of rows or of parts."""

from ascot import asc
from ascot.base.integers import ceil_div, round_up
from ascot.kit.tiling import Layout, Platform, TensorInfo, Tiling, equal_shares
from ascot.sim.soc import BLOCK_BYTES

# So many elements are whole blocks in every dtype. Rows in UB are padded to a multiple of it.
ROW_MULTIPLE = 32
# Shares and tiles are multiples of this, which keeps copies on 512-byte boundaries.
GRAIN = 256
# What the library call selects in one pass.
MAX_TILE = 32512
# Its scratch: a float16 for each element, and this.
TMP_SLACK_BYTES = 512
# The limits of one strided copy.
MAX_BURSTS = 4095
MAX_GAP_BLOCKS = 65535


class SelectWithBytesMaskTilingData(asc.Struct):
    """Where the mask has no excess, the whole tensor is one row."""

    rows = asc.Field(asc.int64, name="firstAxis")
    src_row = asc.Field(asc.int64, name="srcLastAxis")
    mask_row = asc.Field(asc.int64, name="maskLastAxis")
    per_core = asc.Field(asc.int64, name="coreDataNum")
    tile = asc.Field(asc.int64, name="tileDataNum")
    tile_rows = asc.Field(asc.int64, name="tileRowNum")
    tmp_bytes = asc.Field(asc.int64, name="tmpBufferSize")
    scalar_first = asc.Field(asc.int64, name="src0IsScalar")


def split_select(
    platform: Platform,
    rows: int,
    src_row: int,
    mask_row: int,
    element_bytes: int,
    mask_bytes: int,
    scalar_first: int,
) -> SelectWithBytesMaskTilingData:
    # Source, mask and output are double buffered.
    per_element = 4 * element_bytes + 2 * mask_bytes + asc.float16.sizeof()
    fits = (platform.ub_bytes - platform.select_ub_bytes - TMP_SLACK_BYTES) // per_element
    tile = min(max(fits // GRAIN, 1) * GRAIN, MAX_TILE)
    tile_rows = min(max(tile // round_up(src_row, ROW_MULTIPLE), 1), rows, MAX_BURSTS)
    if (mask_row - src_row) * mask_bytes > MAX_GAP_BLOCKS * BLOCK_BYTES:
        tile_rows = 1
    return SelectWithBytesMaskTilingData(
        rows=rows,
        src_row=src_row,
        mask_row=mask_row,
        per_core=round_up(ceil_div(rows * src_row, platform.cores), GRAIN),
        tile=tile,
        tile_rows=tile_rows,
        tmp_bytes=tile * asc.float16.sizeof() + TMP_SLACK_BYTES,
        scalar_first=scalar_first,
    )


def require_shapes(src0: TensorInfo, src1: TensorInfo, mask: TensorInfo, out: TensorInfo) -> None:
    if src0.rank > 0 and src1.rank > 0:
        raise ValueError("one of src0 and src1 must be a scalar, with no axes")
    if mask.rank != out.rank or mask.shape[:-1] != out.shape[:-1] or mask.size < out.size:
        raise ValueError(f"mask {mask.shape} must have the shape {out.shape}, or longer rows")


def select_with_bytes_mask_tiling(
    platform: Platform, src0: TensorInfo, src1: TensorInfo, mask: TensorInfo, out: TensorInfo
) -> Tiling:
    require_shapes(src0, src1, mask, out)
    pad_to = 1
    if platform.has_copy_pad == 0:
        pad_to = ROW_MULTIPLE
    rows = 1
    src_row = round_up(out.size, pad_to)
    mask_row = src_row
    if mask.size != out.size:
        src_row = out.shape[out.rank - 1]
        mask_row = mask.shape[mask.rank - 1]
        rows = out.size // src_row
        if src_row % pad_to != 0 or mask_row % pad_to != 0:
            raise ValueError(f"on this chip, longer rows of mask need multiples of {pad_to}")
    scalar_first = min(src1.rank, 1)
    data = split_select(
        platform, rows, src_row, mask_row, out.dtype.sizeof(), mask.dtype.sizeof(), scalar_first
    )
    return Tiling(data=data, blocks=ceil_div(out.size, data.per_core), pad_to=pad_to)


def explain(
    tiling: Tiling,
    platform: Platform,
    src0: TensorInfo,
    src1: TensorInfo,
    mask: TensorInfo,
    out: TensorInfo,
) -> Layout:
    data = tiling.data
    buffers = {
        "source queue, 2 tiles": 2 * data.tile * out.dtype.sizeof(),
        "mask queue, 2 tiles": 2 * data.tile * mask.dtype.sizeof(),
        "out queue, 2 tiles": 2 * data.tile * out.dtype.sizeof(),
        "sharedTmpBuffer": data.tmp_bytes,
        "left free for Select": platform.select_ub_bytes,
    }
    return Layout(equal_shares(out.size, data.per_core), buffers)
