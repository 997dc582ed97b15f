"""The simulator's speed and memory, with every check on: python benchmarks/simulator.py"""

import runpy
import subprocess
import sys
import timeit
import tracemalloc
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from ascot import asc

EXAMPLE = Path(__file__).parents[1] / "examples" / "first_kernel.py"
CORES, TILE = 48, 8192
SCALARS, UB_ELEMENTS, GM_ELEMENTS = 100_000, 2**15, 2**20

add = runpy.run_path(str(EXAMPLE))["add"]


def seconds(call, repeat=3):
    return min(timeit.repeat(call, number=1, repeat=repeat))


def cold_start():
    run = partial(subprocess.run, [sys.executable, EXAMPLE], check=True, capture_output=True)
    print(f"4096 elements from a cold interpreter: {seconds(run):.2f} s")


def double_buffered_add(n):
    x, y = np.random.default_rng(0).random((2, n), np.float32).astype(np.float16)
    z, expected = np.zeros_like(x), np.zeros_like(x)
    launch = partial(add[CORES], x, y, z, n, TILE)
    simulated, plain = seconds(launch), seconds(partial(np.add, x, y, out=expected))
    assert np.array_equal(z, expected)
    tracemalloc.start()
    launch()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"add of {n:>10,} float16: {simulated * 1e3:6.0f} ms, {simulated / plain:.1f}x NumPy's "
        f"{plain * 1e3:.0f} ms; {peak / 1e6:.1f} MB beside {3 * x.nbytes / 1e6:.0f} MB of tensors"
    )


@asc.jit
def scalar_loop(x, indices, in_ub):
    """Write, then read, one element at a time."""
    if in_ub:
        tensor = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, UB_ELEMENTS)
    else:
        tensor = asc.GlobalTensor()
        tensor.set_global_buffer(x)
    for index in indices:
        tensor.set_value(index, 1)
    for index in indices:
        tensor.get_value(index)


def scalar_accesses():
    for memory, size in (("UB", UB_ELEMENTS), ("GM", GM_ELEMENTS)):
        orders = {
            "in order": np.arange(SCALARS) % size,
            "at random": np.random.default_rng(0).integers(size, size=SCALARS),
        }
        for (order, indices), dtype in product(orders.items(), (np.int32, np.float32)):
            x = np.zeros(size, dtype)
            time = seconds(partial(scalar_loop[1], x, indices.tolist(), memory == "UB"))
            print(f"scalar {x.dtype} in {memory}, {order}: {2 * SCALARS / time:,.0f} a second")


if __name__ == "__main__":
    cold_start()
    double_buffered_add(2**22)
    double_buffered_add(10 * 2**22)
    scalar_accesses()
