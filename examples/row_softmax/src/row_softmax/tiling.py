"""Host code: whole rows for each core, and a tile that holds a row if UB can."""

from ascot import asc, kit

# A reduction leaves a float32 value and an index for each repeat of 64, so its scratch takes an
# eighth of a byte for each element. One byte, with a tile of whole repeats, is ample.
SCRATCH_BYTES = 1
LANES = kit.REPEAT_BYTES // asc.float32.sizeof()


class RowSoftmaxTilingData(asc.Struct):
    """What the kernel receives. Sizes count elements."""

    rows = asc.Field(asc.int64)
    columns = asc.Field(asc.int64)
    rows_per_core = asc.Field(asc.int64)
    tile = asc.Field(asc.int64)
    scale = asc.Field(asc.float32)


def row_softmax_tiling(
    platform: kit.Platform, x: kit.TensorInfo, scale: float, y: kit.TensorInfo
) -> kit.Tiling:
    columns = x.shape[-1]
    rows = x.size // columns
    rows_per_core = kit.ceil_div(rows, platform.cores)
    # Two buffers each for x and y, the tile in float32, and the scratch.
    bytes_per_element = 4 * x.dtype.sizeof() + asc.float32.sizeof() + SCRATCH_BYTES
    fits = (platform.ub_bytes - kit.BLOCK_BYTES) // bytes_per_element // LANES * LANES
    data = RowSoftmaxTilingData(
        rows=rows,
        columns=columns,
        rows_per_core=rows_per_core,
        tile=min(fits, kit.round_up(columns, LANES)),
        scale=scale,
    )
    return kit.Tiling(data=data, blocks=kit.ceil_div(rows, rows_per_core))
