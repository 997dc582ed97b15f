"""The timing model beside Huawei's published timings: python benchmarks/timing_model.py

The figures are from the add_high_performance and data_copy examples of CANN's asc-devkit. Each
kernel here runs on a part of the data, and its modelled time is scaled up.
"""

from typing import NamedTuple

import numpy as np

from ascot import asc, sim

ADD_ELEMENTS = 8192 * 8192
READ_BYTES = 12288 * 12288 * 2
A2, A950 = "Ascend910B1", "Ascend950PR_9589"


class Add(NamedTuple):
    title: str
    soc: str
    cores: int
    tile: int
    buffers: int
    microseconds: float
    # Those of V, MTE2 and MTE3.
    busy: tuple[float, ...] = ()
    scalar: bool = False


ADDS = (
    Add("1 core, scalar loop", A2, 1, 4096, 1, 1_239_689, (0, 5916, 2485), scalar=True),
    Add("1 core, vector", A2, 1, 4096, 1, 6909.6, (761.7, 6209, 2613)),
    Add("all cores", A2, 48, 4096, 1, 306.6, (15.9, 215.5, 54.3)),
    Add("all cores, long copies", A2, 48, 16384, 1, 268.5, (12.8, 184.4, 57.4)),
    Add("+ double buffer", A2, 48, 16384, 2, 264.0, (12.8, 250.5, 85.0)),
    Add("1 core, scalar loop", A950, 1, 4096, 1, 1_228_475, scalar=True),
    Add("1 core, vector", A950, 1, 4096, 1, 8924),
    Add("all cores", A950, 64, 4096, 1, 310.5),
    Add("all cores, long copies", A950, 64, 21760, 1, 251.7),
    # Six tiles of 21,760 do not fit the 248 KB that the simulated 950 has.
    Add("+ double buffer", A950, 64, 21120, 2, 247.7),
)
# (bursts a copy, bytes a burst) -> the microseconds of MTE2, on 48 cores of an A2
READS = {(1, 128): 548.2, (64, 128): 220.8, (64, 2048): 202.7}


@asc.jit
def add(x, y, z, tiles, tile, buffers, scalar):
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN), asc.TQue(asc.TPosition.VECIN)
    z_queue = asc.TQue(asc.TPosition.VECOUT)
    for tensor, pointer, queue in ((x_gm, x, x_queue), (y_gm, y, y_queue), (z_gm, z, z_queue)):
        tensor.set_global_buffer(pointer + asc.get_block_idx() * tiles * tile)
        pipe.init_buffer(queue, buffers, tile * asc.half.sizeof())

    for start in range(0, tiles * tile, tile):
        for source, queue in ((x_gm, x_queue), (y_gm, y_queue)):
            loading = queue.alloc_tensor(asc.half)
            asc.data_copy(loading, source[start:], tile)
            queue.enque(loading)
        a, b = x_queue.deque(asc.half), y_queue.deque(asc.half)
        sums = z_queue.alloc_tensor(asc.half)
        if scalar:
            for i in range(tile):
                sums.set_value(i, a.get_value(i) + b.get_value(i))
        else:
            asc.add(sums, a, b, tile)
        z_queue.enque(sums)
        x_queue.free_tensor(a)
        y_queue.free_tensor(b)
        sums = z_queue.deque(asc.half)
        asc.data_copy(z_gm[start:], sums, tile)
        z_queue.free_tensor(sums)


@asc.jit
def read(x, copies, bursts, size):
    """Nothing uses the data, so the copies do not wait for each other."""
    x_gm = asc.GlobalTensor()
    x_gm.set_global_buffer(x + asc.get_block_idx() * copies * bursts * size)
    local = asc.LocalTensor(asc.uint8, asc.TPosition.VECIN, 0, copies * bursts * size)
    for start in range(0, copies * bursts * size, bursts * size):
        asc.data_copy_pad(local[start:], x_gm[start:], asc.DataCopyExtParams(bursts, size, 0, 0, 0))


def add_microseconds(row, tiles=16):
    """Modelled, from a run of so many tiles a core: in all, then on V, MTE2 and MTE3."""
    x = np.ones(row.cores * tiles * row.tile, np.float16)
    z = np.zeros_like(x)
    with sim.Device(row.soc):
        launch = add[row.cores](x, x, z, tiles, row.tile, row.buffers, row.scalar)
    assert (z == 2).all() and not launch.warnings
    cycles = launch.cycles, *(launch.cores[0].busy[pipe] for pipe in ("V", "MTE2", "MTE3"))
    return [count / launch.soc.megahertz * ADD_ELEMENTS / x.size for count in cycles]


def read_microseconds(bursts, size, bytes_a_core=2**17):
    """Modelled, from a run of so many bytes a core."""
    with sim.Device(A2) as device:
        x = np.ones(device.cores * bytes_a_core, np.uint8)
        launch = read[device.cores](x, bytes_a_core // (bursts * size), bursts, size)
    return launch.cores[0].busy["MTE2"] / launch.soc.megahertz * READ_BYTES / x.size


def report(title, published, modelled):
    print(f"{title:<56} {published:>12,.1f} {modelled:>12,.1f} {modelled / published - 1:>+6.0%}")


if __name__ == "__main__":
    print(f"{'microseconds':<56} {'published':>12} {'modelled':>12}")
    for row in ADDS:
        title = f"Add on {row.soc}: {row.title} ({row.tile})"
        total, *busy = add_microseconds(row)
        report(title, row.microseconds, total)
        for pipe, published, modelled in zip(("V", "MTE2", "MTE3"), row.busy, busy, strict=False):
            if published:
                report(f"    {pipe}", published, modelled)
    for (bursts, size), published in READS.items():
        title = f"Read on {A2}: copies of {bursts} x {size} bytes"
        report(title, published, read_microseconds(bursts, size))
