"""Loading support.cc, the small library that all compiled code relies on."""

import ctypes
import functools
import sys
from pathlib import Path

from ascot.ascendc.loader import host, toolchain
from ascot.ascendc.loader.cache import cache_dir, cached, digest

_SOURCE = Path(__file__).with_suffix(".cc")
_HEADER = Path(__file__).parents[1] / "include/ascot/host.h"
# It loads the whole C and C++ libraries, for the code that is linked without them.
_LIBRARIES = ("-Wl,--no-as-needed", "-ldl") * (sys.platform == "linux")
_FLAGS = ("-std=c++17", "-O2", "-shared", "-fPIC", *_LIBRARIES)


def build_support() -> Path:
    """Compile the library if the cache lacks it."""
    compiler = toolchain.find_compiler()

    def make(draft: Path) -> None:
        with toolchain.while_compiling():
            compiler.run(_SOURCE, _SOURCE, *_FLAGS, "-o", draft)

    key = digest(compiler, _FLAGS, _SOURCE.read_bytes(), _HEADER.read_bytes())
    return cached(cache_dir() / "libraries" / key / "support.so", make)


@functools.cache
def support() -> ctypes.CDLL:
    """Load the library, and make its names visible to later libraries."""
    library = ctypes.CDLL(str(build_support()), ctypes.RTLD_GLOBAL)
    library.ascot_set_server(host.SERVER)
    if crash_report is not None:
        library.ascot_report_signals(crash_report)
    return library


# A worker puts here the file descriptor that takes the stack when a signal ends the process.
crash_report: int | None = None
