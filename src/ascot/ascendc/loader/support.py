"""Loading support.cc, the small library that all compiled code relies on."""

import ctypes
import functools
import sys
from pathlib import Path

from ascot.ascendc.loader import host, toolchain
from ascot.ascendc.loader.cache import cache_dir, cached, digest

_SOURCE = Path(__file__).with_suffix(".cc")
_HEADER = Path(__file__).parents[1] / "include/ascot/host.h"
_FLAGS = ("-std=c++17", "-O2", "-shared", "-fPIC", *["-ldl"] * (sys.platform == "linux"))


@functools.cache
def support() -> ctypes.CDLL:
    """Compile the library if the cache lacks it, and make its names visible to later libraries."""
    compiler = toolchain.find_compiler()

    def make(draft: Path) -> None:
        with toolchain.while_compiling():
            compiler.run(_SOURCE, _SOURCE, *_FLAGS, "-o", draft)

    key = digest(compiler, _FLAGS, _SOURCE.read_bytes(), _HEADER.read_bytes())
    path = cached(cache_dir() / "libraries" / key / "support.so", make)
    library = ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)
    library.ascot_set_server(host.SERVER)
    if crash_report is not None:
        library.ascot_report_signals(crash_report)
    return library


# A worker puts here the file descriptor that takes the stack when a signal ends the process.
crash_report: int | None = None
