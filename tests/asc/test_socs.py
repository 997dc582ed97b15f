"""Where a 310P or a 950 differs from a 910B, by Huawei's API reference."""

import numpy as np
import pytest
from helpers.kernels import fence, findings, in_ub, kinds, ub

from ascot import asc

NONE = asc.RoundMode.CAST_NONE


def of(dtype, slot=0):
    return ub(256, 2048 * slot, dtype)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda: asc.cast(of(asc.int32), of(asc.float32, 1), NONE, 8), "has no cast"),
        (lambda: asc.reciprocal(*[of(asc.int64)] * 2, 8), "does not model reciprocal for int64"),
        (lambda: asc.mul(*[of(asc.int8)] * 3, 8), "has no mul for int8"),
        (lambda: asc.duplicate(of(asc.int64), 1, 32, 1, 1, 8), "repeat form for 64-bit"),
    ],
)
def test_a_950_says_whether_the_chip_or_the_simulator_lacks_it(call, text):
    (finding,) = findings(call, soc="ascend950")
    assert finding.kind == "unsupported"
    assert text in finding.message


@pytest.mark.parametrize("dtype", [np.int8, np.int64])
def test_a_950_broadcasts_and_gathers_every_width(dtype):
    x, per_block = np.arange(32, dtype=dtype), 32 // np.dtype(dtype).itemsize
    dst = np.zeros(16 * per_block, dtype)
    params = asc.BrcbRepeatParams()
    spread = in_ub(lambda d, s: asc.brcb(d, s, 2, params), dst, x, soc="ascend950")[0]
    assert np.array_equal(spread, x[:16].repeat(per_block))
    offsets = np.arange(31, -1, -1, dtype=np.uint32) * np.uint32(x.itemsize)
    gathered = in_ub(lambda *t: asc.gather(*t, 0, 32), dst, x, offsets, soc="ascend950")[0]
    assert np.array_equal(gathered[:32], x[::-1])


@pytest.mark.parametrize(
    ("soc", "offset", "expected"),
    [("950", 2**17 - 2, []), ("950", 2**17, ["invalid-argument"]), ("910b", 2**17, [])],
)
def test_a_950_limits_the_offsets_of_16_bit_gathers(soc, offset, expected):
    def kernel():
        offsets = ub(8, 32, asc.uint32)
        offsets.set_value(0, offset)
        asc.gather(ub(16, 0, asc.half), ub(70_000, 64, asc.half), offsets, 0, 1)

    assert kinds(kernel, soc=soc) == expected


def test_gathers_repeat_stride_has_16_bits_and_a_mask_may_be_an_array():
    mask, x = np.array([1, 0], np.uint64), np.arange(1, 9, dtype=np.float32)
    dst, offsets = np.zeros(2408, np.float32), np.zeros(128, np.uint32)
    result = in_ub(lambda *t: asc.gather(*t, 4, mask, 2, 300), dst, x, offsets)[0]
    assert {i: result[i] for i in np.flatnonzero(result)} == {0: 2, 2400: 2}


@pytest.mark.parametrize(
    ("soc", "counter", "stride", "second"),
    [("910b", False, 1, 3), ("310p", False, 1, 2), ("310p", False, 0, 1), ("310p", True, 0, 2)],
)
def test_a_310p_reads_a_gather_mask_pattern_without_gaps(soc, counter, stride, second):
    pattern = np.zeros(16, np.uint32)
    pattern[[0, 2, 8]] = 1 << 1, 1 << 2, 1 << 3  # first, after 64 bits, and after a block
    x, params = np.arange(128, dtype=np.float32), asc.GatherMaskParams(1, 2, 8, stride)
    kept = in_ub(lambda *t: asc.gather_mask(*t, counter, 128, params), 0 * x, x, pattern, soc=soc)
    assert kept[0][:3].tolist() == [1, 64 + second, 0]


@pytest.mark.parametrize(
    "total",
    [
        lambda d, s: asc.add(d, s, s, 128),
        lambda d, s: asc.whole_reduce_sum(d, s, 128, 1, 1, 1, 8),
        lambda d, s: asc.block_reduce_sum(d, s, 1, 128, 1, 1, 8),
        lambda d, s: asc.reduce_sum(d, s, d, 128),
    ],
)
@pytest.mark.parametrize(("value", "expected"), [(1, []), (60_000, ["unsupported"])])
def test_no_sum_overflows_silently_on_a_310p(total, value, expected):
    def kernel():
        asc.duplicate(of(asc.half, 1), value, 128)
        fence()
        total(of(asc.half), of(asc.half, 1))

    assert kinds(kernel, soc="ascend310p") == expected
