"""Times calls against each other."""

import math
import time
import timeit
from collections.abc import Callable, Mapping

ROUNDS = 10
TURN_SECONDS = 0.03
# A call this slow stops after fewer rounds.
SLOW_SECONDS, SLOW_ROUNDS = 0.1, 3
SAMPLE_SECONDS = 0.002


def best_seconds(
    calls: Mapping[str, Callable[[], object]],
    clock: Callable[[], float] = time.perf_counter,
    sample_seconds: float = SAMPLE_SECONDS,
) -> dict[str, float]:
    """Each call's best time. They take turns, so that a slow spell of the machine hits all."""
    best = dict.fromkeys(calls, math.inf)
    for finished in range(ROUNDS):
        for name, call in calls.items():
            if finished >= SLOW_ROUNDS and best[name] > SLOW_SECONDS:
                continue
            timer = timeit.Timer(call, timer=clock)
            spent, repeats = 0.0, 1
            while spent < TURN_SECONDS:
                elapsed = timer.timeit(repeats)
                spent += elapsed
                best[name] = min(best[name], elapsed / repeats)
                repeats = math.ceil(sample_seconds / best[name])
    return best
