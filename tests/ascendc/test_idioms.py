"""Valid C++ that a header for the host could easily break."""

import struct

import numpy as np
import pytest


@pytest.fixture
def module(kernels):
    return kernels("idioms.cpp")


@pytest.mark.parametrize(
    ("value", "name"), list(enumerate(["index", "remove", "max", "scale", "abs"], 1))
)
def test_entry_point_may_have_another_functions_name(module, value, name):
    out = np.zeros(1, np.int32)
    getattr(module, name)[1](out)
    assert out[0] == value


def test_scalar_code(module):
    out = np.zeros(12, np.float32)
    module.scalars[1](out, struct.pack("ii", 0, 1))
    assert out.tolist() == [-7.5, 1.5, 1, 3, 24, 3, 2, 21, np.inf, 1, 99, 3]


def test_operators_on_whole_tensors(module):
    a, b = np.random.default_rng(0).integers(1, 5, (2, 64)).astype(np.float32)
    out, bits = np.zeros((7, 64), np.float32), np.zeros((6, 32), np.uint8)
    assert module.operators[1](a, b, out, bits).warnings == []
    both, either = (op(a.view("u4"), b.view("u4")) for op in (np.bitwise_and, np.bitwise_or))
    expected = [a + b, a - b, a * b, a / b, both.view("f4"), either.view("f4"), a + 3]
    np.testing.assert_array_equal(out, expected)
    compared = np.unpackbits(bits[:, :8], axis=1, bitorder="little")
    np.testing.assert_array_equal(compared, [a < b, a > b, a == b, a <= b, a >= b, a != b])
