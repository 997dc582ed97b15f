"""Telling which of a command's files are C++ programs."""

import os
from pathlib import Path

SOURCE_SUFFIXES = ".asc", ".cpp", ".cc", ".cxx", ".c++", ".cce"
# An executable that CMake built is a script, then this line, and then the program as a library.
LIBRARY_MARK = b"# What follows is a program for ascot's simulator.\n"

_HEAD_BYTES = 8192
_OTHER_SOURCES = ".h", ".hpp", ".hh", ".c", ".cu"


def _head(file: str) -> bytes:
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return b""
    with open(file, "rb") as opened:
        return opened.read(_HEAD_BYTES)


def _is_built(file: str) -> bool:
    return (head := _head(file)).startswith(b"#!/bin/sh\n") and LIBRARY_MARK in head


def built_library(file: str) -> Path | None:
    """Return the library inside an executable that the CMake package built."""
    if not _is_built(file):
        return None
    from ascot.ascendc.loader.cache import cache_dir, cached, digest, write_whole

    library = Path(file).read_bytes().partition(LIBRARY_MARK)[2]
    path = cache_dir() / "libraries" / digest(library) / "code.so"
    return cached(path, lambda draft: write_whole(draft, library))


def is_program(file: str) -> bool:
    """Say whether a file is C++, or an executable that was built from C++."""
    return file.lower().endswith(SOURCE_SUFFIXES) or _is_built(file)


def refuse_other_code(file: str) -> None:
    """Raise ValueError for a file that is not a program of ours, and cannot be Python either."""
    if file.lower().endswith(_OTHER_SOURCES):
        suffixes = ", ".join(SOURCE_SUFFIXES)
        raise ValueError(f"{file} is not a program's source; give files that end in {suffixes}")
    if _head(file).startswith((b"\x7fELF", b"\xcf\xfa\xed\xfe")):
        raise ValueError(
            f"{file} was not built for the simulator; give its sources, or build it with "
            'cmake -DASC_DIR="$(ascot info --cmake-dir)"'
        )
