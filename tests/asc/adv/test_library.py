"""The library calls, and tiling structs."""

import ctypes
import math

import numpy as np
import pytest
from helpers.kernels import assert_same, in_ub, ub
from hypothesis import given, settings
from hypothesis import strategies as st

from ascot import asc


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("scratch_bytes", [None, 768, 4000])
@pytest.mark.parametrize("count", [None, 1, 333])
def test_sign(dtype, scratch_bytes, count):
    tiny = np.finfo(dtype).smallest_subnormal
    x = np.resize(np.array([math.nan, -0.0, -math.inf, tiny, -tiny, 0, 3], dtype), 336)
    expected = np.resize(np.array([0, 0, -1, 1, -1, 0, 1], dtype), 336)
    expected[count or 336 :] = 9

    def compute(dst, src):
        asc.adv.sign(dst, src, count, scratch_bytes and ub(scratch_bytes, 8192, asc.uint8))

    assert_same(in_ub(compute, np.full(336, 9, dtype), x)[0], expected)


def philox(dtype, key, counter, count, rounds):
    def compute(dst):
        asc.adv.philox_random(dst, key, counter, count, rounds)

    return in_ub(compute, np.zeros(1024, dtype), soc="ascend950")[0][:count]


def test_philox_gives_the_published_values():
    words = philox(np.uint32, [0, 0], [0] * 4, 4, 10)
    assert words.tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    floats = philox(np.float32, [0, 0], [0] * 4, 1024, 10)  # the figures are Huawei's
    ends = [0.31179297, 0.8263413, 0.6849456, 0.10521233, 0.29894042, 0.96700084]
    assert_same(floats[[0, 1, 2, -3, -2, -1]], ends)


def test_strided_philox_gives_runs_of_the_same_stream():
    seed = np.uint32, [1, 2], [2**32 - 2, 0, 0, 0]
    runs = asc.adv.PhiloxRandomParams(stride=20, row=3, column=8)

    def compute(dst):
        asc.adv.philox_random(dst, *seed[1:], runs)

    (found,) = in_ub(compute, np.zeros(24, np.uint32), soc="ascend950")
    assert found.tolist() == philox(*seed, 60, 7).reshape(3, 20)[:, :8].ravel().tolist()


WORDS = st.sampled_from([2**32 - 1, 2**32 - 2]) | st.integers(0, 2**32 - 1)


@settings(max_examples=30)
@given(
    st.tuples(WORDS, WORDS), st.tuples(*[WORDS] * 4), st.integers(0, 19), st.sampled_from([7, 10])
)
def test_philox_against_a_slow_one(key, counter, count, rounds):
    expected, first = [], sum(word << 32 * i for i, word in enumerate(counter))
    for step in range(5):
        (k0, k1), c = key, [(first + step >> 32 * i) % 2**32 for i in range(4)]
        for _ in range(rounds):
            (h0, l0), (h1, l1) = divmod(c[0] * 0xD2511F53, 2**32), divmod(c[2] * 0xCD9E8D57, 2**32)
            c = [h1 ^ c[1] ^ k0, l1, h0 ^ c[3] ^ k1, l0]
            k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
        expected += c
    assert philox(np.uint32, key, counter, count, rounds).tolist() == expected[:count]


class Inner(asc.Struct):
    flag = asc.Field(asc.uint8, default=1)
    total = asc.Field(asc.int64, default=-2)


class Tiling(asc.Struct):
    block_num = asc.Field(asc.uint16, name="blockNum")
    key = asc.Field(asc.uint32, length=3, default=[1, 2, 3])
    inner = asc.StructField(Inner)
    scale = asc.Field(dtype=asc.float32, default=0.5)


def test_struct_has_the_layout_of_c():
    class CInner(ctypes.Structure):
        _fields_ = (("flag", ctypes.c_uint8), ("total", ctypes.c_int64))

    class CTiling(ctypes.Structure):
        _fields_ = (
            ("block_num", ctypes.c_uint16),
            ("key", ctypes.c_uint32 * 3),
            ("inner", CInner),
            ("scale", ctypes.c_float),
        )

    expected = CTiling(7, (1, 2, 3), scale=0.5)
    expected.inner.flag, expected.inner.total = 1, -2
    tiling = Tiling(block_num=np.int64(7))
    assert bytes(tiling) == bytes(expected)
    inner = {"flag": 1, "total": -2}
    assert tiling.as_dict() == {"blockNum": 7, "key": [1, 2, 3], "inner": inner, "scale": 0.5}


def test_struct_is_passed_by_value_to_each_core():
    seen, tiling = [], Tiling(block_num=1)

    def kernel(t):
        t.key[0] += 10
        t.inner.total += 10
        seen.append((t.key[0], t.inner.total))

    asc.jit(kernel)[2](tiling)
    assert seen == [(11, 8), (11, 8)]
    assert tiling == Tiling(block_num=1)


@pytest.mark.parametrize(
    ("values", "error", "text"),
    [
        ({}, TypeError, "needs a value for block_num"),
        ({"block_num": 65536}, ValueError, "0 to 65535"),
        ({"block_num": 1.5}, TypeError, "needs an integer"),
        ({"block_num": 1, "key": [1]}, ValueError, "needs 3 values"),
        ({"block_num": 1, "inner": 1}, TypeError, "Inner"),
        ({"block_num": 1, "blocks": 1}, TypeError, "no field blocks"),
    ],
)
def test_struct_refuses_what_it_cannot_hold(values, error, text):
    with pytest.raises(error, match=text):
        Tiling(**values)
