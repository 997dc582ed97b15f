"""Triton interprets or compiles, but not both in one process, so each gets its own."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import ascot
from ascot.runtime.cuda.devices import default_device

pytestmark = pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
only_without = pytest.mark.skipif(bool(default_device()), reason="kernels/ runs in this process")
HERE = Path(__file__).parent


def python(*arguments, interpret):
    environment = os.environ | {"TRITON_INTERPRET": str(int(interpret))}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@only_without
@pytest.mark.parametrize("tests", ["not slow", pytest.param("slow", marks=pytest.mark.slow)])
def test_the_kernels_in_the_interpreter(tests):
    python("-m", "pytest", "-q", "-m", tests, HERE / "kernels", interpret=True)


@only_without
def test_asking_for_a_missing_gpu_says_what_is_needed():
    with pytest.raises(ValueError, match=r"sign: backend 'cuda' needs .* a CUDA device"):
        ascot.sign(np.ones(3), backend="cuda")
    with pytest.raises(ValueError, match="torch finds 0 CUDA devices"):
        ascot.stateless_random_uniform(3, 0, device="cuda")


def test_every_kernel_compiles_to_fast_code_for_sm_90():
    scenes = json.loads(python(HERE / "compile_for_sm90.py", interpret=False))
    kernels = [facts for scene in scenes.values() for facts in scene.values()]
    assert {facts["kernel"] for facts in kernels} == {
        *("count", "scan", "scatter", "scatter_rows", "compact", "compact_rows", "zero_rest"),
        *("_select", "_sign", "_uniform"),
    }
    assert [facts for facts in kernels if facts["stack_bytes"]] == []
    assert scenes["another size and seed"] == scenes["contiguous"]
    # A row's program divides once, to find its row.
    for scene, divisions in [("contiguous", 0), ("bfloat16", 0), ("rows", 1)]:
        for name, facts in scenes[scene].items():
            assert facts["divisions"] <= divisions, facts
            assert facts["vector_loads"] or name in ("_uniform", "zero_rest"), facts
            assert facts["vector_stores"] or name in ("count", "scan", "compact"), facts
