"""Accesses by the thousand: scattered scalars, strided copies, and loops that never end."""

import numpy as np
import pytest
from helpers.kernels import fence, filled, findings, gm, kinds, marked_line, ub
from hypothesis import given, settings
from hypothesis import strategies as st

from ascot import asc
from ascot.sim.checks import polling
from ascot.sim.checks.spans import Spans

ENTIRE = asc.CacheLine.ENTIRE_DATA_CACHE


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from([1, 70, 150, 1500]), st.integers(1, 3)), max_size=5))
def test_many_runs_at_once_agree_with_a_value_for_each_byte(puts):
    rng, origin = np.random.default_rng(0), 2**16 - 2000  # across a page boundary
    spans, model = Spans(), np.zeros(2**17, int)
    for count, value in puts:
        edges = origin + np.sort(rng.choice(4000, 2 * count, replace=False))
        runs = list(map(tuple, edges.reshape(-1, 2).tolist()))
        clashes = [i for a, b in runs for i in range(a, b) if model[i] == 2]
        found = spans.find(runs, lambda other: other == 2)
        assert (found and found[0]) == (clashes[0] if clashes else None)
        spans.put_all(runs, value)
        for start, end in runs:
            model[start:end] = value
    copied, held = Spans(), np.zeros_like(model)
    copied.update(spans, lambda value: -value)
    for start, end, value in copied.items():
        held[start:end] += value
    assert np.array_equal(held, -model)


def copy_columns(y, columns):
    tile = filled(64 * 8)
    for column in range(columns):
        asc.data_copy(gm(y)[8 * column :], tile, asc.DataCopyParams(64, 1, 0, columns - 1))


def store_and_clean(y, count):
    for i in range(count):
        gm(y).set_value(32 * i, 1)
        asc.data_cache_clean_and_invalid(ENTIRE, gm(y))


@pytest.mark.parametrize("kernel", [copy_columns, store_and_clean])
def test_the_records_looked_at_grow_linearly(kernel, monkeypatch):
    looked_at = []

    def counted(method):
        def call(*args):
            found = method(*args)
            looked_at[-1] += 1 + len(found)
            return found

        return call

    for name in ("overlapping", "items"):
        monkeypatch.setattr(Spans, name, counted(getattr(Spans, name)))
    for size in (25, 100):
        looked_at.append(0)
        assert kinds(kernel, np.zeros(size * 64 * 8, np.float32), size) == []
    assert looked_at[1] < 6 * looked_at[0]


@pytest.mark.parametrize(("extra", "expected"), [(16, []), (4, ["gm-race"]), (0, ["gm-race"])])
def test_one_clash_among_scattered_stores_is_found(extra, expected):
    def kernel(y):
        own = 32 * np.random.default_rng(0).permutation(500) + 16 * asc.get_block_idx()
        for index in [*own, extra if asc.get_block_idx() else 0]:
            gm(y).set_value(index, 1)

    assert kinds(kernel, np.zeros(32 * 500, np.int32), blocks=2) == expected


def poll_by_scalar(flag):
    while not gm(flag).get_value(0):  # here
        asc.data_cache_clean_and_invalid(ENTIRE, gm(flag))


def poll_two_scalars(flag):
    while not gm(flag).get_value(0) + gm(flag).get_value(7):  # here
        pass


def poll_by_copy(flag):
    local = filled(8, dtype=asc.int32)
    while local.get_value(0) < 2:
        asc.data_copy(local, gm(flag), 8)  # here
        fence()


@pytest.mark.parametrize("kernel", [poll_by_scalar, poll_two_scalars, poll_by_copy])
def test_polling_gm_is_a_deadlock(kernel, monkeypatch):
    monkeypatch.setattr(polling, "PATIENCE", 1000)
    (finding,) = findings(kernel, np.zeros(8, np.int32), blocks=2)
    assert (finding.kind, finding.line) == ("deadlock", marked_line(kernel))


@pytest.mark.parametrize("writes", [False, True])
def test_reading_again_is_no_polling_while_the_core_gets_on(writes, monkeypatch):
    def kernel(x):
        local = ub(8)
        for i in range(1, 300):
            asc.data_copy(local, gm(x), 8)
            fence()
            asc.data_copy(gm(x)[8:], local, 8) if writes else gm(x).get_value(8 * i)
            fence()

    monkeypatch.setattr(polling, "PATIENCE", 1000)
    assert kinds(kernel, np.zeros(2400, np.float32)) == []
