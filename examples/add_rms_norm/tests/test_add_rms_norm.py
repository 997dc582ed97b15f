import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ascot

PROJECT = Path(__file__).parents[1]
add_rms_norm = ascot.get_operator(PROJECT)


def test_values_worked_out_by_hand():
    x1, x2, gamma = np.float16([[0, 0, 0, 5], [0, 0, 0, 3], [1, 2, 3, 4]])
    y, rstd, x = add_rms_norm(x1, x2, gamma, epsilon=0)
    assert (x.tolist(), rstd.tolist(), y.tolist()) == ([0, 0, 0, 8], [0.25], [0, 0, 0, 8])
    y, rstd, _ = add_rms_norm(x1, x2, gamma, beta=gamma, epsilon=48)
    assert (rstd.tolist(), y.tolist()) == ([0.125], [1, 2, 3, 8])


def test_a_row_longer_than_ub():
    ones = np.ones((2, 100_003), np.float16)
    y, rstd, _ = add_rms_norm(ones, 3 * ones, 5 * ones[0])
    assert (y == 5).all() and rstd == pytest.approx(0.25)


def test_a_gamma_of_another_length_is_refused():
    with pytest.raises(ValueError, match="as long as the last axis"):
        add_rms_norm(np.float16([1, 2]), np.float16([1, 2]), np.float16([1]))


def test_kernel_agrees_with_the_reference():
    subprocess.run([sys.executable, "-m", "ascot", "verify", PROJECT, "--quick"], check=True)
