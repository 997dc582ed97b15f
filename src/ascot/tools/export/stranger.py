"""Running an exported folder's own programs with the commands that anyone else would use."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from ascot.tools.export.deliverables import Export

_GTEST_HEADER = "gtest/gtest.h"


class Failure(NamedTuple):
    command: str
    output: str

    @property
    def lacks_gtest(self) -> bool:
        """Whether the compiler stopped at GoogleTest's header."""
        return any(_GTEST_HEADER in line and "error" in line for line in self.output.split("\n"))


def program_commands(export: Export, folder: Path) -> list[list[str]]:
    """Return the arguments of `ascot` that run the aclnn example, and the kernel's unit test."""
    if not export.tested_on:
        return []
    soc, libraries = ["--soc", export.tested_on], ["-l", "gtest_main", "-l", "gtest"]
    return [
        ["example", str(folder), *soc],
        ["run", str(folder / export.unit_test), *soc, *libraries],
    ]


def run_command(arguments: list[str]) -> Failure | None:
    """Run `ascot`. What it prints is kept only if it fails."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", "ascot", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    return Failure(shlex.join(["ascot", *arguments]), done.stdout) if done.returncode else None
