"""Which blocks of UB each repeat of an instruction uses. Bank conflicts follow from that."""

from collections.abc import Sequence

import numpy as np

from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.vector.lanes import Lanes
from ascot.asc.vector.patterns import active_lanes
from ascot.base.arrays import Array
from ascot.sim.pipes import Footprint
from ascot.sim.soc import BLOCK_BYTES

Blocks = tuple[int, list[Array], list[Array]]


def footprint(lanes: Lanes, dst: LocalTensor | None, *sources: LocalTensor) -> Footprint:
    """Describe a call on whole lanes. `dst` is None where little is stored, as by a reduction."""
    written = (0, 0) if dst is None else (dst.dtype.size, dst.address)
    if not sources:
        return _blocks, lanes, *written, 0
    first, last = sources[0], sources[-1]
    return _blocks, lanes, *written, first.dtype.size, first.address, last.address


def _blocks(lanes: Lanes, dst_size: int, dst: int, size: int, *sources: int) -> Blocks:
    used = active_lanes(lanes.mask) if lanes.strides else np.arange(min(lanes.width, lanes.total))

    def of(operand: int, size: int, address: int) -> Array:
        block_stride, repeat_bytes = 1, lanes.width * size
        if half := len(lanes.strides) // 2:
            block_stride = lanes.strides[operand]
            repeat_bytes = lanes.strides[half + operand] * BLOCK_BYTES
        starts = (address + np.arange(lanes.repeats) * repeat_bytes) // BLOCK_BYTES
        blocks: Array = starts[:, None] + np.unique(used * size // BLOCK_BYTES) * block_stride
        return blocks

    reads = [of(number, size, each) for number, each in enumerate(dict.fromkeys(sources), 1)]
    return lanes.repeats, reads, [of(0, dst_size, dst)] if dst_size else []


def listed_footprint(repeats: int, *sides: tuple[Sequence[LocalTensor], int]) -> Footprint:
    """Describe a call that reads one list of blocks and writes another, each with its stride."""
    return _listed_blocks, repeats, *((step, *(t.address for t in side)) for side, step in sides)


def _listed_blocks(repeats: int, *sides: tuple[int, ...]) -> Blocks:
    read, written = (
        np.arange(repeats)[:, None] * stride + np.array(addresses) // BLOCK_BYTES
        for stride, *addresses in sides
    )
    return repeats, [read], [written]
