"""Checks and times one workload."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import bits_dtype
from ascot.record.workload import Workload
from ascot.tools.bench import gpu
from ascot.tools.bench.copies import MOVED_BYTES, copies
from ascot.tools.bench.libraries import Library, installed_libraries, library_of, to_numpy
from ascot.tools.bench.timing import best_seconds

OURS = "ascot"


@dataclass(frozen=True)
class Row:
    operator: str
    work: str
    device: str
    seconds: float
    peer_seconds: dict[str, float]
    # Peers whose result was not ours. They are not timed.
    disagreeing: list[str]
    # For the rows that are compared with a plain copy.
    bytes_per_second: float | None
    copy_bytes_per_second: dict[str, float]

    def fastest_of(self, library: str) -> float | None:
        times = [time for peer, time in self.peer_seconds.items() if library_of(peer) == library]
        return min(times, default=None)

    @property
    def speedup(self) -> float | None:
        """Over the fastest peer."""
        return min(self.peer_seconds.values()) / self.seconds if self.peer_seconds else None

    @property
    def share_of_copy(self) -> float | None:
        if self.bytes_per_second is None:
            return None
        return self.bytes_per_second / max(self.copy_bytes_per_second.values())


def measure(operator: str, workload: Workload) -> Row:
    on_gpu = workload.device == "cuda"
    libraries = gpu.libraries() if on_gpu else installed_libraries()
    inputs = workload.inputs()

    def prepare(library: Library, call: Callable[..., Any]) -> Callable[[], Any]:
        own = [x.copy() if i == workload.written else x for i, x in enumerate(inputs)]
        return partial(call, *map(library.convert, own))

    home = "torch" if on_gpu or (workload.tensors and "torch" in libraries) else "numpy"
    calls = {OURS: prepare(libraries[home], workload.ours)}
    ours = to_numpy(calls[OURS]())
    disagreeing = []
    for name, peer in workload.peers.items():
        if library := libraries.get(library_of(name)):
            call = prepare(library, library.bind(peer))
            if _agrees(workload, name, ours, to_numpy(call())):
                calls[name] = call
            else:
                disagreeing.append(name)
    del ours

    plain_copies, copied = (gpu.copies, 2 * gpu.COPY_BYTES) if on_gpu else (copies, MOVED_BYTES)
    with ExitStack() as stack:
        copy_calls = stack.enter_context(plain_copies()) if workload.moved_bytes else {}
        if on_gpu:
            seconds = best_seconds(calls | copy_calls, gpu.clock, gpu.SAMPLE_SECONDS)
        else:
            seconds = best_seconds(calls | copy_calls)
    return Row(
        operator=operator,
        work=workload.title,
        device=workload.device,
        seconds=seconds[OURS],
        peer_seconds={name: seconds[name] for name in calls if name != OURS},
        disagreeing=disagreeing,
        bytes_per_second=workload.moved_bytes / seconds[OURS] or None,
        copy_bytes_per_second={name: copied / seconds[name] for name in copy_calls},
    )


def _agrees(workload: Workload, peer: str, ours: Array, theirs: Array) -> bool:
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return False
    if workload.agrees:
        return workload.agrees(peer, ours, theirs)
    bits = bits_dtype(ours.dtype)
    return np.array_equal(ours.view(bits), theirs.view(bits))
