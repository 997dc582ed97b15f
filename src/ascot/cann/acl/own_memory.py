"""The blocks that a program got from `new` or `malloc`, which program/start.cc records."""

import ctypes
from collections.abc import Callable

# The running program's ascot_overruns_block.
_finders: list[Callable[..., int]] = []


def follow(program: ctypes.CDLL) -> None:
    """Look addresses up among this program's blocks, if it has a record of them."""
    if finder := getattr(program, "ascot_overruns_block", None):
        finder.restype = ctypes.c_bool
        finder.argtypes = ctypes.c_size_t, ctypes.c_size_t, ctypes.c_void_p
        _finders[:] = [finder]


def overrun(address: int, size: int) -> tuple[str, int] | None:
    """If these bytes pass the end of such a block, name them and say how many are inside it."""
    block = (ctypes.c_size_t * 2)()
    if not any(finder(address, size, block) for finder in _finders):
        return None
    start, end = block
    first = address - start
    memory = f"host memory ({end - start} bytes, from new, malloc or a std::vector)"
    return f"bytes {first} to {first + size - 1} of {memory}", end - address
