"""Copies against a loop over bytes."""

import itertools

import numpy as np
import pytest
from helpers.kernels import fence, filled, gm, in_ub, kinds, ub
from hypothesis import given, settings
from hypothesis import strategies as st

from ascot import asc

SMALL = st.integers(0, 3)
DATA = np.arange(1, 1025, dtype=np.int16)


@settings(max_examples=40)
@given(SMALL, SMALL, SMALL, SMALL, st.sampled_from(["in", "out", "within"]))
def test_data_copy_in_bursts(bursts, blocks, src_gap, dst_gap, direction):
    expected, result = np.zeros_like(DATA), np.zeros_like(DATA)
    for burst, i in itertools.product(range(bursts), range(blocks * 16)):
        expected[burst * (blocks + dst_gap) * 16 + i] = DATA[burst * (blocks + src_gap) * 16 + i]
    params = asc.DataCopyParams(bursts, blocks, src_gap, dst_gap)

    def kernel(x, y):
        source, target = ub(1024, 0, x.dtype), ub(1024, 2048, x.dtype)
        asc.data_copy(source, gm(x), 1024)
        asc.data_copy(target, gm(y), 1024)
        fence()
        dst, src = {"in": (target, gm(x)), "out": (gm(y), source), "within": (target, source)}[
            direction
        ]
        asc.data_copy(dst, src, repeat_params=params)
        fence()
        if direction != "out":
            asc.data_copy(gm(y), target, 1024)

    assert kinds(kernel, DATA, result) == []
    assert result.tolist() == expected.tolist()


@settings(max_examples=60)
@given(SMALL, st.integers(1, 40), SMALL, SMALL, SMALL, SMALL, st.booleans())
def test_data_copy_pad_in(bursts, length, src_gap, dst_gap, left, right, is_pad):
    expected = []
    for burst in range(bursts):
        start = 1 + burst * (length + src_gap)
        filler = ("-9" if is_pad else "--") if left + right else str(DATA[start])
        row = [filler] * left + [str(x) for x in DATA[start : start + length]] + [filler] * right
        expected += row + [filler] * (-len(row) % 16) + ["1"] * (16 * dst_gap)
    expected += ["1"] * (512 - len(expected))

    def kernel(x):
        a = filled(512, 0, asc.int16)
        asc.data_copy_pad(
            a,
            gm(x + 1),
            asc.DataCopyExtParams(bursts, 2 * length, 2 * src_gap, dst_gap, 0),
            asc.DataCopyPadExtParams(asc.int16, is_pad, left, right, -9),
        )
        assert repr(a).partition("[")[2].partition("]")[0].split() == expected

    assert kinds(kernel, DATA) == []


@settings(max_examples=40)
@given(SMALL, st.integers(0, 40), SMALL, SMALL)
def test_data_copy_pad_out_writes_exactly_its_bytes(bursts, length, src_gap, dst_gap):
    expected, result = np.zeros((2, 200), np.int16)
    for burst, i in itertools.product(range(bursts), range(length)):
        row = -(-length // 16) * 16 + 16 * src_gap
        expected[3 + burst * (length + dst_gap) + i] = DATA[burst * row + i]

    def kernel(x, y):
        a = ub(1024, 0, x.dtype)
        asc.data_copy(a, gm(x), 1024)
        fence()
        asc.data_copy_pad(
            gm(y)[3:], a, asc.DataCopyParams(bursts, 2 * length, src_gap, 2 * dst_gap)
        )

    assert kinds(kernel, DATA, result) == []
    assert result.tolist() == expected.tolist()


@pytest.mark.parametrize(("count", "moved"), [(15, 0), (20, 16)])
def test_a_dropped_tail_is_really_dropped(count, moved):
    result = np.zeros(32, np.int16)
    found = kinds(lambda y: asc.data_copy(gm(y), filled(32, 0, y.dtype), count), result)
    assert (found, result.tolist()) == (["truncated"], [1] * moved + [0] * (32 - moved))


@pytest.mark.parametrize(
    ("dtype", "bits"), [(asc.float16, 0x7D01), (asc.bfloat16, 0xFF81), (asc.float32, 0x7F800123)]
)
def test_scalars_keep_a_signalling_nan(dtype, bits):
    x = np.zeros(16, f"u{dtype.size}")
    x[0] = bits
    (result,) = in_ub(lambda t: t.set_value(1, t.get_value(0)), x.view(dtype.numpy))
    assert result.view(x.dtype)[1] == bits


def test_integer_scalars_are_python_ints_and_stores_convert_as_in_c():
    def compute(t):
        assert type(t.get_value(0)) is int
        for i, value in enumerate([t.get_value(0) * 3, -2.9, np.int64(-129), True]):
            t.set_value(i, value)

    assert in_ub(compute, np.full(32, 100, np.int8))[0][:4].tolist() == [44, -2, 127, 1]
    assert (asc.number(-1, asc.uint16), asc.number(2049, asc.half)) == (65535, 2048)


@pytest.mark.parametrize(
    ("is_scratch", "used", "expected"),
    [(False, 20, ["uninitialized"]), (True, 20, []), (True, 21, ["uninitialized"])],
)
@pytest.mark.parametrize("by_scalar", [False, True])
def test_never_written_bytes_may_pass_through_scratch(is_scratch, used, expected, by_scalar):
    def kernel(workspace, y):
        workspace.array.is_scratch = is_scratch
        padded, back = ub(24), ub(24, 1024)
        asc.duplicate(padded, 1, 20)
        fence()
        asc.data_copy(gm(workspace), padded, 24)
        fence()
        if by_scalar:
            gm(workspace).get_value(used - 1)
        else:
            asc.data_copy(back, gm(workspace), 24)
            fence()
            asc.data_copy_pad(gm(y), back, asc.DataCopyExtParams(1, 4 * used))

    assert kinds(kernel, *np.zeros((2, 24), np.float32)) == expected
