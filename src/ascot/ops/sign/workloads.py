from collections.abc import Iterator
from typing import Any

import numpy as np

from ascot.base.arrays import Shape
from ascot.base.dtypes import BFLOAT16, FLOAT32, DType
from ascot.ops.sign.api import sign
from ascot.record.workload import (
    IN_CACHE,
    IN_MEMORY,
    NARROW_DTYPES,
    ON_GPU,
    TINY,
    Peers,
    Workload,
    describe,
    random_values,
)

_PEERS: Peers = {
    "numpy.sign": lambda np, x: np.sign(x),
    "torch.sign": lambda torch, x: torch.sign(x),
    "jax.numpy.sign": lambda jax, x: jax.numpy.sign(x),
    "tensorflow.sign": lambda tf, x: tf.sign(x),
}
_PEERS_WITH_OUT: Peers = {
    "numpy.sign": lambda np, x, out: np.sign(x, out=out),
    "torch.sign": lambda torch, x, out: torch.sign(x, out=out),
}


def _allocating(shape: Shape, dtype: DType = FLOAT32, note: str = "", **fields: Any) -> Workload:
    return Workload(
        title=describe(shape, dtype) + note,
        inputs=lambda: (random_values(shape, dtype),),
        ours=sign,
        peers=_PEERS,
        **fields,
    )


def workloads() -> Iterator[Workload]:
    yield _allocating(TINY)
    yield _allocating(IN_CACHE, headline=True)
    for dtype in NARROW_DTYPES:
        yield _allocating(IN_CACHE, dtype)
    yield Workload(
        title=describe(IN_MEMORY, FLOAT32) + ", out=",
        inputs=lambda: (random_values(IN_MEMORY), np.zeros(IN_MEMORY, FLOAT32)),
        ours=lambda x, out: sign(x, out=out),
        peers=_PEERS_WITH_OUT,
        written=1,
        moved_bytes=8 * IN_MEMORY[0],
        headline=True,
    )
    yield _allocating(IN_MEMORY)
    yield _allocating(IN_MEMORY, note=", tensors", tensors=True)
    for dtype in (FLOAT32, BFLOAT16):
        moved = 2 * dtype.itemsize * ON_GPU[0]
        yield _allocating(
            ON_GPU, dtype, device="cuda", moved_bytes=moved, headline=dtype == FLOAT32
        )
