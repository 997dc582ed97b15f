"""Random tensors that are spread over processes."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import torch

from ascot.base.dtypes import parse_dtype
from ascot.base.torch_dtypes import TO_TORCH
from ascot.base.torch_private import is_strided_shard
from ascot.ops.stateless_random_uniform.api import stateless_random_uniform
from ascot.runtime.outputs import adopt
from ascot.torch import kernels
from ascot.torch.threads import within_thread_limit

if TYPE_CHECKING:
    from torch.distributed.device_mesh import DeviceMesh
    from torch.distributed.tensor import DTensor, Placement

_NAME = "sharded_uniform"

# The indices that one rank holds of one axis, in order.
Runs = list[range]


def sharded_uniform(
    shape: int | Sequence[int],
    seed: int,
    mesh: "DeviceMesh",
    placements: Sequence["Placement"],
    *,
    offset: int = 0,
    dtype: torch.dtype = torch.float32,
) -> "DTensor":
    """A DTensor equal to `ascot.stateless_random_uniform(shape, seed, offset, dtype=dtype)`.

    Each rank makes only its own shard, and none communicates. `placements` has a `Shard` or a
    `Replicate` for each dimension of `mesh`, or is the `.placements` of a sharded parameter.
    """
    # Slow to import, and absent from some builds.
    from torch.distributed.device_mesh import DeviceMesh
    from torch.distributed.tensor import DTensor

    if not isinstance(mesh, DeviceMesh):
        raise TypeError(f"{_NAME}: mesh must be a DeviceMesh, got {type(mesh).__name__}")
    whole = torch.empty(shape, device="meta")
    # An empty draw checks the arguments, so that a rank with no elements fails with the others.
    stateless_random_uniform(0, seed, offset, dtype=dtype)
    dtype = TO_TORCH[parse_dtype(dtype)]
    runs = _own_runs(whole.shape, mesh, placements)

    device = "cuda" if mesh.device_type == "cuda" and kernels.SERVES_CUDA else "cpu"
    local = torch.empty([_length(axis) for axis in runs], dtype=dtype, device=device)
    if local.is_cpu:
        adopt(local, _NAME)
    for block in product(*map(_slices, runs)):
        region, place = tuple(pair[0] for pair in block), tuple(pair[1] for pair in block)
        within_thread_limit(
            stateless_random_uniform, whole.shape, seed, offset, region=region, out=local[place]
        )
    # This also moves the shard to any other kind of device.
    return DTensor.from_local(local, mesh, placements, shape=whole.shape, stride=whole.stride())


def _own_runs(shape: Sequence[int], mesh: "DeviceMesh", placements: Any) -> list[Runs]:
    if not isinstance(placements, Sequence):
        raise TypeError(f"{_NAME}: placements must be a list or tuple, got {placements!r}")
    if len(placements) != mesh.ndim:
        raise ValueError(
            f"{_NAME}: the mesh has {mesh.ndim} dimension(s) and needs a placement for each, "
            f"got {list(placements)}"
        )
    axes = [_sharded_axis(placement, shape) for placement in placements]
    coordinate = mesh.get_coordinate()
    if coordinate is None:
        return [[]]
    runs = [[range(size)] for size in shape]
    for placement, axis, ranks, rank in zip(placements, axes, mesh.shape, coordinate, strict=True):
        if axis is not None:
            # FSDP over tensor parallelism gives each rank a part of each of several groups.
            groups = getattr(placement, "split_factor", 1)
            parts = (_chunk(_chunk(runs[axis], groups, i), ranks, rank) for i in range(groups))
            runs[axis] = [run for part in parts for run in part]
    return runs


def _sharded_axis(placement: Any, shape: Sequence[int]) -> int | None:
    from torch.distributed.tensor.placement_types import Replicate, Shard

    if isinstance(placement, Replicate):
        return None
    if not (isinstance(placement, Shard) or is_strided_shard(placement)):
        raise TypeError(f"{_NAME}: each placement must be Shard or Replicate, got {placement!r}")
    if not -len(shape) <= placement.dim < len(shape):
        raise ValueError(f"{_NAME}: {placement!r} names no axis of shape {tuple(shape)}")
    return int(placement.dim)


def _length(runs: Runs) -> int:
    return sum(map(len, runs))


def _chunk(runs: Runs, chunks: int, index: int) -> Runs:
    """As `torch.chunk` splits: equal chunks, then a short one, then empty ones."""
    size = -(-_length(runs) // chunks)
    start, kept = size * index, []
    for run in runs:
        kept.append(run[max(start, 0) : max(start + size, 0)])
        start -= len(run)
    return [run for run in kept if run]


def _slices(runs: Runs) -> Iterator[tuple[slice, slice]]:
    """Where each run lies in the whole tensor, and in the shard."""
    start = 0
    for run in runs:
        yield slice(run.start, run.stop), slice(start, start + len(run))
        start += len(run)
