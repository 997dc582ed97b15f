"""Plain copies, which show how fast this machine's memory is."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from ascot import _native
from ascot.base.cpu import get_num_threads
from ascot.tools.bench.libraries import installed_libraries

COPY_BYTES = 2**27
# A copy reads and writes each byte.
MOVED_BYTES = 2 * COPY_BYTES


@contextmanager
def copies() -> Iterator[dict[str, Callable[[], object]]]:
    source, target = np.ones(COPY_BYTES // 4, np.float32), np.ones(COPY_BYTES // 4, np.float32)
    threads = get_num_threads()
    targets, sources = np.array_split(target, threads), np.array_split(source, threads)
    never, unused = np.zeros((), bool), np.zeros((), np.float32)
    with ThreadPoolExecutor(threads) as pool:
        calls: dict[str, Callable[[], object]] = {
            "memcpy": lambda: np.copyto(target, source),
            "threaded memcpy": lambda: list(pool.map(np.copyto, targets, sources)),
            # Under a mask that is never true, all that is left of a kernel is its copy loop.
            "streaming copy": lambda: _native.select(source, never, unused, True, target),
        }
        if torch := installed_libraries().get("torch"):
            into, origin = torch.convert(target), torch.convert(source)
            calls["torch copy_"] = lambda: into.copy_(origin)
        yield calls
