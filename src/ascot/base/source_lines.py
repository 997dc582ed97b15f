"""Reading one line of a user's source file, to quote it or to look at its comment."""

import linecache
import os
from contextlib import suppress


def source_line(file: str, line: int) -> str:
    """Return the line, or "" if there is none. A file that is not UTF-8 is taken to be GBK."""
    if file not in linecache.cache and not linecache.getlines(file):
        with suppress(OSError), open(file, encoding="gb18030", errors="replace") as text:
            found = os.fstat(text.fileno())
            linecache.cache[file] = found.st_size, found.st_mtime, text.readlines(), file
    return linecache.getline(file, line)
