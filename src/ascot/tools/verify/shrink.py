"""Makes a failing case as small and as plain as it can be while it still fails."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from ascot.record.case import Case

_MAX_TRIES = 400
# A smaller shape draws other data, which may miss the fault by chance. So try a few seeds.
_OTHER_SEEDS = (1, 2, 3)


def _smaller(number: int) -> list[int]:
    """From 1 up to `number - 1`, ever closer, so that taking the first that fails bisects."""
    gaps = (number >> shift for shift in range(1, number.bit_length()))
    return list(dict.fromkeys([1, *(number - gap for gap in gaps)])) if number > 1 else []


def _simpler(case: Case) -> Iterator[Case]:
    shape = case.shape
    if case.seed:
        yield replace(case, seed=0)
    if case.pattern != "random":
        yield replace(case, pattern="random")
    if len(shape) > 1:
        yield replace(case, shape=(math.prod(shape),))
    for cores in _smaller(case.cores or 1):
        yield replace(case, cores=cores)
    for axis, size in enumerate(shape):
        for smaller in _smaller(size):
            resized = replace(case, shape=(*shape[:axis], smaller, *shape[axis + 1 :]))
            yield resized
            if case.seed:
                yield from (replace(resized, seed=seed) for seed in _OTHER_SEEDS)


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    tried = {case}
    candidates = _simpler(case)
    while len(tried) < _MAX_TRIES and (candidate := next(candidates, None)):
        if candidate not in tried:
            tried.add(candidate)
            if fails(candidate):
                case, candidates = candidate, _simpler(candidate)
    return case
