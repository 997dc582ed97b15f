"""The API's constraints, and how "never written" follows each lane."""

import numpy as np
import pytest
from helpers.kernels import VECIN, VECOUT, Event, fence, filled, gm, in_ub, kinds, queue, ub

from ascot import asc

UNARY, BINARY = asc.UnaryRepeatParams, asc.BinaryRepeatParams
NONE = asc.RoundMode.CAST_NONE
SCALAR_MODE = asc.SelMode.VSEL_TENSOR_SCALAR_MODE


def halves(tensor):
    return tensor.reinterpret_cast(asc.float16)


# Each call gets `a` and `b`, 256 float32 ones each, and `x`, as many in GM.
CALLS = {
    None: [
        lambda a, b, x: asc.add(a, a, a, 256),
        lambda a, b, x: asc.add(a, a, a[32:], 32),
        lambda a, b, x: asc.abs(a, a[64:], 192),
        lambda a, b, x: asc.abs(a, a, 20, 4, UNARY()),
        lambda a, b, x: asc.add(
            dst=a, src0=a, src1=b, mask=[1], repeat_times=1, repeat_params=BINARY()
        ),
        lambda a, b, x: asc.adds(a, b, 1, 256 / 2, True),
        lambda a, b, x: asc.cast(halves(a), a, NONE, count=256),
        lambda a, b, x: asc.compare(a.reinterpret_cast(asc.uint8), a, b, asc.CMPMODE.EQ, 256),
        lambda a, b, x: asc.whole_reduce_sum(a, a, 64, 4, 1, 1, 8),
        lambda a, b, x: asc.whole_reduce_sum(b[3:], a, 64, 4, 1, 1, 8),
        lambda a, b, x: asc.gather_mask(a, a, 2, False, 0, asc.GatherMaskParams(1, 4, 8, 0)),
        lambda a, b, x: asc.abs(a[1000:], a, 0),
    ],
    "invalid-argument": [
        lambda a, b, x: asc.abs(a, a[8:], 64),
        lambda a, b, x: asc.abs(a[64:], a, 192),
        lambda a, b, x: asc.abs(a, a, 64, 2, UNARY(1, 1, 0, 0)),
        lambda a, b, x: asc.abs(a, b, 64, 1, UNARY(0, 1, 8, 8)),
        lambda a, b, x: asc.abs(a, b, 64, 1, UNARY(1, 1, 256, 8)),
        lambda a, b, x: asc.abs(a, b, 64, 1, BINARY()),
        lambda a, b, x: asc.abs(a, b, -1),
        lambda a, b, x: asc.abs(a, b, 2.5),
        lambda a, b, x: asc.abs(a, b),
        lambda a, b, x: asc.abs(a, x, 8),
        lambda a, b, x: asc.abs(a, halves(b), 8),
        lambda a, b, x: asc.cast(a, halves(a), NONE, 128),
        lambda a, b, x: asc.select(a, b.reinterpret_cast(asc.uint8), a, a, SCALAR_MODE, 8),
        lambda a, b, x: asc.gather(a, a, offsets(0), 0, 8),
        lambda a, b, x: asc.adv.sign(a, a, 8),
        lambda a, b, x: asc.adv.sign(a, b, 8, ub(64, 8192)),
        lambda a, b, x: asc.data_copy(a[8:], a, 64),
        lambda a, b, x: asc.data_copy(halves(a), x, 16),
        lambda a, b, x: asc.data_copy(x, x, 8),
        lambda a, b, x: asc.data_copy(a, asc.GlobalTensor(), 8),
        lambda a, b, x: asc.data_copy(a, x, asc.DataCopyParams(4096, 1)),
        lambda a, b, x: asc.data_copy_pad(x, a, asc.DataCopyExtParams(1, 6)),
        lambda a, b, x: asc.data_copy_pad(
            a, x, asc.DataCopyExtParams(1, 4), asc.DataCopyPadParams(True, 9)
        ),
        lambda a, b, x: a[0:8],
        lambda a, b, x: [asc.set_flag(Event.V_S, 1) for _ in range(2)],
        lambda a, b, x: asc.set_flag(Event.V_S, 8),
        lambda a, b, x: [asc.TPipe(), asc.TPipe()],
        lambda a, b, x: queue(asc.TPipe(), VECIN, 65, 32),
    ],
    "out-of-bounds": [
        lambda a, b, x: asc.abs(a, b, 257),
        lambda a, b, x: asc.abs(b[-8:], a, 8),
        lambda a, b, x: asc.abs(a, b, 1, 2, UNARY(1, 1, 8, 32)),
        lambda a, b, x: a.get_value(256),
        lambda a, b, x: b.set_value(-1, 0),
        lambda a, b, x: x.get_value(256),
        lambda a, b, x: a.set_size(257),
        lambda a, b, x: asc.gather(b, a, offsets(1024), 0, 8),
        lambda a, b, x: asc.reduce_max(b, a, b[252:][4:], 256),
    ],
    "misaligned": [
        lambda a, b, x: asc.data_copy(a[4:], x, 8),
        lambda a, b, x: asc.gather(b, a, offsets(2), 0, 8),
        lambda a, b, x: asc.whole_reduce_max(b[1:], a, 64, 1, 1, 1, 8),
        lambda a, b, x: halves(a)[1:].reinterpret_cast(asc.float32).get_value(0),
    ],
    "queue": [
        lambda a, b, x: queue(asc.TPipe(), VECIN, 1, 32).deque(asc.half),
        lambda a, b, x: queue(asc.TPipe(), VECIN, 1, 32).free_tensor(a),
        lambda a, b, x: asc.TQue(VECIN, 1).alloc_tensor(asc.half),
        lambda a, b, x: twice("free_tensor", "free_tensor"),
        lambda a, b, x: twice("enque", "free_tensor"),
        lambda a, b, x: twice("enque", "enque"),
    ],
    "unsupported": [
        lambda a, b, x: asc.adds(a, a, b, 8),
        lambda a, b, x: asc.bitwise_not(*[a.reinterpret_cast(asc.int32)] * 2, 8),
        lambda a, b, x: asc.data_copy(a, x, asc.DataCopyParams(1, 1), object()),
        lambda a, b, x: asc.TQue(VECIN, 1, 1),
    ],
    "ub-overflow": [lambda a, b, x: ub(16, 196_576)],
}


