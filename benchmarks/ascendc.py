"""Load time, and speed beside the same kernels in Python: python benchmarks/ascendc.py"""

import os
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from ascot import asc, ascendc

SOURCE = Path(__file__).with_suffix(".cpp")
CORES = 8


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
def add_by_scalars(x, y, z, n):
    x_gm, y_gm, z_gm = map(global_tensor, (x, y, z))
    share = n // asc.get_block_num()
    first = share * asc.get_block_idx()
    for i in range(first, first + share):
        z_gm.set_value(i, x_gm.get_value(i) + y_gm.get_value(i))


def seconds(call):
    return timeit.timeit(call, number=1)


def compare(label, kernels, n, *args):
    x, y = np.random.default_rng(0).random((2, n), np.float32)
    outputs = np.zeros((2, n), np.float32)
    launches = [partial(k[CORES], x, y, z, n, *args) for k, z in zip(kernels, outputs, strict=True)]
    cpp, python = np.min([[seconds(launch) for launch in launches] for _ in range(7)], axis=0)
    assert (outputs == x + y).all()
    print(f"{label}: C++ {cpp * 1e3:.1f} ms, Python {python * 1e3:.1f} ms, {cpp / python:.2f}x")


def main():
    load = partial(ascendc.load, SOURCE)
    cold, cached = seconds(load), min(seconds(load) for _ in range(5))
    print(f"load: {cold:.2f} s cold, {cached:.3f} s cached")
    module = load()
    compare("add of 2^22, tiles of 4096", (module.add, add), 2**22, 4096)
    compare("add of 2^14, tiles of 64", (module.add, add), 2**14, 64)
    compare("add of 2^15, by scalars", (module.add_by_scalars, add_by_scalars), 2**15)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["ASCOT_CACHE_DIR"]:
        main()
