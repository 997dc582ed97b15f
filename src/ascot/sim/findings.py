"""What the simulator reports: errors that stop a launch, and warnings that do not."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ascot.base.source_lines import source_line

Site = tuple[str, int]  # a source file and a line in it
Kind = Literal[
    "out-of-bounds",
    "misaligned",
    "ub-overflow",
    "uninitialized",
    "race",
    "gm-race",
    "deadlock",
    "queue",
    "invalid-argument",
    "unsupported",
    "truncated",
    "padded-access",
    "leak",
    "stale-cache",
    "crash",
    "timeout",
]

# No path, label or source line holds these control characters.
_MARK, _BETWEEN_SPELLINGS = "\x01", "\x02"


def api(name: str, in_cpp: str = "") -> str:
    """Mark a name of the Python API in a message, so that it is spelled for the kernel's language.

    `in_cpp` is the Ascend C spelling of text that is more than one declared name.
    """
    return f"{_MARK}{name}{_BETWEEN_SPELLINGS}{in_cpp}{_MARK}"


def spelled(text: str, cpp_name: Callable[[str], str] | None = None) -> str:
    """Spell a message's marked names for Python, or for C++ if `cpp_name` can look them up."""
    parts = text.split(_MARK)
    for index in range(1, len(parts), 2):
        name, _, in_cpp = parts[index].partition(_BETWEEN_SPELLINGS)
        parts[index] = (in_cpp or cpp_name(name)) if cpp_name else name
    return "".join(parts)


def brief(site: Site) -> str:
    """Name a second place inside a message, without its directory."""
    return f"{os.path.basename(site[0])}:{site[1]}"


@dataclass(frozen=True)
class Finding:
    """One fault in a kernel. `core` is the block index, and `fix` the likely remedy, if any."""

    kind: Kind
    file: str
    line: int
    core: int
    message: str
    fix: str = ""
    allowed: bool = field(default=False, kw_only=True)

    def __str__(self) -> str:
        source = source_line(self.file, self.line).strip()
        where = f"on core {self.core}" if self.core >= 0 else "in host code"
        lines = [
            f"{self.file}:{self.line}: {self.kind} {where}",
            source and f"    {source}",
            self.message,
            self.fix and f"Fix: {self.fix}",
        ]
        return "\n".join(line for line in lines if line)


class KernelError(Exception):
    """The first error of a launch. It has its `finding`'s kind, file, line and core."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding
        self.kind = finding.kind
        self.file = finding.file
        self.line = finding.line
        self.core = finding.core


class KernelWarning(UserWarning):
    """The category of a launch's warnings where no `with Device()` block collects them."""
