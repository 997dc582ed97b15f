"""Cores that share GM: races, the data cache, and every way of waiting for one another."""

import numpy as np
import pytest
from helpers.kernels import Event, fence, filled, findings, gm, kinds, marked_line, order, ub

from ascot import asc, sim

ENTIRE, LINE = asc.CacheLine.ENTIRE_DATA_CACHE, asc.CacheLine.SINGLE_CACHE_LINE


def zeros(size=64):
    return np.zeros(size, np.int32)


def ints(size=8, address=0):
    return ub(size, address, asc.int32)


def store(dst, value, address=4096):
    local = ints(8, address)
    asc.duplicate(local, value, 8)
    order(Event.V_MTE3)
    asc.data_copy(dst, local, 8)


def load(src):
    local = ints(8, 8192)
    asc.data_copy(local, src, 8)
    return local.get_value(0)


def flush(tensor):
    asc.data_cache_clean_and_invalid(LINE, tensor)


# Each way to raise a flag, and each way to read it.
RAISES = {
    "scalar": lambda flag: (flag.set_value(0, 1), flush(flag)),
    "past the cache": lambda flag: asc.write_gm_by_pass_dcache(flag.get_phy_addr(), 1),
    "copy": lambda flag: store(flag, 1, 2048),
}
READS = {
    "scalar": lambda flag: (flush(flag), flag.get_value(0))[1],
    "past the cache": lambda flag: asc.read_gm_by_pass_dcache(flag.get_phy_addr()),
    "copy": load,
}


@pytest.mark.parametrize("producer", [0, 1])
@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("how", RAISES)
@pytest.mark.parametrize(("drains", "expected"), [(True, []), (False, ["gm-race"])])
def test_a_flag_in_gm_orders_what_had_finished_before_it(producer, read, how, drains, expected):
    def kernel(flag, data, out):
        if asc.get_block_idx() == producer:
            store(gm(data), 7)
            if drains:
                fence()
            RAISES[how](gm(flag))
        else:
            while not READS[read](gm(flag)):
                pass
            gm(out).set_value(0, load(gm(data)))

    out = zeros()
    assert kinds(kernel, zeros(), zeros(), out, blocks=2) == expected
    assert not drains or out[0] == 7


def test_a_flag_that_is_read_once_is_a_race():
    def kernel(flag):
        if asc.get_block_idx() == 0:
            RAISES["scalar"](gm(flag))
        else:
            gm(flag).get_value(0)  # here

    (finding,) = findings(kernel, zeros(), blocks=2)
    assert (finding.kind, finding.line) == ("gm-race", marked_line(kernel))


@pytest.mark.parametrize("descending", [False, True])
def test_cores_pass_a_turn_along(descending):
    def kernel(flags, total):
        last = asc.get_block_num() - 1
        place = last - asc.get_block_idx() if descending else asc.get_block_idx()
        while place and not READS["scalar"](gm(flags)[16 * place - 16 :]):
            pass
        store(gm(total), 10 * load(gm(total)) + asc.get_block_idx() + 1)
        fence()
        RAISES["scalar"](gm(flags)[16 * place :])

    total = zeros()
    assert kinds(kernel, zeros(), total, blocks=4) == []
    assert total[0] == (4321 if descending else 1234)


def test_a_write_races_with_another_cores_earlier_read():
    def kernel(x):
        if asc.get_block_idx() == 0:
            load(gm(x))
        else:
            store(gm(x)[7:], 1)

    assert kinds(kernel, zeros(), blocks=2) == ["gm-race"]


@pytest.mark.parametrize(("flushes", "expected"), [(True, []), (False, ["stale-cache"])])
def test_a_line_that_was_read_goes_stale(flushes, expected):
    def kernel(x):
        is_reader = asc.get_block_idx() == 0
        if is_reader:
            gm(x).get_value(0)
        asc.sync_all()
        if not is_reader:
            store(gm(x), 5)
        asc.sync_all()
        if is_reader and flushes:
            asc.data_cache_clean_and_invalid(ENTIRE, gm(x))
        if is_reader:
            gm(x).get_value(0)

    assert kinds(kernel, zeros(), blocks=2) == expected


@pytest.mark.parametrize("scalar_core", [0, 1])
@pytest.mark.parametrize(("start", "expected"), [(8, ["gm-race"]), (16, [])])
def test_a_scalars_line_is_written_back_whole(scalar_core, start, expected):
    def kernel(x):
        if asc.get_block_idx() == scalar_core:
            gm(x).set_value(0, 1)
        else:
            store(gm(x)[start:], 2)

    assert kinds(kernel, zeros(), blocks=2) == expected


@pytest.mark.parametrize(
    ("values", "allow", "stops"),
    [
        ((3, 3), [], True),
        ((3, 3), ["redundant-store"], False),
        ((3, 4), ["redundant-store"], True),
        ((3, 4), ["gm-race"], False),
    ],
)
def test_only_equal_bytes_are_a_redundant_store(values, allow, stops):
    def kernel(x):
        store(gm(x), values[asc.get_block_idx()])

    (finding,) = findings(kernel, zeros(), blocks=2, allow=allow)
    assert (finding.kind, finding.allowed) == ("gm-race", not stops)


@pytest.mark.parametrize("producer", [0, 1])
@pytest.mark.parametrize(("sets", "expected"), [(True, []), (False, ["deadlock"])])
def test_ib_wait_follows_ib_set(producer, sets, expected):
    def kernel(flags, data, out):
        if asc.get_block_idx() == producer:
            store(gm(data), 9)
            if sets:
                asc.ib_set(gm(flags), ints(), producer, 1)
        else:
            asc.ib_wait(gm(flags), ints(), producer, 1)
            store(gm(out), load(gm(data)))

    flags, out = zeros(), zeros()
    assert kinds(kernel, flags, zeros(), out, blocks=2) == expected
    assert out[0] == 9 * sets
    assert not flags.any()


