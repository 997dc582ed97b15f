"""Precompiling the headers that come first in many files.

What is precompiled is their preprocessed text, under its own digest, so no macro can make it stale.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ascot.ascendc.loader.cache import cache_dir, cached, digest, keep_latest, write_whole
from ascot.ascendc.loader.toolchain import Compiler

END_HEADER = "ascot/end_of_prelude.h"

_ENTERS_FILE = re.compile(rb'^# 1 "[^<\n].*" 1\b', re.MULTILINE)
_ENTERS_END = re.compile(rb'\n# 1 ".*/%b" 1\b' % END_HEADER.encode())
_KEPT_PRELUDES = 24  # each takes up to 100 MB


def split_prelude(preprocessed: bytes, compiler: Compiler) -> tuple[bytes, bytes]:
    """Cut a file's text where END_HEADER begins. The first part does not name the file."""
    first, end = _ENTERS_FILE.search(preprocessed), _ENTERS_END.search(preprocessed)
    assert first
    assert end
    includer = b'# 1 "<built-in>"\n' if compiler.is_clang else b'# 1 "<command-line>"\n'
    start, cut = first.start(), end.start() + 1
    return includer + preprocessed[start:cut], preprocessed[:start] + preprocessed[cut:]


def prelude_flags(prelude: bytes, compiler: Compiler, flags: Sequence[str]) -> list[str | Path]:
    """Return the flags that put `prelude` before a file. Its second use precompiles it."""
    folder = cache_dir() / "preludes" / digest(compiler, flags, prelude)
    used_before = folder.exists()
    header = cached(folder / "prelude.h", lambda draft: write_whole(draft, prelude))
    with suppress(OSError):
        os.utime(folder)
    if not used_before:
        keep_latest(folder.parent, _KEPT_PRELUDES)
        return ["-include", header]

    def precompile(draft: Path) -> None:
        extra = ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"] * compiler.is_clang
        compiler.run("a prelude", *flags, *extra, "-x", "c++-header", header, "-o", draft)

    # Both compilers look for this name beside the header.
    cached(folder / "prelude.h.gch", precompile)
    return ["-include", header]
