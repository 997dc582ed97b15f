"""How long `ascot run` takes on a small program: python benchmarks/programs.py

The yardstick is what the same compiler takes for an ordinary C++ program that uses iostream.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples/program"
PLAIN = '#include <iostream>\n#include <vector>\nint main() { std::cout << "done\\n"; }\n'
ROUNDS = 3


def seconds(*command):
    """Return the wall time, and the CPU time of all the processes."""

    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return [end - start for start, end in zip(before, clocks(), strict=True)]


def one_round(compiler, folder):
    os.environ.update(CXX=compiler, ASCOT_CACHE_DIR=str(folder / "cache"))
    sources = sorted(shutil.copytree(EXAMPLE, folder / "program").glob("*.cpp"))
    (folder / "plain.cpp").write_text(PLAIN)
    run = sys.executable, "-m", "ascot", "run", *sources
    times = {"plain C++": seconds(compiler, folder / "plain.cpp", "-o", folder / "plain")}
    time.sleep(2)  # the cache does not trust the times of newer files
    times |= {"cold": seconds(*run), "cached": seconds(*run)}
    for edit in ("first", "second"):  # the first edit precompiles the headers
        with sources[0].open("a") as kernel:
            kernel.write(f"int {edit};\n")
        times[f"{edit} edit"] = seconds(*run)
    return times


def main():
    for compiler in filter(shutil.which, ("clang++", "g++")):
        rounds = []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as folder:
                rounds.append(one_round(compiler, Path(folder)))
        best = {name: min(each[name] for each in rounds) for name in rounds[0]}
        for name, (wall, cpu) in best.items():
            ratio = wall / best["plain C++"][0]
            print(f"{compiler:8} {name:12} {wall:5.2f} s, {cpu:5.2f} s of CPU, {ratio:.1f}x plain")


if __name__ == "__main__":
    main()
