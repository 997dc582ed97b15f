"""The cases to verify: the same ones in every run."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ascot.core.dtypes import DType
from ascot.ops.case import MASK_PATTERNS, Case
from ascot.ops.operator import Shape
from ascot.ops.shapes import ASCEND_MAX_RANK

# Around these lie the edges of vectors, blocks, buffers and threads.
_POWERS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18)
_EDGE_SHAPES: tuple[Shape, ...] = ((), (0,), (1,), (3, 0, 2), (37, 33), (5, 3, 1031), (130, 1027))
# An output this large is written with streaming stores.
_STREAMING_BYTES = 2**24


def _shapes(rng: np.random.Generator) -> Iterator[Shape]:
    yield from _EDGE_SHAPES
    for power in _POWERS:
        yield from ((2**power + step,) for step in (-1, 0, 1))
    for rank in range(2, ASCEND_MAX_RANK + 1):
        longest = math.ceil(20_000 ** (1 / rank))
        yield tuple(int(size) for size in rng.integers(1, longest + 1, rank))


def generate_cases(dtypes: Sequence[DType], streaming: bool = True) -> list[Case]:
    """Every dtype at every rank from 0 to 8, and at sizes 0, 1 and around powers of two."""
    rng = np.random.default_rng(0)
    pairs = [(shape, dtype) for dtype in dtypes for shape in _shapes(rng)]
    if streaming:
        widest = max(dtypes, key=lambda dtype: dtype.itemsize)
        pairs.append(((_STREAMING_BYTES // widest.itemsize + 1,), widest))
    patterns = itertools.cycle(("random", *MASK_PATTERNS))
    return [
        Case(shape, dtype, next(patterns), seed) for seed, (shape, dtype) in enumerate(pairs, 1)
    ]
