import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascot

PROJECT = Path(__file__).parents[1]
row_softmax = ascot.get_operator(PROJECT)


def test_values_worked_out_by_hand():
    x = np.log([[1, 1, 1, 1], [1, 2, 3, 4]], dtype=np.float32)
    expected = [[1 / 4] * 4, [1 / 30, 4 / 30, 9 / 30, 16 / 30]]
    np.testing.assert_allclose(row_softmax(x, scale=2), expected, rtol=1e-6)


def test_large_and_masked_scores():
    x = np.array([60_000, -np.inf, 60_000, 0], np.float16)
    assert row_softmax(x).tolist() == [0.5, 0, 0.5, 0]


def test_a_row_longer_than_ub_sums_to_one():
    y = row_softmax(np.linspace(-3, 3, 100_003, dtype=np.float32))
    assert y.sum(dtype=np.float64) == pytest.approx(1, abs=1e-5)
    assert y[-1] / y[0] == pytest.approx(np.exp(6), rel=1e-5)


def test_a_scalar_is_refused():
    with pytest.raises(ValueError, match="at least one axis"):
        row_softmax(np.float32(1))


def test_kernel_agrees_with_the_reference():
    subprocess.run([sys.executable, "-m", "ascot", "verify", PROJECT, "--quick"], check=True)
