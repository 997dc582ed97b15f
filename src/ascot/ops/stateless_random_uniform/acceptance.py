"""CANN's acceptance test for random operators: Kolmogorov-Smirnov, over many runs."""

import math
from collections.abc import Callable

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import DType
from ascot.ops.stateless_random_uniform.definition import FORMATS

ALPHA = 0.01
SEEDS = 10
RUNS_PER_SEED = 10
RUN_LENGTH = 4096
# The normal quantile of 99.9%, which CANN allows the share of passing runs to fall short by.
_TOLERATED_DEVIATIONS = 3.0902


def distances(runs: Array, dtype: DType) -> Array:
    """Each row's statistic against the dtype's own grid, on which bfloat16 has 128 values."""
    ordered = np.sort(runs.astype(np.float64))
    grid = 2.0 ** FORMATS[dtype][0]
    at_most, below = (np.floor(ordered * grid) + 1) / grid, np.ceil(ordered * grid) / grid
    ranks = np.arange(ordered.shape[-1] + 1) / ordered.shape[-1]
    largest: Array = np.maximum(ranks[1:] - at_most, below - ranks[:-1]).max(axis=-1)
    return largest


def kolmogorov_smirnov(run: Callable[..., None], dtype: DType) -> str | None:
    draws = np.full((SEEDS, RUNS_PER_SEED, RUN_LENGTH), np.nan, dtype)
    for seed, out in enumerate(draws):
        run(shape=out.shape, seed=seed, offset=0, dtype=dtype, out=out)
    critical = math.sqrt(-math.log(ALPHA / 2) / (2 * RUN_LENGTH))
    passed = np.count_nonzero(distances(draws, dtype) <= critical)
    runs = SEEDS * RUNS_PER_SEED
    share = 1 - ALPHA - _TOLERATED_DEVIATIONS * math.sqrt(ALPHA * (1 - ALPHA) / runs)
    needed = math.ceil(share * runs)
    if passed >= needed:
        return None
    return f"{passed} of {runs} runs look uniform at alpha {ALPHA}, and {needed} must"
