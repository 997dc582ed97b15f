"""Launching a compiled entry point, with its arrays in the guarded heap where that is asked for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ascot.ascendc.loader import faults  # noqa: F401  (it has host functions that kernels need)
from ascot.ascendc.loader.arguments import Arguments
from ascot.ascendc.loader.bridge import Bridge
from ascot.ascendc.loader.heap import bytes_at, heap
from ascot.ascendc.loader.host import HOST
from ascot.ascendc.loader.support import support
from ascot.sim.core import Core
from ascot.sim.device import run_kernel
from ascot.sim.findings import Site
from ascot.sim.launch import Launch
from ascot.sim.memory import GlobalArray

# A worker sets this. Anywhere else a launch works on the caller's own arrays.
guards_arrays = False


def launch(
    name: str,
    run: Any,
    arguments: Arguments,
    key: int,
    blocks: int,
    site: Site,
    auto_sync: bool = True,
) -> Launch:
    """Run `blocks` blocks of the exported function `run` on the active device."""
    enter_block = support().ascot_enter_block

    def body(core: Core) -> None:
        enter_block(core.index)
        Bridge(core, arguments, key).run(run)

    try:
        if not guards_arrays:
            return run_kernel(name, body, blocks, site, auto_sync)
        with _in_heap(name, arguments):
            return run_kernel(name, body, blocks, site, auto_sync)
    finally:
        enter_block(HOST)


def _overlapping(arrays: Sequence[GlobalArray]) -> list[list[GlobalArray]]:
    groups: list[list[GlobalArray]] = []
    for array in sorted(arrays, key=lambda array: array.start):
        if groups and array.start < max(each.end for each in groups[-1]):
            groups[-1].append(array)
        else:
            groups.append([array])
    return groups


@contextmanager
def _in_heap(kernel: str, arguments: Arguments) -> Iterator[None]:
    """Point the arguments at copies in the heap meanwhile, and add the rest of the heap."""
    outside = [array for array in arguments.arrays if not heap().find(array.start)]
    given = {heap().find(array.start) for array in arguments.arrays}
    others = [each for each in heap().live.values() if each not in given and each.place != "host"]
    allocations, copies = [], {}
    try:
        for group in _overlapping(outside):
            start, end = group[0].start, max(array.end for array in group)
            allocations.append(heap().allocate(end - start, f"argument {group[0].name}"))
            for array in group:
                data = bytes_at(allocations[-1].start + array.start - start, array.data.size)
                data[:] = array.data
                data.flags.writeable = array.writeable
                copies[array] = GlobalArray(data.view(array.dtype), kernel, array.name)
                copies[array].is_scratch = array.is_scratch
        arguments.redirect(copies)
        for each in others:
            arguments.arrays.append(GlobalArray(each.data, kernel, each.name))
            arguments.arrays[-1].label = f"{each.name} ({each.size} bytes)"
        yield
    finally:
        for array, copy in copies.items():
            if array.writeable:
                array.data[:] = copy.data
        for allocation in allocations:
            heap().free(allocation)
