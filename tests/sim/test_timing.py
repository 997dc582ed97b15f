"""The timing model on kernels small enough to time by hand, and on Huawei's published Add."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers.kernels import VECIN, Event, fence, gm, order, queue, ub

from ascot import asc, sim
from ascot.tools.profile.summary import Summary

PUBLISHED = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "timing_model.py"))
# 8 KB is 2048 float32, or 32 repeats.
TILE = 2048
LATENCY = 190
LOAD, STORE, VECTOR = 8192 / 32 + LATENCY, 8192 / 86 + LATENCY, 22 + 32
ACCESS = 34 / 3
# 1.5 TB/s at 1800 MHz.
CHIP = 1500 / 1.8


def launch(kernel, blocks=1, soc="ascend910b", **options):
    with sim.Device(soc, **options):
        return asc.jit(kernel)[blocks](np.ones(4 * TILE * blocks, np.float32))


def load(x, number=0):
    """Into the `number`th tile of UB, from a range of GM that no other block uses."""
    tile = ub(TILE, 4 * TILE * number)
    asc.data_copy(tile, gm(x + (4 * asc.get_block_idx() + number) * TILE), TILE)
    return tile


def spin(repeats=32):
    asc.duplicate(ub(64 * repeats, 65536), 0, 64 * repeats)


def in_series(x):
    tile = load(x)
    order(Event.MTE2_V)
    asc.abs(tile, tile, TILE)
    order(Event.V_MTE3)
    asc.data_copy(gm(x + TILE), tile, TILE)


def test_events_put_pipes_in_series():
    (core,) = launch(in_series).cores
    assert core.cycles == round(LOAD + VECTOR + STORE)
    assert core.busy == {"S": 0, "V": VECTOR, "MTE2": LOAD, "MTE3": round(STORE)}


def independent_pipes(x):
    load(x)
    spin()


def two_loads(x):
    load(x)
    load(x, 1)


def two_loads_with_a_barrier(x):
    load(x)
    asc.pipe_barrier(asc.PipeID.PIPE_MTE2)
    load(x, 1)


def barrier_on_all_pipes(x):
    load(x)
    fence()
    spin()


def flag_set_before_later_work(x):
    load(x)
    asc.set_flag(Event.MTE2_V, 0)
    load(x, 1)
    asc.wait_flag(Event.MTE2_V, 0)
    spin(500)


def wait_passed_on_by_an_idle_pipe(x):
    load(x)
    order(Event.MTE2_MTE3)
    order(Event.MTE3_V)
    spin()


def scalar_read_of_the_first_load(x):
    first, _ = load(x), load(x, 1)
    for index in range(30):
        first.get_value(index)


def scalar_stall_delays_later_work(x):
    load(x).get_value(0)
    spin()


def scalar_write_after_a_vector_read(x):
    tile = load(x)
    order(Event.MTE2_V)
    asc.abs(ub(TILE, 65536), tile, TILE)
    tile.set_value(0, 1)


def scalar_work_elsewhere(x):
    load(x)
    ub(8, 65536).set_value(0, 1)


def scalar_read_of_a_store(x):
    in_series(x)
    gm(x).get_value(TILE)


def tiny_copies(x):
    for number in range(10):
        asc.data_copy(ub(8, 32 * number), gm(x), 8)


def bursts_take_whole_blocks(x):
    asc.data_copy_pad(ub(TILE), gm(x), asc.DataCopyExtParams(256, 4, 4, 0, 0))


def gather_mask_stalls_the_scalar_unit(x):
    tile = ub(TILE, 65536)
    asc.gather_mask(tile, tile, 1, True, TILE, asc.GatherMaskParams(1, 1, 8, 8))
    load(x)


BY_HAND = {
    independent_pipes: LOAD,
    two_loads: 2 * LOAD - LATENCY,
    two_loads_with_a_barrier: 2 * LOAD,
    barrier_on_all_pipes: LOAD + VECTOR,
    flag_set_before_later_work: LOAD + 22 + 500,
    wait_passed_on_by_an_idle_pipe: LOAD + VECTOR,
    scalar_read_of_the_first_load: LOAD + 340,
    scalar_stall_delays_later_work: LOAD + ACCESS + VECTOR,
    scalar_write_after_a_vector_read: LOAD + VECTOR + ACCESS,
    scalar_work_elsewhere: LOAD,
    scalar_read_of_a_store: LOAD + VECTOR + STORE + ACCESS,
    tiny_copies: 10 * 21 + LATENCY,
    bursts_take_whole_blocks: LOAD,
    gather_mask_stalls_the_scalar_unit: 22 + 2 * 32 + LOAD,
}


@pytest.mark.parametrize("kernel", BY_HAND)
def test_cycles_worked_out_by_hand(kernel):
    assert launch(kernel).cycles == round(BY_HAND[kernel])


def test_a_written_event_costs_what_auto_sync_does():
    def written(x):
        tile = load(x)
        order(Event.MTE2_S)
        tile.get_value(0)
        spin()

    assert launch(written, auto_sync=False).cycles == round(LOAD + ACCESS + VECTOR)


@pytest.mark.parametrize(
    ("instruction", "cycles"),
    [
        (lambda y, x: asc.add(y, x, x, TILE), 32),
        (lambda y, x: asc.add(y, x, x, 65), 2),
        (lambda y, x: asc.exp(y, x, TILE), TILE / 32),
        (lambda y, x: asc.whole_reduce_sum(y, x, 64, 32, 1, 1, 8), 7 * 32),
        (lambda y, x: asc.gather(y, x, x.reinterpret_cast(asc.uint32), 0, TILE), TILE / 5),
    ],
)
def test_vector_rates_are_huaweis(instruction, cycles):
    assert launch(lambda x: instruction(ub(TILE), ub(TILE, 65536))).cycles == round(22 + cycles)


def test_cores_share_the_bandwidth_once_they_exceed_it():
    assert launch(load, 26).cycles == LOAD
    assert launch(load, 48).cycles == round(48 * 8192 / CHIP + LATENCY)
    assert launch(load, 64, "ascend950").cycles == round(64 * 8192 / (1600 / 1.65) + LATENCY)


def test_loads_and_stores_are_slowed_by_the_same_factor():
    def kernel(x):
        core = asc.get_block_idx()
        if core < 20:
            load(x)
        else:
            asc.duplicate(ub(TILE), 0, TILE)
            order(Event.V_MTE3)
            asc.data_copy(gm(x + 4 * core * TILE), ub(TILE), TILE)

    cores = launch(kernel, 30).cores
    assert cores[-1].cycles == round(
        VECTOR + 8192 / 86 * (20 * 32 + 10 * 86 * 0.75) / CHIP + LATENCY
    )
    assert cores[0].cycles == round(LOAD + 8192 / 86 * ((20 * 32 + 10 * 86 * 0.75) / CHIP - 1))


def test_an_idle_core_takes_no_bandwidth():
    record = launch(lambda x: asc.get_block_idx() == 5 and load(x), 48)
    assert [core.cycles for core in record.cores] == [0] * 5 + [LOAD] + [0] * 42


def test_a_copy_speeds_up_when_the_others_end():
    def kernel(x):
        load(x)
        if asc.get_block_idx() == 0:
            load(x, 1)

    assert launch(kernel, 48).cycles == round(48 * 8192 / CHIP + LOAD)


def test_extra_blocks_wait_for_a_core():
    record = launch(load, 5, cores=2)
    assert [core.cycles for core in record.cores] == [3 * LOAD, 2 * LOAD]


def test_sync_all_waits_for_the_slowest_core():
    def kernel(x):
        spin(100 * (asc.get_block_idx() + 1))
        asc.sync_all()
        spin(100 * (3 - asc.get_block_idx()))

    released = 322 + 2 * LATENCY
    assert [core.cycles - released for core in launch(kernel, 3).cores] == [322, 222, 122]


def test_a_second_buffer_hides_the_loads():
    def cycles(buffers):
        def kernel(x):
            pipe = asc.TPipe()
            inputs = queue(pipe, VECIN, buffers, 4 * TILE)
            for number in range(4):
                tile = inputs.alloc_tensor(asc.float32)
                asc.data_copy(tile, gm(x + number * TILE), TILE)
                inputs.enque(tile)
                tile = inputs.deque(asc.float32)
                spin(478)
                inputs.free_tensor(tile)

        return launch(kernel).cycles

    assert (cycles(1), cycles(2)) == (4 * (LOAD + 500), LOAD + 4 * 500)


def test_a_failed_launch_has_the_time_of_what_ran():
    def kernel(x):
        spin()
        if asc.get_block_idx() == 0:
            asc.sync_all()

    with sim.Device() as device, pytest.raises(sim.KernelError, match="deadlock"):
        asc.jit(kernel)[2](None)
    assert device.launches[0].cycles == VECTOR


@pytest.mark.parametrize("row", PUBLISHED["ADDS"], ids=lambda row: f"{row.soc} {row.title}")
def test_huaweis_add_timings_are_reproduced_within_a_fifth(row):
    modelled, vector, *_ = PUBLISHED["add_microseconds"](row, 2 if row.scalar else 6)
    assert modelled == pytest.approx(row.microseconds, rel=0.2)
    if not row.scalar:
        assert vector == pytest.approx(row.busy[0], rel=0.15)


@pytest.mark.parametrize("title", PUBLISHED["BANKS"])
def test_huaweis_bank_conflicts_are_reproduced_within_a_tenth(title):
    *layout, published = PUBLISHED["BANKS"][title]
    assert PUBLISHED["bank_ticks"](*layout) == pytest.approx(published, rel=0.1)


@pytest.mark.parametrize(("stride", "published"), PUBLISHED["FRACTALS"].items())
def test_huaweis_change_of_layout_is_reproduced(stride, published):
    total, vector = PUBLISHED["fractal_microseconds"](stride, 8)
    assert total == pytest.approx(published[0], rel=0.2)
    assert vector == pytest.approx(published[1], rel=0.15)


def fill(stride):
    return lambda x: asc.duplicate(ub(8192), 0, 64, 4, stride, 1)


def transpose_rows(pitch):
    def kernel(x):
        src, dst = ub(8192, 0, asc.half), ub(256, 65536, asc.half)
        rows, columns = [src[pitch * i :] for i in range(16)], [dst[16 * i :] for i in range(16)]
        asc.trans_data_to_5hd(columns, rows, asc.TransDataTo5HDParams())

    return kernel


@pytest.mark.parametrize(
    ("kernel", "soc", "cycles", "kind"),
    [
        (fill(17), "910b", 4, ""),
        (fill(8), "910b", 4 * 4, "write-write"),
        (fill(16), "910b", 4 * 8, "write-write"),
        (fill(2), "910b", 4, ""),
        (fill(2), "950", 4 * 2, "write-write"),
        (
            lambda x: asc.mul(ub(TILE, 65536), ub(TILE), ub(TILE, 8192), TILE),
            "910b",
            64,
            "read-read",
        ),
        (lambda x: asc.mul(ub(TILE, 65536), ub(TILE), ub(TILE, 8448), TILE), "910b", 32, ""),
        (lambda x: asc.div(ub(TILE, 65536), ub(TILE), ub(TILE, 8192), TILE), "910b", 64, ""),
        (lambda x: asc.mul(ub(TILE, 65536), ub(TILE), ub(TILE, 8448), TILE), "950", 64, ""),
        (transpose_rows(256), "910b", 16, "read-read"),
        (transpose_rows(272), "910b", 2, ""),
    ],
)
def test_a_line_is_charged_for_the_conflicts_that_it_could_avoid(kernel, soc, cycles, kind):
    summary = Summary(launch(kernel, soc=soc))
    assert summary.cycles == 22 + cycles
    assert [line.conflict for line in summary.conflicted_lines] == [kind] * bool(kind)


def test_a_flag_holds_up_only_the_core_that_waits_for_it():
    def kernel(x):
        core, flags = asc.get_block_idx(), gm(x.reinterpret_cast(asc.int32))
        if core == 0:
            spin(478)
            asc.ib_set(flags, ub(8, 0, asc.int32), 0, 0)
        elif core == 1:
            asc.ib_wait(flags, ub(8, 0, asc.int32), 0, 0)
        spin()

    with sim.Device():
        cores = asc.jit(kernel)[3](np.zeros(64, np.float32)).cores
    assert [core.cycles - VECTOR for core in cores] == [500, 500 + 2 * LATENCY, 0]


def test_a_cross_core_flag_follows_its_own_pipe():
    def kernel(x):
        if asc.get_block_idx() == 0:
            load(x)
            spin(450)
            spin(428)
        asc.cross_core_set_flag(0, 0, asc.PipeID.PIPE_MTE2)
        asc.cross_core_wait_flag(0)

    assert [core.cycles for core in launch(kernel, 2).cores] == [922, LOAD + 2 * LATENCY]
