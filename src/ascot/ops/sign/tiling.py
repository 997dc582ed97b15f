"""Sign's tiling: the elementwise split, with the scratch that each dtype needs."""

from ascot import asc
from ascot.kit.elementwise import elementwise_shares, elementwise_tiling
from ascot.kit.tiling import Layout, Platform, TensorInfo, Tiling

# One input and one output, each double buffered.
QUEUE_BUFFERS = 4


def scratch_bytes(dtype: asc.DataType) -> int:
    """For each element of a tile. Floats need a tile of zeros to select from."""
    if dtype == asc.bfloat16:
        return 2 * asc.float32.sizeof()  # and the tile itself, widened
    if dtype == asc.float16 or dtype == asc.float32:
        return dtype.sizeof()
    return 0


def sign_tiling(platform: Platform, x: TensorInfo, out: TensorInfo) -> Tiling:
    per_element = QUEUE_BUFFERS * x.dtype.sizeof() + scratch_bytes(x.dtype)
    return elementwise_tiling(platform, x, per_element)


def explain(tiling: Tiling, platform: Platform, x: TensorInfo, out: TensorInfo) -> Layout:
    tile = tiling.data.tile
    buffers = {
        "x queue, 2 tiles": 2 * tile * x.dtype.sizeof(),
        "out queue, 2 tiles": 2 * tile * x.dtype.sizeof(),
        "scratch": tile * scratch_bytes(x.dtype),
        "left free for Select": platform.select_ub_bytes,
    }
    return Layout(elementwise_shares(tiling), buffers)
