"""Accesses by the thousand: scattered scalars, strided copies, and loops that never end."""

import numpy as np
import pytest
from helpers.kernels import fence, filled, findings, gm, kinds, marked_line, ub

from ascot import asc
from ascot.sim import grid

ENTIRE = asc.CacheLine.ENTIRE_DATA_CACHE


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
    monkeypatch.setattr(grid, "PATIENCE", 1000)
    (finding,) = findings(kernel, np.zeros(8, np.int32), blocks=2)
    assert (finding.kind, finding.line) == ("deadlock", marked_line(kernel))


@pytest.mark.parametrize("writes", [False, True])
def test_reading_again_is_no_polling_while_the_core_gets_on(writes, monkeypatch):
    def kernel(x):
        local = ub(8)
        for i in range(1, 300):
            asc.data_copy(local, gm(x), 8)
            fence()
            asc.data_copy(gm(x)[8 * i :], local, 8) if writes else gm(x).get_value(8 * i)
            fence()

    monkeypatch.setattr(grid, "PATIENCE", 1000)
    assert kinds(kernel, np.zeros(2400, np.float32)) == []
