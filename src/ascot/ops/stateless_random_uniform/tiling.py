"""StatelessRandomUniformV2's tiling: equal shares, in tiles of a quarter of UB."""

from ascot import asc
from ascot.base.integers import ceil_div, round_up
from ascot.kit.tiling import Layout, Platform, TensorInfo, Tiling, equal_shares
from ascot.sim.soc import BLOCK_BYTES

WORD_BYTES = 4
WORD_VALUES = 4294967296
SHARE_MULTIPLE_BYTES = 512
MIN_SHARE = 256
# PhiloxRandom counts in a uint16.
MAX_TILE = 65535
# The most that keeps a rounded-up share in a uint32.
MAX_LAUNCH = WORD_VALUES - SHARE_MULTIPLE_BYTES
ALG_PHILOX = 1
KEY_FLOAT32 = 101
KEY_FLOAT16 = 102
KEY_BFLOAT16 = 103


class StatelessRandomUniformV2TilingData(asc.Struct):
    """Sizes count elements."""

    tiling_key = asc.Field(asc.uint32, name="tilingKey")
    blocks = asc.Field(asc.uint32, name="blockNum")
    per_core = asc.Field(asc.uint32, name="blockTilingSize")
    last_core = asc.Field(asc.uint32, name="tailBlockTilingSize")
    tile = asc.Field(asc.uint32, name="ubTilingSize")
    alg = asc.Field(asc.uint32)
    key = asc.Field(asc.uint32, length=2)
    counter = asc.Field(asc.uint32, length=4)


def low_word(bits: int) -> int:
    return bits % WORD_VALUES


def high_word(bits: int) -> int:
    return bits // WORD_VALUES % WORD_VALUES


def split_uniform(
    platform: Platform,
    count: int,
    element_bytes: int,
    tiling_key: int,
    seed: int,
    offset_low: int,
    offset_high: int,
) -> StatelessRandomUniformV2TilingData:
    """The seed and each half of the offset are 64 bits, signed or not."""
    share = round_up(ceil_div(count, platform.cores), SHARE_MULTIPLE_BYTES // element_bytes)
    per_core = max(share, MIN_SHARE)
    blocks = ceil_div(count, per_core)
    per_block = BLOCK_BYTES // element_bytes
    quarter = round_up(platform.ub_bytes // 4 // element_bytes, per_block)
    # UB holds two output tiles and one of words.
    fits = min(platform.ub_bytes // (2 * element_bytes + WORD_BYTES), MAX_TILE)
    return StatelessRandomUniformV2TilingData(
        tiling_key=tiling_key,
        blocks=blocks,
        per_core=per_core,
        last_core=count - (blocks - 1) * per_core,
        tile=min(quarter, max(fits // per_block, 1) * per_block),
        alg=ALG_PHILOX,
        key=[low_word(seed), high_word(seed)],
        counter=[
            low_word(offset_low),
            high_word(offset_low),
            low_word(offset_high),
            high_word(offset_high),
        ],
    )


def stateless_random_uniform_tiling(
    platform: Platform, seed: int, offset_low: int, offset_high: int, out: TensorInfo
) -> Tiling:
    key = KEY_FLOAT32
    if out.dtype == asc.float16:
        key = KEY_FLOAT16
    elif out.dtype == asc.bfloat16:
        key = KEY_BFLOAT16
    data = split_uniform(platform, out.size, out.dtype.sizeof(), key, seed, offset_low, offset_high)
    return Tiling(data=data, blocks=data.blocks, key=key)


def explain(
    tiling: Tiling, platform: Platform, seed: int, low: int, high: int, out: TensorInfo
) -> Layout:
    buffers = {
        "out queue, 2 tiles": 2 * tiling.data.tile * out.dtype.sizeof(),
        "Philox words": tiling.data.tile * WORD_BYTES,
    }
    return Layout(equal_shares(out.size, tiling.data.per_core), buffers)
