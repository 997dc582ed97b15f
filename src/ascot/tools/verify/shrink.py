"""Makes a failing case as small and as plain as it can be while it still fails."""

from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

C = TypeVar("C")


def smaller(number: int) -> list[int]:
    """From 1 up to `number - 1`, ever closer, so that taking the first that fails bisects."""
    gaps = (number >> shift for shift in range(1, number.bit_length()))
    return list(dict.fromkeys([1, *(number - gap for gap in gaps)])) if number > 1 else []


def shrink(
    case: C,
    simpler: Callable[[C], Iterator[C]],
    fails: Callable[[C], bool],
    key: Callable[[C], Hashable],
    most_tries: int,
) -> C:
    """Cases with the same `key` are tried once."""
    tried = {key(case)}
    candidates = simpler(case)
    while len(tried) < most_tries and (candidate := next(candidates, None)):
        if key(candidate) not in tried:
            tried.add(key(candidate))
            if fails(candidate):
                case, candidates = candidate, simpler(candidate)
    return case
