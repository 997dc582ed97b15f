"""From the addresses on a C++ stack to the line of the user's that is nearest its top."""

import ctypes
import functools
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from ascot.sim.findings import Site

Frame = tuple[str, int]  # a library, and the offset in it of an instruction

_PACKAGE = Path(__file__).parents[2]
_NOT_THE_USERS = re.compile(
    rf"{re.escape(str(_PACKAGE))}/(ascendc|cann)/|/usr/(include|lib)/|.*/include/c\+\+/|.*\.sdk/|.*<"
)
_SYSTEM_LIBRARY = re.compile(
    r"^(/usr)?/lib|^/System/|python[^/]*$|/(site-packages|lib-dynload)/|/(support\.so|libffi[^/]*)$"
    r"|^[^/]*$"
)
_LINE = re.compile(r"^(.+):(\d+)(?: \(discriminator \d+\))?$", re.MULTILINE)
# Each prints one FILE:LINE for each address.
_TOOLS = {
    "addr2line": ("-e",),
    "llvm-addr2line": ("-e",),
    "atos": ("--fullPath", "--offset", "-o"),
}


class _LoadedAt(ctypes.Structure):
    """Dl_info."""

    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_size_t),
        ("symbol", ctypes.c_void_p * 2),
    )


def _may_be_users(library: str) -> bool:
    return library.endswith("/code.so") or not _SYSTEM_LIBRARY.search(library)


def frames_of(return_addresses: Iterable[int]) -> list[Frame]:
    """Return the calls that these addresses of this process follow."""
    frames, found = [], _LoadedAt()
    for address in return_addresses:
        if ctypes.CDLL(None).dladdr(ctypes.c_void_p(address), ctypes.byref(found)) and found.file:
            frames.append((os.fsdecode(found.file), address - found.base - 1))
    return frames


@functools.cache
def _sites(library: str, offsets: tuple[int, ...]) -> list[Site]:
    tool = next(filter(shutil.which, _TOOLS), None)
    if tool is None:
        return []
    command = [tool, *_TOOLS[tool], library, *map(hex, offsets)]
    text = os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout)
    if tool == "atos":  # it prints "function (in library) (FILE:LINE)"
        text = re.sub(r"(?m)^.*?\(in [^)]*\) \((.*)\)$", r"\1", text)
    return [(os.path.normpath(file), int(line)) for file, line in _LINE.findall(text)]


def users_sites(frames: Iterable[Frame]) -> Iterator[Site]:
    """Yield the lines that are neither ascot's nor the system's, from the innermost."""
    offsets: dict[str, list[int]] = {}
    for library, offset in dict.fromkeys(frames):
        if _may_be_users(library):
            offsets.setdefault(library, []).append(offset)
    for library, each in offsets.items():
        for file, line in _sites(library, tuple(each)):
            if line and not _NOT_THE_USERS.match(file):
                yield file, line


def users_site(frames: Iterable[Frame]) -> Site | None:
    """Return the user's innermost line, if there is one."""
    return next(users_sites(frames), None)
