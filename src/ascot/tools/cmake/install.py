"""Putting the package where CMake can use it, with the paths of this Python."""

import os
import shlex
import sys
from pathlib import Path

from ascot.ascendc.loader.cache import cache_dir, digest, write_whole
from ascot.ascendc.loader.compiler import HOST_INCLUDE_DIR

_PACKAGE = Path(__file__).with_name("package")


def shell_script(module: str, arguments: str) -> bytes:
    """Return a script that runs a module in this Python. `arguments` is shell text."""
    return os.fsencode(
        f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m {module} {arguments}\n"
    )


def install_package() -> Path:
    """Return the folder to give CMake as ASC_DIR, which is in the cache."""
    home = f"set(ENV{{ASCEND_HOME_PATH}} [==[{HOST_INCLUDE_DIR.parent}]==])\n"
    files = {file.name: file.read_bytes() for file in _PACKAGE.iterdir()} | {
        "home.cmake": os.fsencode(home),
        "driver": shell_script("ascot.tools.cmake.driver", '"$@"'),
    }
    folder = cache_dir() / "cmake" / digest(sorted(files.items()))
    for name, data in files.items():
        # Writing a file again would make CMake configure every project again.
        if not (folder / name).is_file():
            write_whole(folder / name, data, mode=0o755 if name == "driver" else 0o644)
    return folder