def test_wait_pre_block_gives_turns_in_order_round_after_round():
    def kernel(flags, total):
        workspaces = gm(flags), ints(32)
        asc.init_determine_compute_workspace(*workspaces)
        for _ in range(2):
            asc.wait_pre_block(*workspaces)
            store(gm(total), 10 * load(gm(total)) + asc.get_block_idx() + 1)
            asc.notify_next_block(*workspaces)

    total = zeros()
    assert kinds(kernel, zeros(), total, blocks=3) == []
    assert total[0] == 123123


@pytest.mark.parametrize(("pipe", "expected"), [("PIPE_MTE3", []), ("PIPE_V", ["gm-race"])])
def test_a_cross_core_flag_vouches_for_its_own_pipe(pipe, expected):
    def kernel(x):
        store(gm(x)[8 * asc.get_block_idx() :], asc.get_block_idx() + 1)
        asc.cross_core_set_flag(3, 0, asc.PipeID[pipe])
        asc.cross_core_wait_flag(3)
        assert load(gm(x)[8 - 8 * asc.get_block_idx() :]) == 2 - asc.get_block_idx()

    assert kinds(kernel, zeros(), blocks=2) == expected


def test_cores_that_wait_for_each_other_are_a_deadlock():
    def kernel(flags):
        block = asc.get_block_idx()
        asc.ib_wait(gm(flags), ints(), 1 - block, 0)  # here
        asc.ib_set(gm(flags), ints(), block, 0)

    (finding,) = findings(kernel, zeros(), blocks=2)
    assert (finding.kind, finding.line) == ("deadlock", marked_line(kernel))


def test_the_software_barrier_overwrites_both_workspaces():
    def kernel(flags):
        kept = filled(16, 0, asc.int32)
        asc.sync_all(gm(flags), kept)
        kept.get_value(0)

    assert kinds(kernel, zeros(), blocks=2) == ["uninitialized"]
    flags = zeros()
    assert kinds(lambda x: asc.sync_all(gm(x), ints(16)), flags, blocks=2) == []
    assert flags.any()
    data = np.arange(64, dtype=np.int32)
    assert kinds(lambda x: asc.sync_all(gm(x), ints(16)), data, blocks=2) == ["invalid-argument"]


@pytest.mark.parametrize(
    ("switch_on", "combine"),
    [(asc.set_atomic_add, sum), (asc.set_atomic_max, max), (asc.set_atomic_min, min)],
)
def test_atomic_copies_combine_the_cores_values(switch_on, combine):
    def kernel(x):
        switch_on(asc.int32)
        store(gm(x), 5 * asc.get_block_idx() - 4)
        asc.set_atomic_none()

    x = np.arange(-8, 24, 4, dtype=np.int32)
    expected = [combine([old, -4, 1, 6, 11]) for old in x]
    assert kinds(kernel, x, blocks=4) == []
    assert x.tolist() == expected


def test_an_atomic_mode_that_stays_on_leaks_and_spoils_the_next_copy():
    def kernel(x):
        asc.set_atomic_add(asc.int32)  # here
        store(gm(x), 1)

    x = np.full(8, 10, np.int32)
    (finding,) = findings(kernel, x)
    assert (finding.kind, finding.line) == ("leak", marked_line(kernel))
    assert x.tolist() == [11] * 8


def test_an_atomic_races_with_another_cores_plain_store():
    def kernel(x):
        if asc.get_block_idx():
            asc.set_atomic_add(asc.int32)
        store(gm(x), 0)
        asc.set_atomic_none()

    assert kinds(kernel, zeros(), blocks=2) == ["gm-race"]


def test_scalar_atomics_hand_out_tickets_and_can_be_waited_on():
    def kernel(counter, tickets):
        store(gm(tickets)[8 * asc.get_block_idx() :], asc.atomic_add(counter, 1))
        fence()
        asc.atomic_add(counter + 16, 1)
        while asc.atomic_add(counter + 16, 0) < 3:
            pass
        assert sorted(load(gm(tickets)[8 * block :]) for block in range(3)) == [0, 1, 2]

    assert kinds(kernel, zeros(), zeros(), blocks=3, soc="ascend950") == []
    assert kinds(kernel, zeros(), zeros(), blocks=3) == ["unsupported"]


def test_runs_with_waits_are_deterministic():
    def kernel(flags, log):
        block = asc.get_block_idx()
        RAISES["scalar"](gm(flags)[16 * block :])
        while not READS["scalar"](gm(flags)[16 * ((block + 1) % 4) :]):
            pass
        log.append(block)

    logs = [[] for _ in range(3)]
    for log in logs:
        with sim.Device():
            asc.jit(lambda flags, log=log: kernel(flags, log))[4](zeros())
    assert sorted(logs[0]) == [0, 1, 2, 3]
    assert logs[0] == logs[1] == logs[2]


def test_a_loop_that_only_copies_is_not_waiting():
    def kernel(x, rounds, rows):
        tile = filled(8)
        if rows == 1 and asc.get_block_idx() == 0:
            return asc.data_copy(gm(x), tile, 8)
        for number in range(rounds * rows):
            asc.data_copy(tile, gm(x)[number % rows * 8 :], 8)
            fence()

    x = np.zeros(800, np.float32)
    assert kinds(kernel, x, 100, 1, blocks=2) == ["gm-race"]
    assert kinds(kernel, x, 1100, 100) == []
