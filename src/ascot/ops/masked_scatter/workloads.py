from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, DType
from ascot.ops.masked_scatter.api import masked_scatter
from ascot.record.workload import (
    IN_CACHE,
    IN_MEMORY,
    NARROW_DTYPES,
    ON_GPU,
    TINY,
    Peers,
    Workload,
    describe,
    random_mask,
    random_values,
)


def _assign(x: Any, index: Any, updates: Any) -> Any:
    x[index] = updates
    return x


_PEERS: Peers = {
    "numpy x[mask] =": lambda np, x, mask, updates: _assign(x.copy(), mask, updates),
    "torch.masked_scatter": lambda torch, x, mask, updates: torch.masked_scatter(x, mask, updates),
    "jax.numpy.place": lambda jax, x, mask, updates: jax.numpy.place(
        x, mask, updates, inplace=False
    ),
    "tensorflow.tensor_scatter_nd_update": lambda tf, x, mask, updates: tf.tensor_scatter_nd_update(
        x, tf.where(mask), updates
    ),
}
_PEERS_WITH_OUT: Peers = {
    "numpy x[mask] =": lambda np, x, mask, updates, out: _assign(
        _assign(out, ..., x), mask, updates
    ),
    "torch.masked_scatter_": lambda torch, x, mask, updates, out: out.copy_(x).masked_scatter_(
        mask, updates
    ),
}
_MERGE_PEERS: Peers = {
    "numpy x[rows] =": lambda np, x, mask, updates: _assign(x, mask[:, 0], updates),
    "torch.masked_scatter_": lambda torch, x, mask, updates: x.masked_scatter_(mask, updates),
    "torch nonzero + index_copy_": lambda torch, x, mask, updates: x.index_copy_(
        0, mask.nonzero()[:, 0], updates
    ),
}

# On a GPU this, like torch.masked_scatter, does not wait for the device.
_UNCHECKED = ', check="none"'

# Image embeddings merged into text: the shape, its dtype, and the runs of image rows.
_MERGES = [
    ((640, 4096), FLOAT16, [(35, 611)]),
    ((4096, 3584), BFLOAT16, [(100, 1380), (2000, 3280)]),
    ((6102, 8192), BFLOAT16, [(64, 2656)]),
    ((1, 3584), BFLOAT16, []),
    ((256, 3584), BFLOAT16, []),
]


def _inputs(shape: Shape, dtype: DType = FLOAT32, density: float = 0.5) -> tuple[Array, ...]:
    mask = random_mask(shape, density)
    return random_values(shape, dtype), mask, random_values((int(mask.sum()),), dtype, seed=2)


def _allocating(
    shape: Shape, dtype: DType = FLOAT32, density: float = 0.5, note: str = "", **fields: Any
) -> Workload:
    return Workload(
        title=describe(shape, dtype) + note,
        inputs=lambda: _inputs(shape, dtype, density),
        ours=masked_scatter,
        peers=_PEERS,
        **fields,
    )


def _merge(
    shape: Shape,
    dtype: DType,
    runs: list[tuple[int, int]],
    device: str = "cpu",
    check: Literal["enough", "none"] = "enough",
) -> Workload:
    mask = np.zeros((shape[0], 1), bool)
    for start, stop in runs:
        mask[start:stop] = True
    rows = int(mask.sum())
    return Workload(
        title=f"{describe(shape, dtype)}, {rows} rows in place" + _UNCHECKED * (check == "none"),
        inputs=lambda: (
            random_values(shape, dtype),
            mask,
            random_values((rows, shape[1]), dtype, seed=2),
        ),
        ours=lambda x, mask, updates: masked_scatter(x, mask, updates, check=check, out=x),
        peers=_MERGE_PEERS,
        tensors=True,
        device=device,
        written=0,
        headline=len(runs) == 2,
    )


def workloads() -> Iterator[Workload]:
    yield _allocating(TINY)
    yield _allocating(IN_CACHE, headline=True)
    for dtype in NARROW_DTYPES:
        yield _allocating(IN_CACHE, dtype)
    for density in (0.01, 0.99):
        yield _allocating(IN_CACHE, density=density, note=f", {density:.0%} true")
    yield Workload(
        title=describe(IN_MEMORY, FLOAT32) + ", out=",
        inputs=lambda: (*_inputs(IN_MEMORY), np.zeros(IN_MEMORY, FLOAT32)),
        ours=lambda x, mask, updates, out: masked_scatter(x, mask, updates, out=out),
        peers=_PEERS_WITH_OUT,
        written=3,
        moved_bytes=11 * IN_MEMORY[0],
        headline=True,
    )
    yield _allocating(IN_MEMORY)
    yield _allocating(IN_MEMORY, note=", tensors", tensors=True)
    for merge in _MERGES:
        yield _merge(*merge)
    yield from _gpu_workloads()


def _gpu_workloads() -> Iterator[Workload]:
    for dtype in (FLOAT32, BFLOAT16):
        # x, the mask, half as many updates, and the result.
        moved = (5 * dtype.itemsize + 2) * ON_GPU[0] // 2
        row = _allocating(
            ON_GPU, dtype, device="cuda", moved_bytes=moved, headline=dtype == FLOAT32
        )
        yield row
        yield replace(row, title=row.title + _UNCHECKED, ours=partial(masked_scatter, check="none"))
    for merge in _MERGES:
        yield _merge(*merge, "cuda")
        yield _merge(*merge, "cuda", "none")
