"""Host code: splits a call over the cores, and each core's share into tiles that fit UB."""

from ascot import kit


def doubled_tiling(
    platform: kit.Platform,
    x: kit.TensorInfo,
    out: kit.TensorInfo,
) -> kit.Tiling:
    # The UB that one element of a tile takes, in all of the kernel's buffers.
    bytes_per_element = 2 * x.dtype.sizeof()
    bytes_per_element += 2 * out.dtype.sizeof()
    return kit.elementwise_tiling(platform, x, bytes_per_element)
