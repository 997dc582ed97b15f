import numpy as np
import pytest
import torch
from helpers.bits import assert_same_bits

from ascot import select_with_bytes_mask as select


def test_infinities_and_nans_are_replaced_not_multiplied():
    assert select(np.float32([np.inf, 2, np.nan]), 0, [1, 0, 1]).tolist() == [0, 2, 0]


@pytest.mark.parametrize(
    "mask",
    [
        np.uint8([0, 1, 2, 255]),
        np.uint8([0, 1, 2, 255]).view(bool),
        np.int16([0, 256, -1, -32768]),
        np.array([0, 1, 1 << 16, 1 << 31], ">u4"),
        np.int64([0, 1 << 32, -(1 << 63), 1]),
    ],
)
def test_any_non_zero_mask_value_is_true(mask):
    assert select(np.zeros(4), 1, mask).tolist() == [0, 1, 1, 1]


def test_either_source_may_be_the_scalar():
    x, mask = np.float32([1, 2, 3]), [0, 1, 0]
    for scalar in (9, 9.0, np.float64(9), np.int8(9), np.array(9.0), torch.tensor(9)):
        assert_same_bits(select(x, scalar, mask), np.float32([1, 9, 3]))
        assert_same_bits(select(scalar, x, mask), np.float32([9, 2, 9]))


def test_src1_is_the_scalar_if_both_could_be():
    assert_same_bits(select(np.float16(1), np.array(2.0), True), np.float16(2))


def test_two_tensors_are_refused():
    with pytest.raises(TypeError, match=r"one source must be a scalar.*\(2,\).*\(1,\)"):
        select(np.zeros(2), np.zeros(1), [0, 1])


@pytest.mark.parametrize("backend", [None, "reference"])
def test_a_longer_last_axis_is_cut(backend):
    mask = [[1, 0, 1, 1], [0, 1, 1, 1]]
    assert select(np.zeros((2, 2)), 1, mask, backend=backend).tolist() == [[1, 0], [0, 1]]
    assert select(np.zeros((2, 1)), 1, mask, backend=backend).tolist() == [[1], [0]]
    with pytest.raises(ValueError, match=r"\(2, 4\) does not broadcast to src0's shape \(2, 5\)"):
        select(np.zeros((2, 5)), 1, mask, backend=backend)


@pytest.mark.parametrize(
    ("dtype", "scalar", "bits"),
    [
        ("float16", -65504, 0xFBFF),
        ("float16", -np.inf, 0xFC00),
        ("float16", np.nan, 0x7E00),
        ("float16", -0.0, 0x8000),
        ("float16", 65519.0, 0x7BFF),
        ("float32", 3.4028235e38, 0x7F7FFFFF),
        ("float32", np.uint32(0x7F800123).view(np.float32), 0x7F800123),
        ("bfloat16", -1e9, 0xCE6E),
        ("uint64", 2**64 - 1, 2**64 - 1),
        ("int64", 2**53 + 1, 2**53 + 1),
        ("int8", -128.0, 0x80),
        ("bool", True, 1),
        ("complex64", 1 + 2j, 0x40000000_3F800000),
    ],
)
def test_scalars_are_stored_exactly(dtype, scalar, bits):
    result = select(np.zeros(1, dtype), scalar, [1])
    assert result.view(f"u{result.itemsize}")[0] == bits


@pytest.mark.parametrize(
    ("dtype", "scalar", "limit"),
    [
        ("float16", -1e9, "65504"),
        ("float16", 65520, "65504"),
        ("float16", np.float32(-1e9), "65504"),
        ("bfloat16", float(np.finfo(np.float32).min), r"3\.3895314e\+38"),
        ("float64", 10**400, r"1\.7976931e\+308"),
        ("complex64", complex(0, 1e300), r"3\.4028235e\+38"),
        ("float32", 1j, "is real"),
        ("int8", 300, "-128 to 127"),
        ("int8", 1.5, "whole numbers"),
        ("int32", np.nan, "whole numbers"),
        ("int64", np.inf, "whole numbers"),
        ("int64", 2.0**63, "9223372036854775807"),
        ("uint8", np.int8(-1), "0 to 255"),
        ("bool", 2, "0 to 1"),
    ],
)
def test_a_scalar_that_does_not_fit_is_refused_naming_the_limit(dtype, scalar, limit):
    with pytest.raises(ValueError, match=f"^select_with_bytes_mask: src1 .*{limit}"):
        select(np.zeros(1, dtype), scalar, [1])


@pytest.mark.parametrize("scalar", ["1", None, b"1"])
def test_a_scalar_must_be_a_number(scalar):
    with pytest.raises(TypeError, match="src1 must be a number"):
        select(np.zeros(1), scalar, [1])
