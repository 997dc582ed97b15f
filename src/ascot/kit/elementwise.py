"""Tiling for operators that treat their tensors as flat: big and small cores, then tiles."""

from ascot import asc
from ascot.base.integers import ceil_div
from ascot.kit.tiling import Platform, TensorInfo, Tiling, share_start
from ascot.sim.soc import BLOCK_BYTES, REPEAT_BYTES

# Within what one DataCopyPad can move.
MAX_TILE_BYTES = 1048576


class ElementwiseTilingData(asc.Struct):
    """Sizes count elements, in whole blocks, so the last core's may pass `total`."""

    small_core = asc.Field(asc.uint64, name="smallCoreDataNum")
    big_core = asc.Field(asc.uint64, name="bigCoreDataNum")
    small_tiles = asc.Field(asc.uint64, name="finalSmallTileNum")
    big_tiles = asc.Field(asc.uint64, name="finalBigTileNum")
    tile = asc.Field(asc.uint64, name="tileDataNum")
    small_last_tile = asc.Field(asc.uint64, name="smallTailDataNum")
    big_last_tile = asc.Field(asc.uint64, name="bigTailDataNum")
    big_cores = asc.Field(asc.uint64, name="tailBlockNum")
    total = asc.Field(asc.uint64, name="totalDataNum")


def elementwise_cores(platform: Platform, count: int, element_bytes: int) -> int:
    """As many cores as there are blocks to share. A sum of no elements still needs one."""
    return max(min(platform.cores, ceil_div(count * element_bytes, BLOCK_BYTES)), 1)


def split_elementwise(
    platform: Platform, count: int, element_bytes: int, ub_bytes_per_element: int
) -> ElementwiseTilingData:
    """Splits blocks evenly over cores, and sizes the tile to fill UB, less Select's part."""
    per_block = BLOCK_BYTES // element_bytes
    # Compare reads whole repeats, so a tile is made of those.
    per_repeat = REPEAT_BYTES // element_bytes
    fits = (platform.ub_bytes - platform.select_ub_bytes) // ub_bytes_per_element
    tile = max(min(fits, MAX_TILE_BYTES // element_bytes) // per_repeat, 1) * per_repeat

    blocks = ceil_div(count, per_block)
    cores = elementwise_cores(platform, count, element_bytes)
    small = blocks // cores * per_block
    big = small + per_block
    return ElementwiseTilingData(
        small_core=small,
        big_core=big,
        small_tiles=ceil_div(small, tile),
        big_tiles=ceil_div(big, tile),
        tile=tile,
        small_last_tile=(small - 1) % tile + 1,
        big_last_tile=(big - 1) % tile + 1,
        big_cores=blocks % cores,
        total=count,
    )


def elementwise_tiling(platform: Platform, x: TensorInfo, ub_bytes_per_element: int) -> Tiling:
    """The launch for tensors like `x`, where each element of a tile takes so many bytes of UB."""
    return Tiling(
        data=split_elementwise(platform, x.size, x.dtype.sizeof(), ub_bytes_per_element),
        blocks=elementwise_cores(platform, x.size, x.dtype.sizeof()),
    )


def core_start(tiling: ElementwiseTilingData, core: int) -> int:
    """A core's first element. Its share ends where the next core's starts."""
    per_block = tiling.big_core - tiling.small_core
    start: int = share_start(core, tiling.small_core // per_block, tiling.big_cores) * per_block
    total: int = tiling.total
    return min(start, total)


def elementwise_shares(tiling: Tiling) -> list[range]:
    return [
        range(core_start(tiling.data, core), core_start(tiling.data, core + 1))
        for core in range(tiling.blocks)
    ]
