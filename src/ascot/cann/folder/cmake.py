"""What a folder's build files say about one chip. They are read as text, and may be missing."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ascot.cann.folder.discover import repository_of
from ascot.cann.folder.prototype import chip_name

_FILES = ("CMakeLists.txt", "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt")
# A repository may keep its operators' kernel options in this one file instead.
_SHARED_OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"
_MODES = ("HIGH_PERFORMANCE", "HIGH_PRECISION")
_FALSE = ("false", "off", "0")


@dataclass(frozen=True)
class KernelSettings:
    source: str | None = None
    auto_sync: bool = True
    defines: tuple[tuple[str, str], ...] = ()
    # The macro that CANN defines for the kernel's IMPL_MODE.
    mode: str = _MODES[0]


def tiling_directory(folder: Path, chip: str) -> str | None:
    """Return the directory of op_host/ that holds the chip's tiling, if CMake names one."""
    for _, arguments in _commands(folder):
        chips = map(chip_name, arguments.get("COMPUTE_UNIT", ()))
        if directory := dict(zip(chips, arguments.get("TILING_DIR", ()), strict=False)).get(chip):
            return directory
    return None


def kernel_settings(folder: Path, operator: str, chip: str) -> KernelSettings:
    """A call that names the chip wins over one that names none."""
    calls = [arguments for name, arguments in _commands(folder) if name == "add_kernel_sources"]
    named = [each for each in calls if chip in map(chip_name, each.get("COMPUTE_UNITS", ()))]
    for call in named or [each for each in calls if not each.get("COMPUTE_UNITS")]:
        return KernelSettings(
            next(iter(call.get("KERNEL_SRC", ())), None),
            "".join(call.get("AUTO_SYNC", ())).lower() not in _FALSE,
            _defines(call.get("OPTIONS", [])),
            _mode("".join(call.get("IMPL_MODE", ()))),
        )
    return _shared_settings(folder, operator, chip)


def _shared_settings(folder: Path, operator: str, chip: str) -> KernelSettings:
    repository = repository_of(folder)
    if repository is None or not (repository / _SHARED_OPTIONS).is_file():
        return KernelSettings()
    with suppress(json.JSONDecodeError):  # CANN's own scripts read it with patterns, leniently
        for entry in json.loads((repository / _SHARED_OPTIONS).read_bytes()):
            if entry.get("name") == operator and chip in entry.get("compute_units", ()):
                sync, options = entry.get("auto_sync", True), entry.get("compile_options", [])
                return KernelSettings(
                    None,
                    bool(sync.get(chip, True) if isinstance(sync, dict) else sync),
                    _defines(options.get(chip, []) if isinstance(options, dict) else options),
                    _mode(str(entry.get("impl_mode", ""))),
                )
    return KernelSettings()


def _mode(text: str) -> str:
    return _MODES[text.lower().startswith("high_precision")]


def _defines(options: list[str]) -> tuple[tuple[str, str], ...]:
    found = re.findall(r"(?<!\S)-D(\w+)(?:=(\S+))?", " ".join(options))
    return tuple((name, value or "1") for name, value in found)


def _commands(folder: Path) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Yield each command's name, and its arguments under the upper-case keyword before them."""
    variables: dict[str, str] = {}
    for file in filter(Path.is_file, (folder / name for name in _FILES)):
        text = re.sub("#.*", "", file.read_text("utf-8", "replace"))
        for name, inside in re.findall(r"(\w+)\s*\(([^()]*)\)", text):
            expanded = re.sub(r"\$\{(\w+)\}", lambda use: variables.get(use[1], use[0]), inside)
            words = re.findall(r'[^\s";]+', expanded)
            if name.lower() == "set" and words:
                variables[words[0]] = " ".join(words[1:])
            arguments: dict[str, list[str]] = {}
            values: list[str] = []
            for word in words:
                if re.fullmatch("[A-Z_]{4,}", word) and word not in ("TRUE", "FALSE"):
                    values = arguments.setdefault(word, [])
                else:
                    values.append(word)
            yield name.lower(), arguments
