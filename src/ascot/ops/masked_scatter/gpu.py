"""MaskedScatter and its gradient on a GPU: count each tile, scan the counts, then move."""

from dataclasses import dataclass
from functools import lru_cache

import torch

from ascot.base.arrays import Shape
from ascot.base.torch_private import assert_on_device
from ascot.ops.masked_scatter import gpu_kernels as kernels
from ascot.ops.masked_scatter.definition import NAME, check_count
from ascot.runtime.cuda.kernels import INT64, VECTOR_BYTES, Launch, constant, integer, pointer
from ascot.runtime.cuda.tiles import (
    PLANS,
    WARPS,
    Strides,
    Walk,
    broadcast_strides,
    merge_axes,
    next_power_of_two,
)

# The elements, or rows, that share one count. More elements a thread would spill registers.
_TILE = 2048
_COUNTED_ROWS = 4096
_COUNT_SPAN_BYTES = 8192
_SCAN_STEP = 1024
_SCAN_PROGRAMS = 64
# Shorter rows do not repay a program each.
_SHORTEST_ROW_BYTES = 1024
_ROW_TILE_BYTES = 16384
_COUNTS = pointer(8)


@dataclass(frozen=True)
class _Plan:
    tiles: int
    count: Launch
    scan: Launch
    move: Launch
    # The elements that one counted mask element selects: 1, or a row.
    repeat: int
    # Whether `move` reads the counts. A lone tile starts at 0.
    needs_counts: bool

    def running_counts(self, mask: torch.Tensor, device: torch.device) -> torch.Tensor:
        """For each tile, the true mask elements up to its end."""
        counts = torch.empty(self.tiles, dtype=torch.int64, device=device)
        self.count(device, (mask, counts))
        if self.tiles == 1:
            return counts
        ends = torch.empty_like(counts)
        self.scan(device, (counts, ends))
        return ends


def masked_scatter(
    x: torch.Tensor,
    mask: torch.Tensor,
    updates: torch.Tensor,
    out: torch.Tensor,
    *,
    check: str = "none",
) -> None:
    """With `check="assert"`, too few updates fail on the device, and the host does not wait."""
    size, available = out.numel(), updates.numel()
    if not size:
        check_count(0, available, check)
        return
    shape, device = out.shape, out.device
    strides = (broadcast_strides(mask, shape), x.stride(), out.stride())
    in_place = x.data_ptr() == out.data_ptr() and strides[1] == strides[2]
    plan = _plan(shape, strides, out.itemsize, mask.itemsize, in_place)
    checked = check == "exact" or (check != "none" and available < size)
    ends = None
    if checked or plan.needs_counts:
        ends = plan.running_counts(mask, device)
        if checked and check == "assert":
            message = f"{NAME}: the mask selects more elements than updates holds"
            assert_on_device(ends[-1] <= available // plan.repeat, message)
        elif checked:
            total = ends if plan.tiles == 1 else ends[-1]
            check_count(int(total.item()) * plan.repeat, available, check)
    plan.move(device, (mask, ends, updates.contiguous(), x, out), available)


def masked_compact(x: torch.Tensor, mask: torch.Tensor, out: torch.Tensor) -> None:
    """Scatter's gradient: fills contiguous `out` with the selected elements, then zeros."""
    capacity, device = out.numel(), out.device
    if not capacity or not x.numel():
        out.zero_()
        return
    strides = (broadcast_strides(mask, x.shape), x.stride())
    plan = _plan(x.shape, strides, x.itemsize, mask.itemsize, False)
    ends = plan.running_counts(mask, device)
    plan.move(device, (mask, ends, out, x), capacity)
    _plan_zeros(capacity, x.itemsize)(device, (out, ends), plan.tiles, plan.repeat)


@lru_cache(PLANS)
def _plan(
    shape: Shape, strides: tuple[Strides, ...], size: int, mask_size: int, in_place: bool
) -> _Plan:
    """`strides` are the mask's, x's and, unless this is a compaction, the output's."""
    walk = merge_axes(shape, *strides)
    scatters = len(strides) == 3
    varying = [pointer(mask_size), _COUNTS, *[pointer(size)] * len(strides), INT64]
    fixed = [constant(in_place)] if scatters else []
    columns, mask_strides = walk.sizes[0], walk.strides[0]
    by_rows = len(walk.sizes) == 2 and not mask_strides[0] and columns * size >= _SHORTEST_ROW_BYTES
    kernel: object
    if by_rows:
        counted, counted_tile = Walk(walk.sizes[1:], (mask_strides[1:],)), _COUNTED_ROWS
        tile = min(next_power_of_two(columns), _ROW_TILE_BYTES // size)
        # Few threads would each have many mask bytes to count; many would have no vector to move.
        warps = min(tile * size // (32 * VECTOR_BYTES), WARPS)
        kernel = kernels.scatter_rows if scatters else kernels.compact_rows
        fixed.append(constant(_COUNTED_ROWS))
    else:
        counted, counted_tile = Walk(walk.sizes, (mask_strides,)), _TILE
        tile, warps = _TILE, WARPS
        kernel = kernels.scatter if scatters else kernels.compact
    move = Launch(kernel, walk.count_tiles(tile), warps, varying, fixed + walk.describe(tile, size))

    tiles = counted.count_tiles(counted_tile)
    return _Plan(
        tiles=tiles,
        count=_plan_count(counted, counted_tile, mask_size),
        scan=_plan_scan(tiles),
        move=move,
        repeat=columns if by_rows else 1,
        needs_counts=tiles > 1 or (in_place and not by_rows),
    )


def _plan_count(walk: Walk, tile: int, mask_size: int) -> Launch:
    span = _COUNT_SPAN_BYTES // mask_size if len(walk.sizes) == 1 else tile
    span = max(span, tile)
    fixed = [
        integer(walk.count_tiles(tile)),
        constant(span // tile),
        *walk.describe(span, mask_size),
    ]
    return Launch(
        kernels.count, walk.count_tiles(span), WARPS, [pointer(mask_size), _COUNTS], fixed
    )


def _plan_scan(tiles: int) -> Launch:
    share = -(-tiles // (_SCAN_PROGRAMS * _SCAN_STEP)) * _SCAN_STEP
    fixed = [integer(tiles), integer(share, VECTOR_BYTES), constant(_SCAN_STEP)]
    return Launch(kernels.scan, -(-tiles // share), 2 * WARPS, [_COUNTS, _COUNTS], fixed)


@lru_cache(PLANS)
def _plan_zeros(capacity: int, size: int) -> Launch:
    tile = _ROW_TILE_BYTES // size
    varying, fixed = [pointer(size), _COUNTS, INT64, INT64], [integer(capacity), constant(tile)]
    return Launch(kernels.zero_rest, -(-capacity // tile), WARPS, varying, fixed)
