"""The cases to verify: the same ones in every run."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ascot.base.arrays import Shape
from ascot.base.dtypes import DType
from ascot.record.case import MASK_PATTERNS, Case
from ascot.record.shapes import ASCEND_MAX_RANK

# Around these lie the edges of vectors, blocks, buffers and threads.
_POWERS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18)
_EDGE_SHAPES: tuple[Shape, ...] = ((), (0,), (1,), (3, 0, 2), (37, 33), (5, 3, 1031), (130, 1027))
# An output this large is written with streaming stores.
_STREAMING_BYTES = 2**24

SIMULATED_CASES = 200
# A tiling changes course where each core gets a block, a repeat or a whole tile.
_PER_CORE_EDGES = (8, 16, 64, 256, 4096)
_LONG_ROWS: tuple[Shape, ...] = ((3, 40_003), (2, 32_768), (4100, 3), (9000, 32))
_WHOLE_BLOCK_ROWS: tuple[Shape, ...] = ((4, 32), (70, 96), (3, 11, 64))
# Several tiles for each of a few cores, and for every core.
_MANY_TILES = 2**18
_MANY_TILES_ON_EVERY_CORE = 2**20 + 3
# A kernel that works a row at a time takes long over more.
_MOST_RANDOM_ROWS = 512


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


def _simulated_shapes(rng: np.random.Generator, cores: int) -> Iterator[tuple[Shape, int]]:
    """Endless shapes, each with a core count."""
    few = [min(count, cores) for count in (1, 2, 3, 7)]
    counts = itertools.cycle([*few, cores])
    yield from zip(_shapes(rng), counts, strict=False)
    for count in (few[2], cores):
        for edge, step in itertools.product(_PER_CORE_EDGES, (-1, 0, 1)):
            yield (count * edge + step,), count
    yield from itertools.product(_LONG_ROWS + _WHOLE_BLOCK_ROWS, few[::2])
    yield (_MANY_TILES_ON_EVERY_CORE,), cores
    while True:
        size = int(_MANY_TILES ** math.sqrt(rng.random()))
        rows = int(min(size, _MOST_RANDOM_ROWS) ** rng.random())
        shape = (size,) if rng.integers(2) else (rows, size // rows)
        yield shape, next(counts) if rng.integers(2) else int(rng.integers(1, cores + 1))


def _tile_edges(tiles: Mapping[DType, int], cores: int) -> Iterator[tuple[Shape, DType, int]]:
    for dtype, tile in tiles.items():
        yield (2 * tile,), dtype, 1  # the last tile is full
        yield (3 * tile + 1,), dtype, 1  # both buffers of a pair are used again
        yield (2 * tile + 1,), dtype, min(cores, 2)  # one core has a tile more than the other


def generate_simulated_cases(
    dtypes: Sequence[DType], cores: int, tiles: Mapping[DType, int]
) -> list[Case]:
    """Ranks 0 to 8 and the sizes at which tilings branch, on 1 to `cores` cores.

    `tiles` has the elements in a full tile, for the dtypes where that is known.
    """
    rng = np.random.default_rng(0)
    patterns = ("random", *MASK_PATTERNS)
    edges = list(_tile_edges(tiles, cores))
    shapes = itertools.islice(_simulated_shapes(rng, cores), SIMULATED_CASES - len(edges))
    # Drawn at random, since cycles of dtypes, sizes and core counts would fall into step.
    cases = []
    for seed, (shape, count) in enumerate(shapes, 1):
        dtype = dtypes[int(rng.integers(len(dtypes)))]
        cases.append(Case(shape, dtype, str(rng.choice(patterns)), seed, count))
    for shape, dtype, count in edges:
        cases.append(Case(shape, dtype, "random", len(cases) + 1, count))
    return cases


def quick_cases(dtypes: Sequence[DType], cores: int | None = None) -> list[Case]:
    """Each dtype at an awkward small size and over several tiles."""
    shapes = (((37, 33), cores), ((40_003,), cores and 1))
    return [
        Case(shape, dtype, "random", seed, count)
        for seed, (dtype, (shape, count)) in enumerate(itertools.product(dtypes, shapes), 1)
    ]
