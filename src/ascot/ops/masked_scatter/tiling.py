"""MaskedScatter's tiling data, and the tasks that the kernel derives from it."""

from itertools import pairwise

from ascot import asc
from ascot.base.integers import ceil_div, round_up
from ascot.kit.tiling import Layout, Platform, TensorInfo, Tiling, share_start

# A task is a whole number of float32 repeats.
MIN_TASK = 64
MAX_TASK = 4096


class MaskedScatterTilingData(asc.Struct):
    x_size = asc.Field(asc.int64, name="numElemX")
    mask_size = asc.Field(asc.int64, name="numElemMask")
    updates_size = asc.Field(asc.int64, name="numElemUpdates")
    cores = asc.Field(asc.int64, name="tilingCoreNum")


def split_masked_scatter(platform: Platform, count: int, updates: int) -> MaskedScatterTilingData:
    return MaskedScatterTilingData(
        x_size=count, mask_size=count, updates_size=updates, cores=platform.cores
    )


def require_full_mask(x: TensorInfo, mask: TensorInfo) -> None:
    if mask.shape != x.shape:
        raise ValueError(f"mask has the shape {mask.shape}, and must have that of x, {x.shape}")


def masked_scatter_tiling(
    platform: Platform, x: TensorInfo, mask: TensorInfo, updates: TensorInfo, out: TensorInfo
) -> Tiling:
    require_full_mask(x, mask)
    return Tiling(data=split_masked_scatter(platform, x.size, updates.size), blocks=platform.cores)


def task_length(count: int, cores: int) -> int:
    return min(max(round_up(count // cores, MIN_TASK), MIN_TASK), MAX_TASK)


def run_start(count: int, cores: int, core: int) -> int:
    """The first element of a core's run of tasks. The run ends where the next core's starts."""
    length = task_length(count, cores)
    tasks = ceil_div(count, length)
    return min(share_start(core, tasks // cores, tasks % cores) * length, count)


def explain(tiling: Tiling, platform: Platform, x: TensorInfo, *others: TensorInfo) -> Layout:
    starts = [run_start(x.size, platform.cores, core) for core in range(platform.cores + 1)]
    buffers = {
        "x queue, bound to the output": MAX_TASK * x.dtype.sizeof(),
        "mask queue": MAX_TASK,
        "updates queue": MAX_TASK * x.dtype.sizeof(),
        "counting: bool": MAX_TASK,
        "counting: float16": MAX_TASK * asc.float16.sizeof(),
        "counting: float32": MAX_TASK * asc.float32.sizeof(),
        "counting: sums": MAX_TASK * asc.float32.sizeof(),
    }
    return Layout([range(start, end) for start, end in pairwise(starts)], buffers)
