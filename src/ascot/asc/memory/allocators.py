"""Tensors that find their own place in UB."""

import math
import sys
import traceback
from collections.abc import Sequence
from enum import IntEnum

from ascot.asc.context import current, integer, not_modelled
from ascot.asc.dtypes import DataType
from ascot.asc.enums import TPosition
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.memory.tpipe import TBuf, TPipe
from ascot.base.integers import round_up
from ascot.sim.soc import BLOCK_BYTES


class Hardware(IntEnum):
    """The memories of a core. A vector core has only UB."""

    GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF = range(8)


class LocalMemAllocator:
    """Places tensors one after another from address 0, in a kernel that has no TPipe."""

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        if hard != Hardware.UB:
            not_modelled(current(), f"{Hardware(hard).name}, which belongs to the cube unit")
        self._next = 0

    def get_cur_addr(self) -> int:
        """Return the address of the next tensor, in bytes."""
        return self._next

    def alloc(self, pos: TPosition, data_type: DataType, tile_size: int) -> LocalTensor:
        """Return the next `tile_size` elements."""
        tensor = LocalTensor(data_type, pos, self._next, tile_size)
        self._next += round_up(tensor.get_length(), BLOCK_BYTES)
        return tensor


class LocalTensorAuto:
    """pyasc's tensor that needs no buffer and no events. Using one implies `insert_sync=True`.

    Each place in the kernel that makes one has a buffer, which a loop uses again.
    """

    def __new__(cls, dtype: DataType, shape: int | Sequence[int]) -> LocalTensor:  # type: ignore[misc]
        core, dtype = current(), DataType(dtype)
        sizes = shape if isinstance(shape, Sequence) else [shape]
        count = math.prod(integer(core, "A size in the shape", size) for size in sizes)
        size = count * dtype.bits // 8
        # A helper that is called from two places makes two tensors.
        place = tuple((f.f_code, f.f_lasti) for f, _ in traceback.walk_stack(sys._getframe(1)))
        core.grid.insert_every_event()
        pipe, buffers = core.registers.setdefault(cls.__name__, (core.tpipe or TPipe(), {}))
        if (place, size) not in buffers:
            buffers[place, size] = TBuf()
            pipe.init_buffer(buffers[place, size], size)
        tensor: LocalTensor = buffers[place, size].get(dtype, count)
        return tensor
