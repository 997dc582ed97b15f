"""Recognising operator folders by what their files hold, and reading those files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc")
_HEADER_SUFFIXES = (".h", ".hpp", ".inc")
_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/""", re.DOTALL)


def code_of(file: Path) -> str:
    """Return a C++ file's text without its comments."""
    return _COMMENT.sub(lambda found: found[1] or " ", file.read_text("utf-8", "replace"))


def cpp_files(directory: Path, headers: bool = True) -> list[Path]:
    """Return the C++ files under a directory, leaving out tests."""
    suffixes = SOURCE_SUFFIXES + _HEADER_SUFFIXES * headers
    return [
        folder / name
        for folder, _, names in _walk(directory)
        for name in sorted(names)
        if name.endswith(suffixes) and (folder / name).is_file()
    ]


def is_folder(path: Path) -> bool:
    """Say whether op_host/ defines an operator and op_kernel/ has an entry point."""
    return _holds(path / "op_host", r"\bOP_ADD\s*\(") and _holds(path / "op_kernel", "__global__")


def find_folders(tree: Path) -> list[Path]:
    """Return the operator folders in a tree, which may itself be one."""
    found = []
    for folder, children, _ in _walk(tree):
        if "op_host" in children and is_folder(folder):
            found.append(folder)
            children[:] = [name for name in children if not name.startswith("op_")]
    return found


def repository_of(path: Path) -> Path | None:
    """Return the enclosing checkout of an operator repository, known by its common/inc."""
    return next((each for each in path.parents if (each / "common" / "inc").is_dir()), None)


def _walk(tree: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    for folder, children, names in os.walk(tree):
        children[:] = sorted(name for name in children if name != "tests" and name[0] != ".")
        yield Path(folder), children, names


def _holds(directory: Path, pattern: str) -> bool:
    return any(re.search(pattern, code_of(file)) for file in cpp_files(directory))
