"""Telling which of a command's files are C++ programs."""

import os
from pathlib import Path

SOURCE_SUFFIXES = ".asc", ".cpp", ".cc", ".cxx", ".c++", ".cce"
# An executable that CMake built is a script, beside the library that has this after its name.
LIBRARY_SUFFIX = ".ascot.so"


def built_library(file: str) -> Path | None:
    """Return the library behind an executable that the CMake package built."""
    library = os.path.realpath(file) + LIBRARY_SUFFIX
    return Path(library) if os.path.isfile(library) else None


def is_program(file: str) -> bool:
    """Say whether a file is C++, or an executable that was built from C++."""
    return file.lower().endswith(SOURCE_SUFFIXES) or built_library(file) is not None
