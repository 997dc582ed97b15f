"""ASCOT_DEBUGGER stops at a finding, where tensors print by their values."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def debug(debugger, file, typed, **variables):
    done = subprocess.run(
        [sys.executable, "-m", "ascot", "run", file],
        input=typed,
        capture_output=True,
        text=True,
        env=os.environ | {"ASCOT_DEBUGGER": debugger, **variables},
        timeout=300,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    assert ": uninitialized on core 1" in done.stderr
    return done.stdout


def test_pdb():
    Path("script.py").write_text(
        "import asc\n"
        "@asc.jit\n"
        "def kernel():\n"
        "    t = asc.LocalTensor(asc.int32, asc.TPosition.VECIN, 0, 2)\n"
        "    t.set_value(0, 40 + asc.get_block_idx())\n"
        "    t.get_value(asc.get_block_idx())\n"
        "kernel[2]()\n"
    )
    out = debug("pdb", "script.py", "p t\ncontinue\n")
    assert "script.py(6)kernel()" in out
    assert "LocalTensor([41 --], int32)" in out


@pytest.mark.parametrize("compiler", ["clang++", pytest.param("g++", marks=pytest.mark.slow)])
def test_gdb(compiler):
    if not (shutil.which("gdb") and shutil.which(compiler)):
        pytest.skip(f"gdb or {compiler} is not installed")
    Path("p.asc").write_text("""using namespace AscendC;
        __global__ __aicore__ void kernel() {
          LocalTensor<half> t(TPosition::VECIN, 32, 3);
          t.SetValue(0, 0.5f), t.SetValue(1, -2 - GetBlockIdx());
          t.GetValue(1 + GetBlockIdx());
        }
        int main() { aclrtSetDevice(0); kernel<<<2, nullptr>>>(); }
    """)
    out = debug("gdb", "p.asc", "p t\np $values(t)[1]\ncontinue\ncontinue\nquit\n", CXX=compiler)
    assert "5\t          t.GetValue(1 + GetBlockIdx());" in out
    assert "$1 = {0.5, -3, --}" in out
    assert "$2 = -3" in out
