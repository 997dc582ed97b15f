"""The simulator's speed and memory, with every check on.

    python benchmarks/simulator.py [--against OTHER/bin/python] [--verify]

Each turn is a fresh process, and the turns alternate with those of the other install of ascot.
A figure is the least CPU time over the turns.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from ascot import asc, ascendc

CORES, TILE, SIZE = 8, 4096, 2**22
SCALARS, ADDS = 100_000, 500
# This stride is near the golden ratio of any power of two, so it scatters the accesses evenly.
SCATTERING = 2_654_435_761


def global_tensor(pointer):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(pointer)
    return tensor


@asc.jit
def add(x, y, z, n, tile):
    x_gm, y_gm, z_gm = map(global_tensor, (x, y, z))
    pipe = asc.TPipe()
    xs, ys = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECIN, 1)
    zs = asc.TQue(asc.TPosition.VECOUT, 1)
    for queue in (xs, ys, zs):
        pipe.init_buffer(queue, 2, tile * 4)
    share = n // asc.get_block_num()
    first = share * asc.get_block_idx()
    for start in range(first, first + share, tile):
        a, b = xs.alloc_tensor(asc.float32), ys.alloc_tensor(asc.float32)
        asc.data_copy(a, x_gm[start:], tile)
        asc.data_copy(b, y_gm[start:], tile)
        xs.enque(a)
        ys.enque(b)
        a, b, c = xs.deque(asc.float32), ys.deque(asc.float32), zs.alloc_tensor(asc.float32)
        asc.add(c, a, b, tile)
        zs.enque(c)
        xs.free_tensor(a)
        ys.free_tensor(b)
        c = zs.deque(asc.float32)
        asc.data_copy(z_gm[start:], c, tile)
        zs.free_tensor(c)


@asc.jit
def add_in_ub(*lanes):
    a, b, c = (
        asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 4 * TILE * i, TILE) for i in range(3)
    )
    asc.duplicate(a, 1, TILE)
    asc.duplicate(b, 2, TILE)
    for _ in range(ADDS):
        asc.add(c, a, b, *lanes)


@asc.jit
def scalars(x, size, count, stride, in_ub):
    tensor = asc.LocalTensor(x.dtype, asc.TPosition.VECCALC, 0, size) if in_ub else global_tensor(x)
    for i in range(count):
        tensor.set_value(i * stride % size, 1.0)
    for i in range(count):
        tensor.get_value(i * stride % size)


def microseconds(call, units, repeat=3):
    times = []
    for _ in range(repeat):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times) / units * 1e6


def operands(size):
    x, y = np.random.default_rng(0).random((2, size), np.float32)
    return x, y, np.full(size, np.nan, np.float32)


def time_add(launch, size=SIZE, repeat=3):
    x, y, z = operands(size)
    result = microseconds(partial(launch, x, y, z, size, TILE), size // TILE, repeat)
    assert np.array_equal(z, x + y)
    return result


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure_ascot():
    large = np.ones((3, 10 * SIZE), np.float32)
    before = peak_megabytes()
    long = microseconds(partial(add[CORES], *large, 10 * SIZE, TILE), 10 * SIZE // TILE, 1)
    grown = peak_megabytes() - before
    compiled = ascendc.load(Path(__file__).with_suffix(".cpp"))
    masked = partial(add_in_ub[1], 40, 64, asc.BinaryRepeatParams())
    rows = {
        "add, Python (us a tile)": time_add(add[CORES]),
        "add, C++ (us a tile)": time_add(compiled.add[CORES]),
        "add, Python, ten times the size (us a tile)": long,
        "the process's growth meanwhile (MB)": grown,
        "one plain add of 4096 (us)": microseconds(partial(add_in_ub[1], TILE), ADDS),
        "one add with a mask of 40 and 64 repeats (us)": microseconds(masked, ADDS),
    }
    for (language, kernel), (memory, size), (order, stride) in product(
        [("C++", compiled.scalars), ("Python", scalars)],
        [("UB", 2**15), ("GM", 2**20)],
        [("in order", 1), ("scattered", SCATTERING)],
    ):
        run = partial(kernel[1], np.zeros(size, np.float32), size, SCALARS, stride, memory == "UB")
        rows[f"scalar in {memory}, {order}, {language} (us)"] = microseconds(run, 2 * SCALARS, 2)
    return rows


def measure_peers():
    os.environ["TRITON_INTERPRET"] = "1"
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def add_tile(x, y, z, tile: tl.constexpr):
        offsets = tl.program_id(0) * tile + tl.arange(0, tile)
        tl.store(z + offsets, tl.load(x + offsets) + tl.load(y + offsets))

    def interpret(x, y, z, size, tile):
        add_tile[(size // tile,)](*map(torch.from_numpy, (x, y, z)), tile)

    globals()["tl"] = tl  # The interpreter looks for the language among a kernel's globals.
    return {
        "add, Triton's interpreter, no checks (us a tile)": time_add(interpret, SIZE // 4),
        "add, NumPy (us a tile)": time_add(lambda x, y, z, *_: np.add(x, y, out=z)),
    }


def turn(python, part):
    command = [python, __file__, "--part", part]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def verify_seconds(python):
    start = os.times()
    command = [python, "-m", "ascot", "verify", "--backend", "sim"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return {"ascot verify --backend sim (s)": sum(os.times()[2:4]) - sum(start[2:4])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", help="the Python of another install of ascot")
    parser.add_argument("--verify", action="store_true", help="also time `ascot verify`")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--part", choices=["ascot", "peers"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.part:
        return print(json.dumps(measure_ascot() if options.part == "ascot" else measure_peers()))
    pythons = [sys.executable, *filter(None, [options.against])]
    turns = [[turn(python, "ascot") for python in pythons] for _ in range(options.turns)]
    columns = [
        {row: min(each[row] for each in column) for row in column[0]}
        for column in zip(*turns, strict=True)
    ]
    for python, column in zip(pythons, columns, strict=True):
        column |= verify_seconds(python) if options.verify else {}
    for row, ours in (columns[0] | turn(sys.executable, "peers")).items():
        other = columns[-1].get(row) if options.against else None
        ratio = f"{other:10.3f} there, {other / ours:6.1f}x" if other and ours else ""
        print(f"{row:50} {ours:10.3f} {ratio}")


if __name__ == "__main__":
    main()
