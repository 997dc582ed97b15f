"""Host code: splits a call over the cores, and each core's share into tiles that fit UB."""

from ascot import asc, kit


class ScaledSumTilingData(asc.Struct):
    """What the kernel receives."""

    split = asc.StructField(kit.ElementwiseTilingData)
    axis = asc.Field(asc.int64)
    scale = asc.Field(asc.float32)


def scaled_sum_tiling(
    platform: kit.Platform,
    a: kit.TensorInfo,
    b: kit.TensorInfo,
    index: kit.TensorInfo,
    axis: int,
    scale: float,
    total: kit.TensorInfo,
    kept: kit.TensorInfo,
) -> kit.Tiling:
    # The UB that one element of a tile takes, in all of the kernel's buffers.
    bytes_per_element = 2 * a.dtype.sizeof()
    bytes_per_element += 2 * b.dtype.sizeof()
    bytes_per_element += 2 * index.dtype.sizeof()
    bytes_per_element += 2 * total.dtype.sizeof()
    bytes_per_element += 2 * kept.dtype.sizeof()
    plan = kit.elementwise_tiling(platform, a, bytes_per_element)
    tiling = ScaledSumTilingData(
        split=plan.data,
        axis=axis,
        scale=scale,
    )
    return kit.Tiling(data=tiling, blocks=plan.blocks)
