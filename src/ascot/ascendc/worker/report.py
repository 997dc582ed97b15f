"""Reading what a worker wrote as a signal ended it: its C++ stack, and then its Python stack."""

import os
import re
import signal
import sysconfig
from pathlib import Path
from typing import NamedTuple

from ascot.ascendc.loader.host import HOST
from ascot.ascendc.loader.stack import users_site
from ascot.sim.findings import Finding, Kind, Site

_SIGNAL = re.compile(r"^signal block (-?\d+) address (\d+) overflow (\d)$", re.MULTILINE)
_FRAME = re.compile(r"^frame (\d+) (\d+) (.*)$", re.MULTILINE)
_PYTHON_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8}))")
_LIBRARY_FILE = re.compile(
    rf"<|{re.escape(str(Path(__file__).parents[2]))}/(?!ops/\w+/)|.*/(numpy|ml_dtypes|torch)/"
    rf"|{re.escape(sysconfig.get_path('stdlib'))}/(?!site-packages/)"
)
# The first frames are the handler's. This one is the very instruction, and the rest follow calls.
_INTERRUPTED_FRAME = 2
_NEARBY_BYTES = 32
_NULL_PAGE_BYTES = 4096
_UNKNOWN_SITE = "<unknown>", 0
_MEANINGS = {
    signal.SIGABRT: "It called abort, threw an exception that nothing caught, or broke its heap.",
    signal.SIGFPE: "It divided an integer by zero.",
    signal.SIGKILL: "The system may have run out of memory.",
}


class Report(NamedTuple):
    """Where a worker was, the address that it failed to reach, and whether its stack ran out."""

    site: Site
    core: int
    address: int | None
    overflowed: bool

    def finding(self, kind: Kind, message: str, fix: str = "") -> Finding:
        return Finding(kind, *self.site, self.core, message, fix)


def _python_site(text: str) -> Site | None:
    for escaped, line in _PYTHON_FRAME.findall(text):
        file = _ESCAPE.sub(lambda found: chr(int("".join(found.groups("")), 16)), escaped)
        if not _LIBRARY_FILE.match(file):
            return file, int(line)
    return None


def read_report(data: bytes) -> Report:
    """Find the user's line in a report, which may be empty."""
    text = os.fsdecode(data)
    frames = [(int(index), int(offset), library) for index, offset, library in _FRAME.findall(text)]
    site = users_site((library, at - (index > _INTERRUPTED_FRAME)) for index, at, library in frames)
    # Clang gives no line to an instruction that joins two branches, but one just before has it.
    site = site or users_site(
        (library, at - back)
        for index, at, library in frames
        if index == _INTERRUPTED_FRAME
        for back in range(1, _NEARBY_BYTES)
    )
    native = _SIGNAL.search(text)
    block, address, overflowed = map(int, native.groups()) if native else (HOST, None, False)
    assert block is not None
    return Report(site or _python_site(text) or _UNKNOWN_SITE, block, address, bool(overflowed))


def crash(report: Report, number: int) -> Finding:
    """Word the finding for the signal of this number."""
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    if number not in (signal.SIGSEGV, signal.SIGBUS):
        meaning = _MEANINGS.get(number, "")  # type: ignore[call-overload]
        return report.finding("crash", f"The code crashed with {name}. {meaning}".strip())
    if report.overflowed:
        fix = "look for endless recursion, or for a very large local array."
        return report.finding("crash", f"The stack overflowed ({name}).", fix)
    message = f"The code crashed with {name}: it used an address where there is no memory"
    if report.address:
        near_null = report.address < _NULL_PAGE_BYTES
        message += f", {report.address:#x}" + ", as a null pointer gives" * near_null
    if report.site == _UNKNOWN_SITE:
        fix = "look for a store past the end of a local array, which destroys the stack."
        return report.finding("crash", f"{message}. Its stack shows no line.", fix)
    return report.finding("crash", f"{message}.", "check the pointer and the index.")
