"""A worker's report names the user's line, whichever instruction the signal interrupted."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ascot.ascendc.worker.report import read_report


@pytest.mark.skipif(not shutil.which("clang++"), reason="only clang leaves instructions no line")
def test_every_instruction_of_a_loop_has_its_line():
    source, library = Path("spin.cpp").absolute(), Path("code.so").absolute()
    source.write_text(
        '\nextern "C" void spin(int a, int b) { while (a == 1 && b > 2) continue; }\n'
    )
    subprocess.run(["clang++", "-O0", "-gdwarf-4", "-shared", source, "-o", library], check=True)
    symbols = subprocess.run(["nm", "-S", library], capture_output=True, text=True, check=True)
    start, size = (int(n, 16) for n in re.search(r"(\w+) (\w+) T spin", symbols.stdout).groups())
    for offset in range(start, start + size):
        assert read_report(f"frame 2 {offset} {library}\n".encode()).site == (str(source), 2)
