"""One row of `ascot bench`, and the data that the rows are made of."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ascot.base.arrays import Array, Shape
from ascot.base.dtypes import BFLOAT16, FLOAT16, FLOAT32, DType

# By a name that starts with the library's, such as "torch.where". Each is called with that
# library's module, then the inputs as that library's arrays.
Peers: TypeAlias = Mapping[str, Callable[..., Any]]

TINY = (16,)
IN_CACHE = (2**18,)
IN_MEMORY = (2**25,)
ON_GPU = (2**26,)
NARROW_DTYPES = (FLOAT16, BFLOAT16, np.dtype(np.int8))


@dataclass(frozen=True, kw_only=True)
class Workload:
    title: str
    inputs: Callable[[], tuple[Array, ...]]
    ours: Callable[..., Any]
    peers: Peers
    # Gives ascot torch tensors, where torch is installed.
    tensors: bool = False
    # "cuda" gives ascot and its peers, which are all PyTorch's, CUDA tensors.
    device: str = "cpu"
    # The index of the input that a call overwrites.
    written: int | None = None
    # Bytes read and written, for the rows that are compared with a plain copy.
    moved_bytes: int = 0
    # Whether a peer's result does the same job, where it cannot have the same bits.
    agrees: Callable[[str, Array, Array], bool] | None = None
    # Whether `--quick` runs it.
    headline: bool = False


def describe(shape: Shape, dtype: DType) -> str:
    if len(shape) > 1:
        return f"({','.join(map(str, shape))}) {dtype}"
    return f"{shape[0]} {dtype}" if shape == TINY else f"2^{shape[0].bit_length() - 1} {dtype}"


def random_values(shape: Shape, dtype: DType = FLOAT32, seed: int = 0) -> Array:
    """Ordinary numbers of both signs, on which every peer agrees."""
    rng = np.random.default_rng(seed)
    pool = rng.uniform(-100, 100, min(math.prod(shape), 2**22 + 1)).astype(dtype)
    return np.resize(pool, shape)


def random_mask(shape: Shape, density: float = 0.5) -> Array:
    return np.random.default_rng(1).random(shape, np.float32) < density
