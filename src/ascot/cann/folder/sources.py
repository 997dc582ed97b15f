"""Which of a folder's files are compiled for a chip, and where their includes are found."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ascot.ascendc.loader.compiler import HOST_INCLUDE_DIR
from ascot.cann.folder.cmake import tiling_directory
from ascot.cann.folder.discover import code_of, cpp_files, repository_of
from ascot.cann.folder.prototype import chip_name
from ascot.sim.soc import FAMILIES

# The directories that by convention hold one generation's code.
_CHIP_DIRECTORIES = {
    "ascend910b": ("arch22", "arch32"),
    "ascend910_93": ("arch22", "arch32", "ascend910b"),
    "ascend310p": ("arch20",),
    "ascend950": ("arch35",),
}
_CHIP_DIRECTORY = re.compile(r"arch\d+|ascend\d\w*")
_REGISTERS_TILING = re.compile(r"\bIMPL_OP_OPTILING\b|\.SetTiling\s*\(")
_INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">\n]+)[">]', re.MULTILINE)
# CANN has all of these on its path, so one header has up to three spellings.
OUR_DIRECTORIES = tuple(
    HOST_INCLUDE_DIR / each for each in ("op_common", "op_common/op_host", "exe_graph", "tiling")
)


def search_path(folder: Path, extra: Sequence[Path]) -> list[Path]:
    """Return the directories in which a folder's includes are looked for."""
    directories = [folder / "op_host", folder, folder.parent, *OUR_DIRECTORIES]
    if repository := repository_of(folder):
        common = repository / "common" / "inc"
        directories += [common, common / "op_host", common / "op_api", repository]
    return [each for each in (*directories, *extra) if each.is_dir()]


def likely_family(folder: Path) -> str:
    """Tell from the text alone which family will be the default, so that one build serves."""
    text = "".join(map(code_of, cpp_files(folder / "op_host", headers=False)))
    chips = set(map(chip_name, re.findall(r'AddConfig\s*\(\s*"(\w+)"', text)))
    return next((family for family in FAMILIES if family in chips), FAMILIES[0])


def chip_directories(family: str) -> tuple[str, ...]:
    return (*_CHIP_DIRECTORIES[family], family)


def host_sources(folder: Path, family: str) -> list[Path]:
    """Return the shared files of op_host/, then those that are for this family."""
    root = folder / "op_host"
    named = tiling_directory(folder, family)
    shared, by_chip = [], dict[str, list[Path]]()
    for file in cpp_files(root, headers=False):
        top = file.relative_to(root).parts[0]
        if _CHIP_DIRECTORY.fullmatch(top) or top == named:
            by_chip.setdefault(top, []).append(file)
        elif top != "op_api" and not file.name.startswith("aclnn_"):
            shared.append(file)
    choices = [named, *chip_directories(family)]
    if not any(map(_registers_tiling, shared)) and len(by_chip) == 1:
        choices += by_chip
    own = next((by_chip[name] for name in choices if name in by_chip), [])
    if any(map(_registers_tiling, own)):
        shared = [f for f in shared if "OP_ADD" in code_of(f) or not _registers_tiling(f)]
    return shared + own


def _registers_tiling(file: Path) -> bool:
    return bool(_REGISTERS_TILING.search(code_of(file)))


def includes_of(file: Path) -> list[str]:
    return _INCLUDE.findall(code_of(file))


def find_include(name: str, includer: Path, path: Sequence[Path]) -> Path | None:
    places = (directory / name for directory in (includer.parent, *path))
    return next((Path(os.path.realpath(each)) for each in places if os.path.isfile(each)), None)


def reached_from(files: Iterable[Path], path: Sequence[Path]) -> list[Path]:
    """Return these files and all of the user's that they include, whatever `#if` says."""
    reached = list(files)
    for file in reached:
        for name in includes_of(file):
            found = find_include(name, file, path)
            if found and found not in reached and not found.is_relative_to(HOST_INCLUDE_DIR):
                reached.append(found)
    return reached


def companions(sources: Sequence[Path], path: Sequence[Path], widely: bool) -> list[Path]:
    """Return the sources that implement the headers which `sources` take from other directories.

    That is the file of the same name beside each header, or `widely` every source beside it.
    """
    added: list[Path] = []
    while True:
        reached = reached_from([*sources, *added], path)
        beside = [
            file
            for header in reached
            if "op_host" in header.parts and header not in sources
            for file in sorted(header.parent.glob("*.cpp" if widely else f"{header.stem}.cpp"))
            if file not in reached and "OP_ADD" not in code_of(file)
        ]
        if not beside:
            return added
        added += dict.fromkeys(beside)
