"""Finding what a kernel includes by the paths that it has once CANN has installed it.

There every operator's op_kernel/ is a directory named after the operator, and all are side by side
with `inc`, the repository's shared headers. So `../sibling/x.h` is in the sibling's op_kernel/.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ascot.ascendc.loader.cache import cached_text, write_whole
from ascot.cann.folder.discover import repository_of
from ascot.cann.folder.sources import find_include, includes_of, reached_from

_OF_SIBLING = re.compile(r"(?:\./)?((?:\.\./)+)(\w+)/(.+)")


class KernelFiles(NamedTuple):
    """A kernel's own files, and the directories in which its includes are found."""

    files: list[Path]
    search_path: list[Path]


def kernel_files(entry: Path, folder: Path, search_path: Sequence[Path]) -> KernelFiles:
    """An include of a sibling's header is answered by a generated header that forwards to it."""
    path, files = list(search_path), [entry]
    forwarded: dict[str, Path] = {}
    while True:
        files = reached_from([entry, *dict.fromkeys(forwarded.values())], path)
        missing = {
            name: target
            for file in files
            for name in includes_of(file)
            if name not in forwarded and not find_include(name, file, path)
            if (target := _in_source_tree(name, folder))
        }
        if not missing:
            return KernelFiles(files, [*path, *_forwarding_directory(forwarded)])
        forwarded |= missing


def _in_source_tree(name: str, folder: Path) -> Path | None:
    found = _OF_SIBLING.fullmatch(name)
    if not found:
        return None
    _, sibling, rest = found.groups()
    places = [folder.parent / sibling]
    if repository := repository_of(folder):
        places += [repository / "common" / sibling, *sorted(repository.glob(f"*/{sibling}"))]
    headers = (place / "op_kernel" / rest for place in places)
    return next(filter(Path.is_file, headers), None)


def _forwarding_directory(targets: dict[str, Path]) -> list[Path]:
    if not targets:
        return []
    root = cached_text("forwarded", repr(sorted(targets.items()))).parent
    # It lies so deep that every `../` stays inside the root.
    directory = root.joinpath(*["_"] * max(name.count("../") for name in targets))
    directory.mkdir(parents=True, exist_ok=True)
    for name, target in targets.items():
        header = Path(os.path.normpath(directory / name))
        if header.is_relative_to(root) and not header.exists():
            write_whole(header, b'#include "%b"\n' % bytes(target))
    return [directory]
