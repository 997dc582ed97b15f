"""The timing model beside Huawei's published timings: python benchmarks/timing_model.py

The figures are from the add_high_performance, data_copy, bank_conflict_ub and bank_conflict_nd2nz
examples of CANN's asc-devkit. Each kernel here does the same work on a part of the data, and its
modelled time is scaled up.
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
    past_l2: bool = False
    gap: int = 0  # bytes of UB between the two inputs


ADDS = (
    Add("1 core, scalar loop", A2, 1, 4096, 1, 1_239_689, (0, 5916, 2485), scalar=True),
    Add("1 core, vector", A2, 1, 4096, 1, 6909.6, (761.7, 6209, 2613)),
    Add("all cores", A2, 48, 4096, 1, 306.6, (15.9, 215.5, 54.3)),
    Add("all cores, long copies", A2, 48, 16384, 1, 268.5, (12.8, 184.4, 57.4)),
    Add("+ double buffer", A2, 48, 16384, 2, 264.0, (12.8, 250.5, 85.0)),
    Add("+ loads past L2", A2, 48, 16384, 2, 187.7, (12.8, 176.0, 160.3), past_l2=True),
    Add("+ no bank conflict", A2, 48, 16256, 2, 184.5, (6.95, 171.6, 121.4), past_l2=True, gap=256),
    Add("1 core, scalar loop", A950, 1, 4096, 1, 1_228_475, scalar=True),
    Add("1 core, vector", A950, 1, 4096, 1, 8924, (943.4,)),
    Add("all cores", A950, 64, 4096, 1, 310.5, (15.5,)),
    Add("all cores, long copies", A950, 64, 21760, 1, 251.7, (11.1,)),
    # Six tiles of 21,760 do not fit the 248 KB that the simulated 950 has.
    Add("+ double buffer", A950, 64, 21120, 2, 247.7, (11.0,)),
    Add("+ loads past L2", A950, 64, 21120, 2, 182.0, (11.0,), past_l2=True),
)
# A float32 Add of 64 repeats, 1000 times: the addresses of src0, src1 and dst, src0's block and
# repeat strides, and the ticks of a 50 MHz clock. The chip's own is taken to be 1800 MHz.
CYCLES_PER_TICK = 36
BANKS = {
    "no conflict": (0, 0x10100, 0x20000, 1, 8, 2390),
    "sources in one bank": (0, 0x4000, 0x10000, 1, 8, 4167),
    "sources in one group": (0, 0x10000, 0x14100, 1, 8, 4167),
    "dst in step with src0": (0, 0x10100, 0x4000, 1, 8, 2389),
    "dst one block out of step": (0, 0x10100, 0x4020, 1, 8, 3751),
    "in place": (0, 0x10100, 0x10100, 1, 8, 2390),
    "src0 broadcast, stride 1": (0, 0x10100, 0x10100, 0, 1, 3584),
    "src0 broadcast, stride 8": (0, 0x10100, 0x10100, 0, 8, 2389),
}
# ND to NZ of 8192 x 8192 float16 on an A2, by the block stride: microseconds in all, and of V.
FRACTALS = {144: (151.4, 47.79), 145: (144.0, 7.133)}
ROWS, COLUMNS = 144, 128
# (bursts a copy, bytes a burst) -> the microseconds of MTE2, on 48 cores of an A2
READS = {(1, 128): 548.2, (64, 128): 220.8, (64, 2048): 202.7}


@asc.jit
def add(x, y, z, tiles, tile, buffers, scalar, past_l2, gap):
    x_gm, y_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor(), asc.GlobalTensor()
    pipe = asc.TPipe()
    x_queue, y_queue = asc.TQue(asc.TPosition.VECIN), asc.TQue(asc.TPosition.VECIN)
    z_queue = asc.TQue(asc.TPosition.VECOUT)
    for tensor, pointer, queue in ((x_gm, x, x_queue), (y_gm, y, y_queue), (z_gm, z, z_queue)):
        tensor.set_global_buffer(pointer + asc.get_block_idx() * tiles * tile)
        pipe.init_buffer(queue, buffers, tile * asc.half.sizeof())
        if gap and queue is x_queue:
            pipe.init_buffer(asc.TBuf(), gap)
        if past_l2 and queue is not z_queue:
            tensor.set_l2_cache_hint(asc.CacheMode.CACHE_MODE_DISABLE)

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


@asc.jit
def add_in_ub(src0, src1, dst, block_stride, repeat_stride):
    places = src0, src1, dst
    a, b, c = (asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, at, 4096) for at in places)
    asc.add(c, a, b, 64, 64, asc.BinaryRepeatParams(1, block_stride, 1, 8, repeat_stride, 8))


@asc.jit
def to_fractals(x, z, tiles, stride):
    """Each row's 8 blocks go to 8 columns, which start `stride` blocks apart in UB."""
    x_gm, z_gm, size = asc.GlobalTensor(), asc.GlobalTensor(), ROWS * COLUMNS
    pipe, rows, columns = asc.TPipe(), asc.TQue(asc.TPosition.VECIN), asc.TQue(asc.TPosition.VECOUT)
    x_gm.set_global_buffer(x + asc.get_block_idx() * tiles * size)
    z_gm.set_global_buffer(z + asc.get_block_idx() * tiles * size)
    pipe.init_buffer(rows, 2, size * asc.half.sizeof())
    pipe.init_buffer(columns, 2, stride * COLUMNS * asc.half.sizeof())
    for start in range(0, tiles * size, size):
        source = rows.alloc_tensor(asc.half)
        asc.data_copy(source, x_gm[start:], size)
        rows.enque(source)
        source, result = rows.deque(asc.half), columns.alloc_tensor(asc.half)
        asc.copy(result, source, COLUMNS, ROWS, asc.CopyRepeatParams(stride, 1, 1, 8))
        rows.free_tensor(source)
        columns.enque(result)
        result = columns.deque(asc.half)
        asc.data_copy(z_gm[start:], result, asc.DataCopyParams(8, ROWS, stride - ROWS, 0))
        columns.free_tensor(result)


def bank_ticks(*layout):
    """Modelled, for 1000 instructions."""
    with sim.Device(A2):
        return add_in_ub[1](*layout).cycles * 1000 / CYCLES_PER_TICK


def fractal_microseconds(stride, tiles=16):
    """Modelled, from a run of so many tiles a core: in all, and then on V."""
    with sim.Device(A2) as device:
        x = np.ones(device.cores * tiles * ROWS * COLUMNS, np.float16)
        launch = to_fractals[device.cores](x, np.zeros_like(x), tiles, stride)
    cycles = launch.cycles, launch.cores[0].busy["V"]
    return [count / launch.soc.megahertz * ADD_ELEMENTS / x.size for count in cycles]


def add_microseconds(row, tiles=16):
    """Modelled, from a run of so many tiles a core: in all, then on V, MTE2 and MTE3."""
    x = np.ones(row.cores * tiles * row.tile, np.float16)
    z = np.zeros_like(x)
    with sim.Device(row.soc):
        options = row.buffers, row.scalar, row.past_l2, row.gap
        launch = add[row.cores](x, x.copy(), z, tiles, row.tile, *options)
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
    for stride, published in FRACTALS.items():
        titles = f"ND to NZ on {A2}: block stride {stride}", "    V"
        for row in zip(titles, published, fractal_microseconds(stride), strict=True):
            report(*row)
    for title, (*layout, published) in BANKS.items():
        report(f"Add in UB, in ticks: {title}", published, bank_ticks(*layout))
