import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, DType
from ascot.ops.stateless_random_uniform.api import stateless_random_uniform
from ascot.record.workload import IN_CACHE, IN_MEMORY, ON_GPU, TINY, Peers, Workload, describe

SEED = 42


def _is_uniform(peer: str, ours: Array, theirs: Array) -> bool:
    """TensorFlow has our stream. The others have their own, so their range and mean are checked."""
    if peer.startswith("tensorflow"):
        return ours.tobytes() == theirs.tobytes()
    values = theirs.astype(np.float32)
    # Five standard errors, and the bias of bfloat16's coarse grid.
    allowed = 5 / math.sqrt(12 * values.size) + 2**-7
    return bool(values.min() >= 0 and values.max() <= 1 and abs(values.mean() - 0.5) < allowed)


def _peers(shape: Shape, dtype: DType) -> Peers:
    generator = np.random.default_rng(SEED)
    jax_key = cache(lambda jax: jax.random.key(SEED))
    name, key, counter = dtype.name, np.array([SEED], np.uint64), np.zeros(2, np.uint64)
    return {
        "numpy default_rng": lambda np: generator.random(shape, FLOAT32).astype(dtype, copy=False),
        "torch.rand": lambda torch: torch.rand(shape, dtype=getattr(torch, name)),
        "jax.random.uniform": lambda jax: jax.random.uniform(jax_key(jax), shape, dtype),
        "tensorflow StatelessRandomUniformV2": lambda tf: tf.raw_ops.StatelessRandomUniformV2(
            shape=shape, key=key, counter=counter, alg=1, dtype=name
        ),
    }


def _allocating(shape: Shape, dtype: DType = FLOAT32, **fields: Any) -> Workload:
    kind = None if dtype == FLOAT32 else dtype
    return Workload(
        title=describe(shape, dtype),
        inputs=tuple,
        ours=lambda: stateless_random_uniform(shape, SEED, dtype=kind),
        peers=_peers(shape, dtype),
        agrees=_is_uniform,
        **fields,
    )


def _on_gpu(shape: Shape, dtype: DType, **fields: Any) -> Workload:
    name = dtype.name
    return Workload(
        title=describe(shape, dtype),
        inputs=tuple,
        ours=lambda: stateless_random_uniform(shape, SEED, dtype=dtype, device="cuda"),
        peers={
            "torch.rand": lambda torch: torch.rand(shape, dtype=getattr(torch, name), device="cuda")
        },
        device="cuda",
        agrees=_is_uniform,
        moved_bytes=dtype.itemsize * math.prod(shape),
        **fields,
    )


def workloads() -> Iterator[Workload]:
    yield _allocating(TINY)
    yield _allocating(IN_CACHE, headline=True)
    for dtype in (FLOAT16, BFLOAT16):
        yield _allocating(IN_CACHE, dtype)
    generator = np.random.default_rng(SEED)
    yield Workload(
        title=describe(IN_MEMORY, FLOAT32) + ", out=",
        inputs=lambda: (np.zeros(IN_MEMORY, FLOAT32),),
        ours=lambda out: stateless_random_uniform(IN_MEMORY, SEED, out=out),
        peers={
            "numpy default_rng": lambda np, out: generator.random(dtype=FLOAT32, out=out),
            "torch.rand": lambda torch, out: torch.rand(IN_MEMORY, out=out),
        },
        written=0,
        agrees=_is_uniform,
        headline=True,
    )
    yield _allocating(IN_MEMORY)
    yield _allocating((256, 152064))
    weights, shard = (18944, 3584), (18944 // 8, 3584)
    region = slice(3 * shard[0], 4 * shard[0])
    yield Workload(
        title=f"{describe(weights, BFLOAT16)}, one shard of 8",
        inputs=tuple,
        ours=lambda: stateless_random_uniform(weights, SEED, region=region, dtype=BFLOAT16),
        peers={
            name: peer for name, peer in _peers(shard, BFLOAT16).items() if "tensor" not in name
        },
        agrees=_is_uniform,
    )
    yield _on_gpu(ON_GPU, FLOAT32, headline=True)
    yield _on_gpu(ON_GPU, BFLOAT16)
    yield _on_gpu((256, 152064), FLOAT32)
