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


def test_scalar_helpers_and_dumps(module, capsys):
    out = np.zeros(4, np.float32)
    module.helpers[1](out)
    assert out.tolist() == [9.5, 65504, 1000 // 7, np.finfo(np.float32).min]
    first_row, second_row, checkpoint = capsys.readouterr().out.splitlines()
    assert "desc 9" in first_row and "9.5" in first_row and "142" not in first_row
    assert "142" in second_row and "desc 8" in checkpoint and "142" in checkpoint


def test_a_group_barrier_orders_the_arriving_cores_before_the_waiting_one(module):
    values = np.zeros(48, np.float32)
    assert module.groups[3](np.zeros(1024, np.uint8), values).warnings == []
    assert values[0] == 2 + 1024
