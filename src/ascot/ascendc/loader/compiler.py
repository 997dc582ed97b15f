"""Compiling C++ against our headers with the system's compiler, and caching the result."""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import platformdirs

INCLUDE_DIR = Path(__file__).parents[1] / "include"

_COMPILE_FLAGS = (
    # A kernel spends its time in the simulator, so optimising would only slow the load.
    *("-O0", "-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections"),
    # Kernels pun types and narrow in braces freely, and the chip fuses no scalar multiply-add.
    *("-w", "-Wno-narrowing", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off"),
    # Handled in include/ascot/entry.h.
    "-fsanitize=integer-divide-by-zero,signed-integer-overflow,null,return",
)
# Clang's "bounds" has a second check, which traps.
_CLANG_FLAGS = ("-std=c++17", "-fsanitize=array-bounds")
# Kernels are C++17, but call `Add<T>(...)` with no namespace, which g++ allows only in C++20.
_GCC_FLAGS = ("-std=c++20", "-fsanitize=bounds")
# Dropping what no entry point reaches lets a file keep host code that calls CANN's runtime.
_LINK_FLAGS = ("-shared", "-Wl,-dead_strip" if sys.platform == "darwin" else "-Wl,--gc-sections")
_MAX_MESSAGE_LINES = 60


class CompileError(ValueError):
    """The compiler refused a source file. The text holds its message."""


def cache_dir() -> Path:
    """Return the folder that keeps builds. It may not exist yet."""
    return Path(
        os.environ.get("ASCOT_CACHE_DIR") or platformdirs.user_cache_dir("ascot")
    ).absolute()


def preprocess(source: Path, defines: Mapping[str, str], include_dirs: Iterable[Path]) -> str:
    """Return `source` with kernel_operator.h and every other header and macro expanded."""
    return _run(
        source,
        *("-std=c++17", "-E", "-w", "-include", str(INCLUDE_DIR / "kernel_operator.h")),
        *(f"-D{name}={value}" for name, value in defines.items()),
        # Ours come first, so that a CANN include folder may be on the list.
        *(f"-I{directory}" for directory in (INCLUDE_DIR, *include_dirs)),
        *("-x", "c++", str(source)),
    )


def build(source: Path, preprocessed: str) -> ctypes.CDLL:
    """Compile and load the preprocessed text of `source`, unless the cache has it already.

    Only functions marked ASCOT_EXPORT are visible.
    """
    command = _compiler()
    program = os.stat(command[0])
    flags = _COMPILE_FLAGS + (_CLANG_FLAGS if "CompiledByClang" in preprocessed else _GCC_FLAGS)
    recipe = (command, program.st_size, program.st_mtime_ns, flags, _LINK_FLAGS)
    text = os.fsencode(preprocessed)
    cache = cache_dir()
    library = cache / f"{hashlib.sha256(repr(recipe).encode() + text).hexdigest()}.so"
    if not library.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
            unit, compiled, linked = (Path(scratch, f"kernel.{end}") for end in ("ii", "o", "so"))
            unit.write_bytes(text)
            _run(source, *flags, "-c", str(unit), "-o", str(compiled))
            _run(source, *_LINK_FLAGS, str(compiled), "-o", str(linked))
            linked.replace(library)
    try:
        return ctypes.CDLL(str(library))
    except OSError as error:
        raise CompileError(f"{source} compiles but does not load: {error}") from None


def has_compiler() -> bool:
    """Say whether there is a C++ compiler to build with."""
    try:
        _compiler()
    except FileNotFoundError:
        return False
    return True


def _compiler() -> list[str]:
    chosen = shlex.split(os.environ.get("CXX", ""))
    for name in chosen[:1] or ["clang++", "g++"]:  # Huawei's compiler is a clang
        if program := shutil.which(name):
            return [program, *chosen[1:]]
    missing = f"CXX is {chosen[0]!r}, which is not a program" if chosen else "found no C++ compiler"
    raise FileNotFoundError(f"load: {missing}; install g++ or clang++, or name one in CXX")


def _run(source: Path, *arguments: str) -> str:
    done = subprocess.run([*_compiler(), *arguments], capture_output=True, check=False)
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        if len(lines) > _MAX_MESSAGE_LINES:
            lines[_MAX_MESSAGE_LINES:] = [f"... and {len(lines) - _MAX_MESSAGE_LINES} more lines"]
        raise CompileError("\n".join([f"{source} does not compile:", *lines]))
    return os.fsdecode(done.stdout)