def offsets(value):
    tensor = ub(8, 4096, asc.uint32)
    asc.duplicate(tensor, value, 8)
    return tensor


def twice(*methods):
    que = queue(asc.TPipe(), VECOUT, 2, 32, depth=2)
    tensor = que.alloc_tensor(asc.half)
    for method in methods:
        getattr(que, method)(tensor)


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        pytest.param(kind, call, id=f"{kind}-line{call.__code__.co_firstlineno}")
        for kind, calls in CALLS.items()
        for call in calls
    ],
)
def test_constraints(kind, call):
    found = kinds(lambda x: call(filled(256), filled(256, 1024), gm(x)), np.ones(256, np.float32))
    assert found == ([kind] if kind else [])


def test_the_second_source_may_accumulate_across_repeats():
    def compute(total, rows):
        asc.add(total, rows, total, 8, 3, BINARY(1, 1, 1, 0, 1, 0))

    total, _ = in_ub(compute, np.zeros(8, np.int32), np.arange(24, dtype=np.int32))
    assert total.tolist() == [24 + 3 * i for i in range(8)]


def written(tensor):
    return ["--" not in word for word in repr(tensor).partition("[")[2].partition("]")[0].split()]


def test_stale_lanes_pass_through_compare_and_the_chosen_side_of_select():
    def kernel():
        partly, ones, result, bits = ub(64), filled(64, 256), ub(64, 512), ub(32, 768, asc.uint8)
        asc.duplicate(partly, 2, 13)
        asc.compare(bits, partly, ones, asc.CMPMODE.GT, 64)
        asc.select(result, bits, ones, 0, SCALAR_MODE, 64)
        assert written(result) == [True] * 13 + [False] * 51
        asc.duplicate(bits.reinterpret_cast(asc.uint16), 0x00FF, 4)
        asc.select(result, bits, partly, 0, SCALAR_MODE, 32)
        assert written(result)[:32] == [True] * 16 + [False] * 8 + [True] * 8

    assert kinds(kernel) == []


def test_logic_can_clear_stale_bits():
    def kernel():
        stale, keep, result = (ub(16, 32 * i, asc.uint16) for i in range(3))
        stale.reinterpret_cast(asc.uint8).set_value(0, 7)
        asc.duplicate(keep, 0x00FF, 16)
        asc.bitwise_and(result, stale, keep, 16)
        assert result.get_value(0) == 7
        asc.shift_left(result, stale, 8, 16)
        assert result.get_value(0) == 7 << 8
        asc.bitwise_or(result, stale, keep, 16)
        assert not written(result)[0]

    assert kinds(kernel) == []


def test_gather_follows_the_element_that_it_picks():
    def kernel():
        partly, result, at = ub(8), ub(8, 32), ub(8, 64, asc.uint32)
        partly.set_value(5, 1)
        at.set_value(0, 20)
        at.set_value(1, 16)
        asc.gather(result, partly, at, 0, 8)
        assert written(result) == [True] + [False] * 7

    assert kinds(kernel) == []


def test_a_310p_refuses_to_invent_infinities():
    def kernel():
        a = filled(16, 0, asc.float16)
        asc.muls(a, a, 60000, 16)
        asc.add(a, a, a, 16)

    assert (kinds(kernel, soc="ascend310p"), kinds(kernel)) == (["unsupported"], [])


def test_tpipe_hands_out_event_ids_and_can_start_again():
    def kernel():
        pipe, buffer = asc.TPipe(), asc.TBuf(asc.TPosition.VECCALC)
        first = pipe.alloc_event_id(Event.V_S)
        assert [first, pipe.fetch_event_id(Event.V_S), pipe.fetch_event_id(Event.V_S)] == [0, 1, 1]
        pipe.release_event_id(first, Event.V_S)
        assert asc.get_tpipe_ptr().fetch_event_id(Event.V_S) == 0
        for _ in range(2):
            pipe.reset()
            pipe.init_buffer(buf=buffer, num=150_001)
        assert buffer.get(asc.half).get_size() == 75_008
        old = buffer.get_with_offset(8, 64, asc.int32)
        assert (old.get_phy_addr(), old[3:].get_size(), halves(old).get_size()) == (64, 5, 16)
        pipe.destroy()
        old.set_value(0, 1)

    assert kinds(kernel) == ["queue"]


def test_printing(capsys):
    def kernel():
        a = ub(4, 0, asc.int32)
        asc.create_vec_index(a, 5, 3)
        fence()
        print(a)
        asc.printf("%lu%% of %.1f\n", 3, 2)
        asc.dump_tensor(a, 9, 2)

    assert kinds(kernel) == []
    assert capsys.readouterr().out.splitlines() == [
        "LocalTensor([5 6 7 --], int32)",
        "3% of 2.0",
        "core 0, desc 9: LocalTensor([5 6], int32)",
    ]
