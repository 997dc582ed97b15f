"""Puts text into Markdown so that it stays text."""

import re
from collections.abc import Iterable


def as_text(value: object) -> str:
    """On one line, with nothing in it that is markup."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(value)).split())
    return re.sub(r"[\\`*\[\]<>|#&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)


def table(headers: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    head = list(headers)
    lines = [head, ["---"] * len(head), *([as_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def code_block(lines: Iterable[str]) -> str:
    """Indented, since no text can end that kind early."""
    return "\n".join(f"    {line}" for text in lines for line in text.splitlines())
