"""Putting the package where CMake can use it, with the paths of this Python."""

import os
import shlex
import sys
from pathlib import Path

from ascot.ascendc.loader.cache import cache_dir, cached, digest, write_whole
from ascot.ascendc.loader.compiler import HOST_INCLUDE_DIR
from ascot.cann.program.build import CANN_LIBRARIES

_PACKAGE = Path(__file__).with_name("package")


def shell_script(module: str, arguments: str) -> bytes:
    """Return a script that runs a module in this Python. `arguments` is shell text."""
    return os.fsencode(
        f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m {module} {arguments}\n"
    )


def install_package() -> Path:
    """Return the folder to give CMake as ASC_DIR, which is in the cache.

    It is also ASCEND_HOME_PATH, so it has an `include`, and a `lib64` of empty linker scripts.
    """
    files = {
        **{file.name: file.read_bytes() for file in _PACKAGE.iterdir()},
        **{
            f"lib64/lib{name}.so": b"/* This is in ascot's headers. */\n" for name in CANN_LIBRARIES
        },
        "driver": shell_script("ascot.tools.cmake.driver", '"$@"'),
    }
    folder = cache_dir() / "cmake" / digest(sorted(files.items()), HOST_INCLUDE_DIR)

    def write(mark: Path) -> None:
        for name, data in files.items():
            write_whole(folder / name, data, mode=0o755 if name == "driver" else 0o644)
        (folder / "include").unlink(missing_ok=True)
        (folder / "include").symlink_to(HOST_INCLUDE_DIR)
        mark.touch()

    return cached(folder / "written", write).parent
