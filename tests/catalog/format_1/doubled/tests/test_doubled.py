import subprocess
import sys
from pathlib import Path

import numpy as np

import ascot

PROJECT = Path(__file__).parents[1]


def test_values_worked_out_by_hand():
    operator = ascot.get_operator(PROJECT)
    result = operator(
        x=np.array([0, 1, 1], "float16"),
    )
    assert result.tolist() == [0, 2, 2]


def test_kernel_agrees_with_the_reference():
    subprocess.run([sys.executable, "-m", "ascot", "verify", PROJECT, "--quick"], check=True)
