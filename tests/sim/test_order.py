"""Happens-before order: mutations of correct kernels, and random programs against a graph."""

import numpy as np
import pytest
from helpers.kernels import VECIN, VECOUT, Event, filled, gm, kinds, order, ub

from ascot import asc

TILE, TILES, BLOCKS = 64, 4, 2
SIZE = TILE * TILES * BLOCKS


def pipeline(x, y, sums, omitted):
    """y = 2|x| + first(tile), double buffered by hand; then every core sums both cores' results."""

    def sync(name, call, *args):
        if name != omitted:
            call(*args)

    inputs, outputs, doubled = ub(2 * TILE), ub(2 * TILE, 1024), ub(TILE, 2048)
    block = asc.get_block_idx()
    for tile in range(TILES):
        half, start = tile % 2, (block * TILES + tile) * TILE
        a, b = inputs[half * TILE :], outputs[half * TILE :]
        if tile >= 2:
            sync("V_MTE2", asc.wait_flag, Event.V_MTE2, half)
        asc.data_copy(a, gm(x)[start:], TILE)
        sync("MTE2_V", order, Event.MTE2_V)
        sync("barrier before reuse", asc.pipe_barrier, asc.PipeID.PIPE_V)
        asc.add(doubled, a, a, TILE)
        if tile < TILES - 2:
            sync("V_MTE2", asc.set_flag, Event.V_MTE2, half)
        if tile >= 2:
            sync("MTE3_V", asc.wait_flag, Event.MTE3_V, half)
        sync("barrier before use", asc.pipe_barrier, asc.PipeID.PIPE_V)
        asc.abs(b, doubled, TILE)
        sync("V_MTE3", order, Event.V_MTE3)
        asc.data_copy(gm(y)[start:], b, TILE)
        if tile < TILES - 2:
            sync("MTE3_V", asc.set_flag, Event.MTE3_V, half)
    sync("sync_all", asc.sync_all)
    everything, total, result = ub(SIZE, 4096), ub(8, 8192), ub(8, 8224)
    asc.data_copy(everything, gm(y), SIZE)
    sync("second MTE2_V", order, Event.MTE2_V)
    asc.whole_reduce_sum(everything, everything, 64, SIZE // 64, 1, 1, 8)
    asc.pipe_barrier(asc.PipeID.PIPE_V)
    asc.whole_reduce_sum(total, everything, SIZE // 64, 1, 1, 1, 8)
    sync("V_S", order, Event.V_S)
    result.set_value(0, total.get_value(0))
    sync("S_MTE3", order, Event.S_MTE3)
    asc.data_copy_pad(gm(sums)[block:], result, asc.DataCopyExtParams(1, 4))


ALWAYS_NEEDED = ["V_MTE2", "MTE2_V", "MTE3_V", "V_MTE3", "sync_all", "second MTE2_V"]
SUPPLIED_BY_THE_COMPILER = ["barrier before reuse", "barrier before use", "V_S", "S_MTE3"]


@pytest.mark.parametrize("auto_sync", [True, False])
@pytest.mark.parametrize("omitted", [None, *ALWAYS_NEEDED, *SUPPLIED_BY_THE_COMPILER])
def test_removing_any_needed_synchronisation_is_found(omitted, auto_sync):
    x = np.arange(SIZE, dtype=np.float32) - 100
    y, sums = np.zeros_like(x), np.zeros(BLOCKS, np.float32)
    found = kinds(pipeline, x, y, sums, omitted, blocks=BLOCKS, auto_sync=auto_sync)
    if omitted is None or (auto_sync and omitted in SUPPLIED_BY_THE_COMPILER):
        assert found == []
        assert sums.tolist() == [2 * sum(abs(i - 100) for i in range(SIZE))] * BLOCKS
    else:
        assert found == ["race"]


@pytest.mark.parametrize(
    ("reduce", "arguments", "soc", "found"),
    [
        (asc.reduce_sum, (200,), "ascend910b", []),
        (asc.reduce_sum, (200,), "ascend310p", []),
        (asc.reduce_sum, (64, 64, 8), "ascend910b", []),
        (asc.reduce_max, (8,), "ascend910b", []),
        (asc.reduce_min, (65, True), "ascend910b", []),
        (asc.reduce_sum, (64, 65, 8), "ascend910b", ["race"]),
        (asc.reduce_max, (64, True), "ascend910b", ["race"]),
        (asc.reduce_sum, (200,), "ascend950", ["race"]),
    ],
)
def test_a_total_that_the_scalar_unit_stores_needs_no_event(reduce, arguments, soc, found):
    def kernel(y):
        total = filled(8)
        reduce(total, filled(65 * 64, 1024), ub(256, 32768), *arguments)
        asc.data_copy(gm(y), total, 8)

    assert kinds(kernel, np.zeros(8, np.float32), soc=soc, auto_sync=False) == found


@pytest.mark.parametrize(("bound", "found"), [(True, []), (False, ["race"])])
def test_only_a_bound_queue_orders_copy_in_before_copy_out(bound, found):
    def kernel(x, y):
        pipe = asc.TPipe()
        que = asc.TQueBind(VECIN, VECOUT, 1) if bound else asc.TQue(VECOUT, 1)
        pipe.init_buffer(que, 2, 32)
        for start in range(0, 64, 8):
            a = que.alloc_tensor(x.dtype)
            asc.data_copy(a, gm(x)[start:], 8)
            que.enque(a)
            a = que.deque(x.dtype)
            asc.data_copy(gm(y)[start:], a, 8)
            que.free_tensor(a)

    assert kinds(kernel, np.ones(64, np.float32), np.ones(64, np.float32)) == found


@pytest.mark.parametrize(("first", "found"), [(8, []), (0, ["race"])])
def test_interleaved_lanes_do_not_race(first, found):
    def kernel(x):
        a = ub(1024)
        asc.data_copy(a, gm(x), asc.DataCopyParams(64, 1, 0, 1))  # the even blocks
        asc.duplicate(a[first:], 0, 64, 7, 2, 16)

    assert kinds(kernel, np.ones(512, np.float32)) == found


@pytest.mark.parametrize(("shift", "found"), [(0, []), (1, ["gm-race"])])
def test_arguments_that_share_memory_are_checked_as_one(shift, found):
    def kernel(x, y):
        a, start = filled(8), asc.get_block_idx() * 8
        asc.data_copy(a, gm(x)[start:], 8)
        order(Event.MTE2_MTE3)
        asc.data_copy(gm(y)[start:], a, 8)

    x = np.ones(32, np.float32)
    assert kinds(kernel, x, x[shift:], blocks=2) == found
