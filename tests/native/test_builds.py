"""The C++ in other builds: sanitised, cross-compiled for Arm, and with AVX-512 emulated."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SOURCE = ROOT / "src/ascot"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="for x86 hosts")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def passed_sets(output):
    return [line.split(":")[0] for line in output.splitlines() if line.endswith("checks passed")]


@on_x86
@pytest.mark.skipif(
    not all(map(shutil.which, ["cmake", "qemu-aarch64", "aarch64-linux-gnu-g++"])),
    reason="needs Debian's cmake, qemu-user and g++-aarch64-linux-gnu",
)
def test_neon_under_qemu(tmp_path):
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++"]
    run("cmake", "-S", HERE, "-B", tmp_path, "-DCMAKE_BUILD_TYPE=Release", *cross)
    run("cmake", "--build", tmp_path, "--parallel", "2")
    output = run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", tmp_path / "check_kernels")
    assert passed_sets(output) == ["scalar", "neon"]


@on_x86
@pytest.mark.skipif(not Path("/usr/include/simde").exists(), reason="needs Debian's libsimde-dev")
def test_avx512_in_emulation(tmp_path):
    sources = [HERE / "check_kernels.cc", HERE / "emulated/isa.cc", *SOURCE.glob("ops/*/cpu.cc")]
    sources += [SOURCE / "native/parallel.cc", SOURCE / "native/kernel_table.cc"]
    flags = ["-std=c++17", "-O1", "-fopenmp", "-Wno-psabi", f"-I{SOURCE}", f"-I{HERE}/emulated"]
    flags += ["-DASCOT_ISA=avx512", '-DASCOT_VOCABULARY="native/simd_avx512.h"']
    run("g++", *flags, *sources, "-o", tmp_path / "check_kernels")
    assert passed_sets(run(tmp_path / "check_kernels")) == ["avx512"]


# The editable install's import hook would find the usual build first.
USE_SANITISED = """
import importlib.util, sys, pytest
spec = importlib.util.spec_from_file_location("ascot._native", sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
import ascot
ascot._native = sys.modules[spec.name]
assert ascot.base.cpu._native.__file__ == sys.argv[1]
sys.exit(pytest.main(sys.argv[2:]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="preloads GCC's runtime")
def test_the_operators_under_asan_and_ubsan(tmp_path):
    flags = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
    options = [f"-Ccmake.define.CMAKE_CXX_FLAGS={flags}", "-Ccmake.build-type=Debug"]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path]
    run(*pip, *options, ROOT, env=os.environ | {"CXX": "g++"})
    (extension,) = tmp_path.glob("ascot/_native*.so")
    libraries = [run("g++", f"-print-file-name={name}") for name in ("libasan.so", "libstdc++.so")]
    sanitised = {
        "LD_PRELOAD": " ".join(map(str.strip, libraries)),
        "ASAN_OPTIONS": "detect_leaks=0",
    }
    tests = [
        "tests/ops",
        "tests/runtime/test_arrays.py",
        "-k",
        "not ascend and not fast_scatter",
        "-x",
        "--capture=sys",
    ]
    output = run(
        sys.executable, "-c", USE_SANITISED, extension, *tests, cwd=ROOT, env=os.environ | sanitised
    )
    assert " passed" in output
