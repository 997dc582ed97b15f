"""The CPU kernels' settings: threads and instruction set."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from ascot import _native
from ascot.base.scalars import as_integer

_VECTOR_BITS = {"scalar": 0, "neon": 128, "avx2": 256, "avx512": 512}


def set_num_threads(n: int) -> None:
    """Sets the most threads that one call may use, from 1 to 1024. Results never depend on it."""
    threads = as_integer(n, "set_num_threads", "n")
    if not 1 <= threads <= _native.MAX_THREADS:
        raise ValueError(f"set_num_threads: n must be from 1 to {_native.MAX_THREADS}, got {n}")
    _native.set_num_threads(threads)


def get_num_threads() -> int:
    """The most threads that one call uses.

    Until this process calls `set_num_threads`, that is at most OpenMP's count: what
    `torch.set_num_threads` set, else OMP_NUM_THREADS, else the CPUs allowed.
    """
    return _native.get_num_threads()


def _within_cap(cap: str) -> tuple[str, ...]:
    name = cap.strip().lower().replace("-", "").replace("_", "") or "avx512"
    if name not in _VECTOR_BITS:
        raise ValueError(f"ASCOT_ISA is {cap!r}; it must be one of {', '.join(_VECTOR_BITS)}")
    return tuple(s for s in _native.instruction_sets() if _VECTOR_BITS[s] <= _VECTOR_BITS[name])


# Narrowest first. The last is the one in use.
INSTRUCTION_SETS = _within_cap(os.environ.get("ASCOT_ISA", ""))
_native.set_instruction_set(INSTRUCTION_SETS[-1])


@contextmanager
def instruction_set(name: str) -> Iterator[None]:
    """Switches the whole process to one set for a while, to check it."""
    previous = _native.get_instruction_set()
    _native.set_instruction_set(name)
    try:
        yield
    finally:
        _native.set_instruction_set(previous)
