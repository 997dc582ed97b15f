"""Filling GM with one value.

These calls fill the part of UB that no buffer uses, and copy it out. Before a buffer that is laid
out there later is written, or a call with another value, the kernel must wait for MTE3.
"""

from typing import Any

import numpy as np

from ascot import _machine
from ascot.asc.context import MAX_OFFSET, current, instance, integer, scalar_of
from ascot.asc.enums import HardEvent
from ascot.asc.memory.sync import order_pipes
from ascot.asc.memory.tensors import GlobalTensor
from ascot.asc.memory.tpipe import stack_space
from ascot.asc.registry import ALL, ENTRIES, WORDS, by_chip, handwritten
from ascot.sim.findings import api
from ascot.sim.pipes import MTE3
from ascot.sim.soc import BLOCK_BYTES
from ascot.sim.timing.costs import VECTOR_START_CYCLES

_MOST_REPEATS, _REPEAT_BYTES = 255, 256


def _fill(name: str, dst: GlobalTensor, size: int, value: Any, most_bytes: int) -> None:
    core = current()
    dtype = instance(core, "dst", dst, GlobalTensor).dtype
    ENTRIES[name].require(core, dtype)
    total = integer(core, "size", size, 0, MAX_OFFSET // dtype.size) * dtype.size
    core.require_free_ub(BLOCK_BYTES, api(name))
    stack = stack_space(core).reinterpret_cast(dtype)
    length = min(stack.get_length(), most_bytes)
    elements = np.full(length // dtype.size, scalar_of(core, value, dtype), dtype.numpy)

    core.issue_vector(name, VECTOR_START_CYCLES + length // _REPEAT_BYTES)
    data, marks = (each[stack.address : stack.address + length] for each in core.ub_memory())
    # Storing the same bytes again cannot disturb an earlier call's copy.
    if data != elements.tobytes() or np.frombuffer(marks, np.uint8).any():
        pattern = elements.size, elements.size, None, None
        _machine.Operand(core, stack, pattern, True).store(elements)
    order_pipes(core, HardEvent.V_MTE3)

    rounds, rest = divmod(total, length)
    _machine.move(name, dst, stack, dtype.size, length, [(rounds, length, 0)], BLOCK_BYTES)
    _machine.move(name, dst[rounds * elements.size :], stack, dtype.size, rest, [], BLOCK_BYTES)


@handwritten("InitGlobalMemory", dtypes=by_chip(f"{WORDS} bfloat16", WORDS, ALL), aliases=("Fill",))
def init_global_memory(dst: GlobalTensor, size: int, value: Any) -> None:
    """Set `size` elements of GM to `value`, and drain MTE3.

    The page leaves out bfloat16 on a 910B, but the implementation has it.
    """
    _fill("init_global_memory", dst, size, value, _MOST_REPEATS * _REPEAT_BYTES)
    current().drain(MTE3)


@handwritten("InitOutput", dtypes=by_chip(f"{WORDS} bfloat16", "", ALL))
def init_output(dst: GlobalTensor, size: int, value: Any = 0) -> None:
    """Set `size` elements of GM to `value`. This older call does not drain MTE3."""
    _fill("init_output", dst, size, value, _MOST_REPEATS * BLOCK_BYTES)
