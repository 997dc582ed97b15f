"""Queues and their event IDs, pools, and mutexes."""

import numpy as np
import pytest
from helpers.kernels import VECIN, VECOUT, Event, findings, gm, kinds, marked_line, order, queue, ub

from ascot import asc

VECCALC, GM = asc.TPosition.VECCALC, asc.TPosition.GM


def passes_through(kernel, **options):
    x, y = np.arange(64, dtype=np.float32), np.zeros(64, np.float32)
    found = kinds(kernel, x, y, **options)
    assert found or np.array_equal(x, y)
    return found


def test_what_the_scalar_pipe_waited_for_precedes_all_later_work():
    def kernel(x, y):
        tile = ub(64)
        asc.data_copy(tile, gm(x), 64)
        order(Event.MTE2_S)
        asc.data_copy(gm(y), tile, 64)

    assert passes_through(kernel, auto_sync=False) == []


@pytest.mark.parametrize(("gives_back", "expected"), [(True, []), (False, ["invalid-argument"])])
def test_an_event_has_eight_flags_at_a_time(gives_back, expected):
    def kernel():
        pipe = asc.TPipe()
        for _ in range(9):
            que = queue(pipe, VECIN, 1, 32)
            que.free_tensor(que.alloc_tensor(asc.float32))
            if gives_back:
                que.free_all_event()

    assert kinds(kernel) == expected


@pytest.mark.parametrize(("fetches", "expected"), [(True, []), (False, ["invalid-argument"])])
@pytest.mark.parametrize("event", [Event.V_MTE2, Event.MTE2_V])
def test_queues_take_event_ids(event, fetches, expected):
    def kernel():
        pipe = asc.TPipe()
        que = queue(pipe, VECIN, 1, 32)
        tile = que.alloc_tensor(asc.float32)
        que.enque(tile) if event is Event.MTE2_V else que.free_tensor(tile)
        number = pipe.fetch_event_id(event) if fetches else 0
        asc.set_flag(event, number)
        asc.wait_flag(event, number)
        if event is Event.MTE2_V:
            que.free_tensor(que.deque(asc.float32))

    assert kinds(kernel) == expected


@pytest.mark.parametrize(("positions", "expected"), [((), []), ((GM, VECIN), ["race"])])
def test_a_calculation_queue_orders_a_load_before_a_store(positions, expected):
    def kernel(x, y):
        que = queue(asc.TPipe(), VECCALC, 1, 256)
        tile = que.alloc_tensor(asc.float32)
        asc.data_copy(tile, gm(x), 64)
        que.enque(tile, *positions)
        tile = que.deque(asc.float32, *positions)
        asc.data_copy(gm(y), tile, 64)
        que.free_tensor(tile)

    assert passes_through(kernel) == expected


def test_explicit_positions_choose_each_hand_over():
    def kernel(x, y):
        pipe, que = asc.TPipe(), asc.TQueBind(VECIN, VECOUT, 1)
        pipe.init_buffer(que, 1, 256)
        tile = que.alloc_tensor(asc.float32)
        asc.data_copy(tile, gm(x), 64)
        que.enque(tile, GM, VECIN)
        tile = que.deque(asc.float32, GM, VECIN)
        asc.abs(tile, tile, 64)
        que.enque(tile, VECOUT, GM)
        tile = que.deque(asc.float32, VECOUT, GM)
        asc.data_copy(gm(y), tile, 64)
        que.free_tensor(tile)

    assert passes_through(kernel) == []


def test_an_in_place_queue_fills_in_the_tensor_that_it_is_given():
    def kernel(x, y):
        pipe, que, tile = asc.TPipe(), asc.TQueBind(VECIN, VECOUT, 0), ub(0)
        pipe.init_buffer(que, 2, 64)
        for start in range(0, 64, 16):
            que.alloc_tensor(tile)
            asc.data_copy(tile, gm(x)[start:], 16)
            que.enque(tile)
            que.deque(tile)
            asc.data_copy(gm(y)[start:], tile, 16)
            que.free_tensor(tile)

    assert passes_through(kernel) == []


def test_a_tag_stays_with_its_buffer_through_a_queue():
    def kernel():
        que = queue(asc.TPipe(), VECIN, 2, 32)
        first, second = que.alloc_tensor(asc.float32), que.alloc_tensor(asc.float32)
        first.set_user_tag(42)
        que.enque(first)
        assert (que.deque(asc.int32).get_user_tag(), second.get_user_tag()) == (42, -1)
        que.free_tensor(first)
        que.free_tensor(second)

    assert kinds(kernel) == []


def test_pools_that_share_bytes_lay_out_at_one_address():
    def kernel():
        pipe, pools, buffers = asc.TPipe(), (asc.TBufPool(), asc.TBufPool()), []
        pipe.init_buffer(asc.TBuf(), 64)
        pipe.init_buf_pool(pools[0], 128)
        pipe.init_buf_pool(pools[1], 128, pools[0])
        for owner in (*pools, pools[0], pipe):
            buffers.append(asc.TBuf())
            owner.init_buffer(buffers[-1], 64)
        assert [each.get(asc.uint8).get_phy_addr() for each in buffers] == [64, 64, 128, 192]
        pools[0].init_buffer(asc.TBuf(), 1)  # here

    (finding,) = findings(kernel)
    assert (finding.kind, finding.line) == ("ub-overflow", marked_line(kernel))


def test_a_pools_buffer_ends_with_its_reset():
    def kernel():
        pipe, pool, buffer = asc.TPipe(), asc.TBufPool(), asc.TBuf()
        pipe.init_buf_pool(pool, 64)
        pool.init_buffer(buffer, 64)
        tile = buffer.get(asc.float32)
        pool.reset()
        tile.set_value(0, 1)

    assert kinds(kernel) == ["queue"]


@pytest.mark.parametrize(
    ("ids", "soc", "expected"),
    [
        ((1, 1), "ascend950", []),
        ((1, 2), "ascend950", ["race"]),
        ((1, 1), "ascend910b", ["unsupported"]),
    ],
)
def test_a_mutex_orders_pipes(ids, soc, expected):
    def kernel(x, y):
        tile = ub(64)
        asc.mutex_lock(asc.PipeID.PIPE_MTE2, ids[0])
        asc.data_copy(tile, gm(x), 64)
        asc.mutex_unlock(asc.PipeID.PIPE_MTE2, ids[0])
        asc.mutex_lock(asc.PipeID.PIPE_MTE3, ids[1])
        asc.data_copy(gm(y), tile, 64)
        asc.mutex_unlock(asc.PipeID.PIPE_MTE3, ids[1])

    assert passes_through(kernel, soc=soc) == expected
