"""Compiling a kernel that names something unknown only in a branch of an `if constexpr`.

Such a branch is often for another chip or dtype. It is replaced by a finding, in case it is taken.
"""

import re
from collections.abc import Iterator

from ascot.ascendc.loader.marks import apply_edits, closing, removal, site_at

# As clang and g++ say it.
_UNKNOWN_NAME = re.compile(
    r"^(?P<file>.+?):(?P<line>\d+):\d+: error: (?:"
    r"(?:no (?:member|type|template) named|use of undeclared identifier|unknown type name"
    r"|there are no arguments to) \W(\w+)\W"
    r"|\W(\w+)\W (?:is not a member of|was not declared|has not been declared|.*does not name a))",
    re.MULTILINE,
)
_GAP = r"(?:\s|^#.*)*"  # spaces, and line markers
_IF = re.compile(rf"\bif{_GAP}constexpr{_GAP}\(", re.MULTILINE)
_BODY = re.compile(rf"{_GAP}(?:(\{{)|(?!if\b)[^\s;{{}}][^;{{}}]*;)", re.MULTILINE)
_ELSE = re.compile(rf"{_GAP}else\b", re.MULTILINE)


def _branches(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each branch starts and ends, if it is a block or one plain statement."""
    for condition in _IF.finditer(text):
        start = closing(text, condition.end() - 1) + 1
        while body := _BODY.match(text, start):
            end = closing(text, body.start(1)) + 1 if body[1] else body.end()
            yield start, end
            if text.endswith("else", 0, start) or not (other := _ELSE.match(text, end)):
                break
            start = other.end()


def _place(text: str, index: int) -> tuple[str, int]:
    file, _, line = site_at(text, index).rpartition(", ")
    return file, int(line)


def without_unknown_names(text: str, message: str) -> str:
    """Replace the innermost branches that have the unknown names of a compiler's message."""
    branches = sorted(_branches(text), key=lambda span: span[1] - span[0])
    found: dict[tuple[int, int], tuple[str, int, str]] = {}
    for error in _UNKNOWN_NAME.finditer(message):
        name, line = error[3] or error[4], int(error["line"])
        for start, end in branches:
            if name in text[start:end]:
                (file, first), (_, last) = _place(text, start), _place(text, end)
                if file == f'"{error["file"]}"' and first <= line <= last:
                    found.setdefault((start, end), (file, line, name))
                    break
    edits = []
    for (start, end), (file, line, name) in found.items():
        if not any(outer < start and end <= outer_end for outer, outer_end in found):
            says = f"This branch uses {name}, which is not modelled, or is misspelled."
            fail = f' {{ ascot_fail({{{file}, {line}, "unsupported", "{says}", ""}}); }}'
            edits.append(removal(text, start, end, fail))
    return apply_edits(text, edits)
