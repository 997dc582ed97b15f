"""The tiling of MaskedScatter's fast kernel: equal shares, in tiles of lanes.

A lane is what Gather moves: a 16- or 32-bit element, a widened byte, or half of an int64.
"""

from ascot import asc
from ascot.base.integers import ceil_div, round_up
from ascot.kit.tiling import Layout, Platform, TensorInfo, Tiling, equal_shares
from ascot.ops.masked_scatter.tiling import require_full_mask
from ascot.sim.soc import BLOCK_BYTES

# Shares are multiples of this, which keeps copies on 512-byte boundaries.
SHARE_GRAIN = 512
# Powers of two. Byte offsets into two tiles of 32-bit lanes must fit an int16.
MIN_LANES = 256
MAX_LANES = 4096
# Counting needs few buffers, so it takes this many tiles at a time.
TILES_PER_COUNT = 4
INT16_PER_BLOCK = 16
BITS_PER_BYTE = 8
# Shifts by 1, 2, 4 and 8 int16 are less than a block.
SHORT_SHIFTS = 4
# Two sources that are an odd number of repeats apart are in different groups of UB's banks.
INT16_PER_REPEAT = 128
FLAGS_AT = 2 * INT16_PER_REPEAT


class MaskedScatterFastTilingData(asc.Struct):
    x_size = asc.Field(asc.int64, name="numElemX")
    updates_size = asc.Field(asc.int64, name="numElemUpdates")
    per_core = asc.Field(asc.int64, name="coreDataNum")
    tile = asc.Field(asc.int64, name="tileDataNum")
    lanes = asc.Field(asc.int64, name="tileLaneNum")


def lane_bytes(element_bytes: int) -> int:
    return min(max(element_bytes, 2), 4)


def pattern_words(lanes: int) -> int:
    """The uint16 of one shift's pattern, which has a bit for each lane and for a block more."""
    return round_up(lanes // (2 * BITS_PER_BYTE) + 1, INT16_PER_BLOCK)


def scan_words(lanes: int) -> int:
    """The int16 of the scan: zeros, flags, and then twice half a tile of zeros and sums."""
    return FLAGS_AT + 4 * lanes + INT16_PER_REPEAT


def scratch_bytes(lanes: int) -> int:
    """The scan, the shifts' patterns, each lane's own number, and a bit a lane for counting."""
    words = scan_words(lanes) + SHORT_SHIFTS * pattern_words(lanes) + lanes
    return words * asc.int16.sizeof() + lanes // BITS_PER_BYTE


def split_fast_scatter(
    platform: Platform, count: int, updates: int, element_bytes: int
) -> MaskedScatterFastTilingData:
    # Double buffered: x, updates and the output; the mask; the offsets.
    per_lane = 2 * (3 * lane_bytes(element_bytes) + 1 + asc.uint32.sizeof())
    lanes = MAX_LANES
    while lanes > MIN_LANES and lanes * per_lane + scratch_bytes(lanes) > platform.ub_bytes:
        lanes //= 2
    return MaskedScatterFastTilingData(
        x_size=count,
        updates_size=updates,
        per_core=round_up(ceil_div(count, platform.cores), SHARE_GRAIN),
        tile=lanes // ceil_div(element_bytes, lane_bytes(element_bytes)),
        lanes=lanes,
    )


def masked_scatter_fast_tiling(
    platform: Platform, x: TensorInfo, mask: TensorInfo, updates: TensorInfo, out: TensorInfo
) -> Tiling:
    require_full_mask(x, mask)
    data = split_fast_scatter(platform, x.size, updates.size, x.dtype.sizeof())
    blocks = ceil_div(x.size, data.per_core)
    # Each core but the last leaves its count in a block of the workspace.
    return Tiling(data=data, blocks=blocks, workspace_bytes=(blocks - 1) * BLOCK_BYTES)


def explain(tiling: Tiling, platform: Platform, x: TensorInfo, *others: TensorInfo) -> Layout:
    tile, lanes, size = tiling.data.tile, tiling.data.lanes, x.dtype.sizeof()
    buffers = {
        "mask queue, 2 tiles": 2 * tile,
        "queue of x and updates, 2 tiles of each": 4 * tile * size,
        "offsets queue, 2 tiles": 2 * lanes * asc.uint32.sizeof(),
        "out queue, 2 tiles": 2 * tile * size,
        "prefix sums": scratch_bytes(lanes),
    }
    if size == 1:
        buffers["x, updates and out, widened"] = 3 * lanes * asc.float16.sizeof()
    return Layout(equal_shares(x.size, tiling.data.per_core), buffers)
