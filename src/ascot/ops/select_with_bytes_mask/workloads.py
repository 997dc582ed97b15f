from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, DType
from ascot.ops.select_with_bytes_mask.api import select_with_bytes_mask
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

FILL = -100


def _numpy_with_out(np: Any, x: Array, mask: Array, fill: Array, out: Array) -> Array:
    np.copyto(out, x)
    np.putmask(out, mask, fill)
    return out


# The peers get the scalar ready-made as a 0-d array, which is their fastest form.
_PEERS: Peers = {
    "numpy.where": lambda np, x, mask, fill: np.where(mask, fill, x),
    "torch.where": lambda torch, x, mask, fill: torch.where(mask, fill, x),
    "torch.masked_fill": lambda torch, x, mask, fill: x.masked_fill(mask, FILL),
    "jax.numpy.where": lambda jax, x, mask, fill: jax.numpy.where(mask, fill, x),
    "tensorflow.where": lambda tf, x, mask, fill: tf.where(mask, fill, x),
}
_PEERS_WITH_OUT: Peers = {
    "numpy.putmask": _numpy_with_out,
    "torch.where": lambda torch, x, mask, fill, out: torch.where(mask, fill, x, out=out),
}


def _padding_mask() -> Array:
    lengths = np.linspace(1024, 300, 8).reshape(8, 1, 1, 1)
    return np.arange(1024) >= lengths


def _causal_mask() -> Array:
    return np.triu(np.ones((1, 1, 4096, 4096), bool), 1)


def _allocating(
    shape: Shape,
    dtype: DType = FLOAT32,
    mask: Callable[[], Array] | None = None,
    note: str = "",
    **fields: Any,
) -> Workload:
    return Workload(
        title=describe(shape, dtype) + note,
        inputs=lambda: (
            random_values(shape, dtype),
            mask() if mask else random_mask(shape),
            np.array(FILL, dtype),
        ),
        ours=lambda x, mask, fill: select_with_bytes_mask(x, FILL, mask),
        peers=_PEERS,
        **fields,
    )


def workloads() -> Iterator[Workload]:
    yield _allocating(TINY)
    yield _allocating(IN_CACHE, headline=True)
    for dtype in NARROW_DTYPES:
        yield _allocating(IN_CACHE, dtype)
    for density in (0.01, 0.99):
        mask = partial(random_mask, IN_CACHE, density)
        yield _allocating(IN_CACHE, mask=mask, note=f", {density:.0%} true")
    yield Workload(
        title=describe(IN_MEMORY, FLOAT32) + ", out=",
        inputs=lambda: (*_allocating(IN_MEMORY).inputs(), np.zeros(IN_MEMORY, FLOAT32)),
        ours=lambda x, mask, fill, out: select_with_bytes_mask(x, FILL, mask, out=out),
        peers=_PEERS_WITH_OUT,
        written=3,
        moved_bytes=9 * IN_MEMORY[0],
        headline=True,
    )
    yield _allocating(IN_MEMORY)
    yield _allocating(IN_MEMORY, note=", tensors", tensors=True)
    for dtype in (FLOAT32, BFLOAT16):
        moved = (2 * dtype.itemsize + 1) * ON_GPU[0]
        yield _allocating(
            ON_GPU, dtype, device="cuda", moved_bytes=moved, headline=dtype == FLOAT32
        )
    for device in ("cpu", "cuda"):
        real = partial(_allocating, tensors=True, device=device)
        yield real((256, 152064), note=", logits")
        yield real((8, 32, 1024, 1024), FLOAT16, _padding_mask, ", padding mask")
        yield real((1, 28, 4096, 4096), BFLOAT16, _causal_mask, ", causal mask")
