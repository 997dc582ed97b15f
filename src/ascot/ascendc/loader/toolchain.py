"""The system's C++ compiler: finding it, its flags, and running it."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from ascot.ascendc.loader.cache import cache_dir, cached, digest, write_whole

_COMPILE_FLAGS = (
    # A kernel spends its time in the simulator, so optimising would only slow the load.
    *("-O0", "-gdwarf-4", "-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections"),
    # Kernels pun types and narrow in braces freely, and the chip fuses no scalar multiply-add.
    *("-w", "-Wno-narrowing", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off"),
    # These checks need no sanitizer library: support.cc has their handlers.
    "-fsanitize=integer-divide-by-zero,signed-integer-overflow,null,return,bool,kernel-address",
)
_ACCESS_CHECKS = ("asan-instrumentation-with-call-threshold=0", "asan-stack=0", "asan-globals=0")
_CLANG_FLAGS = (
    # Clang's "bounds" has a second check, which traps.
    *("-std=c++17", "-fsanitize=array-bounds", "-fstandalone-debug"),
    *(word for check in _ACCESS_CHECKS for word in ("-mllvm", f"-{check}")),
)
_GCC_FLAGS = (
    # Kernels are C++17, but call `Add<T>(...)` with no namespace, which g++ allows only in C++20.
    *("-std=c++20", "-fno-char8_t", "-fsanitize=bounds"),
    *(f"--param={check}" for check in _ACCESS_CHECKS),
)
# A variable that is never set then has a value that gives it away. g++ has this from version 12.
_PATTERN_FLAG, _PATTERN_GCC = "-ftrivial-auto-var-init=pattern", 12
# Dropping what nothing reaches lets a file keep code that calls what ascot does not provide.
LINK_FLAGS = (
    ("-shared", "-Wl,-dead_strip", "-Wl,-undefined,dynamic_lookup")
    if sys.platform == "darwin"
    else ("-shared", "-Wl,--gc-sections,-Bsymbolic,--wrap=memcpy,--wrap=memmove,--wrap=memset")
)
# Reading the C and C++ libraries takes two thirds of a link, and support.cc has loaded them anyway.
# A whole program is linked with them, since a few of their functions, such as atexit, are static.
BARE_LINK_FLAGS = () if sys.platform == "darwin" else ("-nodefaultlibs",)
_MAX_MESSAGE_LINES = 60

# A worker puts here what stops its clock, since compiling is no part of a time limit.
while_compiling: Callable[[], AbstractContextManager[object]] = nullcontext


class CompileError(ValueError):
    """The compiler refused a source file. The text holds its message."""


@dataclass(frozen=True)
class Compiler:
    """A compiler's command, and the size and time of its program, which change with its version."""

    command: tuple[str, ...]
    stamp: tuple[int, int]

    @functools.cached_property
    def _macros(self) -> bytes:
        def ask(draft: Path) -> None:
            macros = self.run("an empty file", "-dM", "-E", "-x", "c++", os.devnull)
            write_whole(draft, macros)

        return cached(cache_dir() / "compilers" / digest(self) / "macros", ask).read_bytes()

    @property
    def is_clang(self) -> bool:
        return b"__clang__" in self._macros

    @property
    def flags(self) -> tuple[str, ...]:
        """The flags that users' code is compiled with."""
        if self.is_clang:
            return (*_COMPILE_FLAGS, *_CLANG_FLAGS, _PATTERN_FLAG)
        version = re.search(rb"__GNUC__ (\d+)", self._macros)
        has_pattern = version is not None and int(version[1]) >= _PATTERN_GCC
        return (*_COMPILE_FLAGS, *_GCC_FLAGS, *[_PATTERN_FLAG] * has_pattern)

    def run(self, subject: object, *arguments: object, text: bytes = b"") -> bytes:
        """Run it with `text` as its input, and return its output. An error names `subject`."""
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, input=text, capture_output=True, check=False)
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines()
            lines = lines or [f"{command[0]} ended with status {done.returncode}, and said nothing"]
            if len(lines) > _MAX_MESSAGE_LINES:
                more = len(lines) - _MAX_MESSAGE_LINES
                lines[_MAX_MESSAGE_LINES:] = [f"... and {more} more lines"]
            raise CompileError("\n".join([f"{subject} does not compile:", *lines]))
        return done.stdout


def find_compiler(preferred: str = "") -> Compiler:
    """Return the compiler that CXX names, or else `preferred`, clang++ or g++."""
    chosen = shlex.split(os.environ.get("CXX", ""))
    for name in chosen[:1] or [preferred, "clang++", "g++"]:  # Huawei's compiler is a clang
        if program := shutil.which(name):
            found = os.stat(program)
            return Compiler((program, *chosen[1:]), (found.st_size, found.st_mtime_ns))
    missing = f"CXX is {chosen[0]!r}, which is not a program" if chosen else "found no C++ compiler"
    raise FileNotFoundError(f"{missing}; install g++ or clang++, or name one in CXX")


def has_compiler() -> bool:
    """Say whether there is a C++ compiler to build with."""
    try:
        find_compiler()
    except FileNotFoundError:
        return False
    return True
