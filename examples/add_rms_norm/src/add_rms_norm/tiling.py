"""Host code: whole rows for each core, and a tile that holds a row if UB can."""

from ascot import asc, kit

LANES = kit.REPEAT_BYTES // asc.float32.sizeof()


class AddRmsNormTilingData(asc.Struct):
    """What the kernel receives. Sizes count elements."""

    rows = asc.Field(asc.int64)
    columns = asc.Field(asc.int64)
    rows_per_core = asc.Field(asc.int64, name="rowsPerCore")
    tile = asc.Field(asc.int64)
    epsilon = asc.Field(asc.float32)
    inverse_columns = asc.Field(asc.float32, name="inverseColumns")
    has_beta = asc.Field(asc.uint8, name="hasBeta")


def add_rms_norm_tiling(
    platform: kit.Platform,
    x1: kit.TensorInfo,
    x2: kit.TensorInfo,
    gamma: kit.TensorInfo,
    beta: kit.TensorInfo | None,
    epsilon: float,
    y: kit.TensorInfo,
    rstd: kit.TensorInfo,
    x: kit.TensorInfo,
    most_tile: int = 8192,
) -> kit.Tiling:
    """`ascot profile --sweep most_tile=A,B` tries other limits on the tile."""
    columns = x1.shape[-1]
    rows = x1.size // columns
    rows_per_core = kit.ceil_div(rows, platform.cores)
    # Two input buffers and two output buffers, then two tiles in float32.
    bytes_per_element = 4 * x1.dtype.sizeof() + 2 * asc.float32.sizeof()
    fits = (platform.ub_bytes - kit.BLOCK_BYTES) // bytes_per_element // LANES * LANES
    data = AddRmsNormTilingData(
        rows=rows,
        columns=columns,
        rows_per_core=rows_per_core,
        tile=min(fits, kit.round_up(min(columns, most_tile), LANES)),
        epsilon=epsilon,
        inverse_columns=1 / columns,
        has_beta=beta is not None,
    )
    return kit.Tiling(data=data, blocks=kit.ceil_div(rows, rows_per_core))
