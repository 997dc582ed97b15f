"""Sign, from two comparisons and two selects."""

from itertools import pairwise
from typing import Any

from ascot.asc.context import current, instance, integer
from ascot.asc.dtypes import uint8
from ascot.asc.enums import CMPMODE, PipeID, SelMode, TPosition
from ascot.asc.memory.sync import pipe_barrier
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import ENTRIES
from ascot.asc.vector.comparisons import compare_scalar, select
from ascot.asc.vector.elementwise import apply
from ascot.asc.vector.fills import COPY, duplicate
from ascot.asc.vector.lanes import count_lanes
from ascot.asc.vector.operands import dtype_of
from ascot.base.integers import round_up
from ascot.sim.core import Core
from ascot.sim.memory import Buffer
from ascot.sim.soc import REPEAT_BYTES

_PARTS = 3  # of the scratch: values, and the bits of each comparison
_MIN_SCRATCH_BYTES = _PARTS * REPEAT_BYTES


def _scratch(core: Core, temp_buffer: LocalTensor | None) -> LocalTensor:
    if temp_buffer is None:
        reserved = core.architecture.select_ub_bytes
        core.require_free_ub(reserved + _MIN_SCRATCH_BYTES, "adv.sign, given no temp_buffer,")
        spare = Buffer("the unused part of UB", core.ub.top, core.ub.size - reserved)
        return LocalTensor.over(
            spare, TPosition.VECCALC, uint8, spare.start, spare.end - spare.start
        )
    scratch = instance(core, "temp_buffer", temp_buffer, LocalTensor).reinterpret_cast(uint8)
    if scratch.get_size() < _MIN_SCRATCH_BYTES:
        message = (
            f"adv.sign needs {_MIN_SCRATCH_BYTES} bytes of temp_buffer, got {scratch.get_size()}."
        )
        core.fail("invalid-argument", message)
    return scratch


def sign(
    dst: LocalTensor,
    src: LocalTensor,
    count: int | None = None,
    temp_buffer: LocalTensor | None = None,
    is_reuse_source: bool = False,
) -> None:
    """dst = 1, -1 or +0 (also for NaN), over `count` elements or all of `src`.

    `temp_buffer` needs 768 bytes and is of use up to three times the data. Without one, the
    unused part of UB serves. `src` is never changed, whatever `is_reuse_source` allows.
    """
    core = current()
    dtype = dtype_of(core, "sign", dst=dst, src=src)
    count = src.get_size() if count is None else integer(core, "count", count)
    if not count:
        return
    scratch, size = _scratch(core, temp_buffer), count * dtype.size
    part = min(
        scratch.get_size() // _MIN_SCRATCH_BYTES * REPEAT_BYTES, round_up(size, REPEAT_BYTES)
    )
    extents = sorted([(dst.address, size), (src.address, size), (scratch.address, _PARTS * part)])
    if any(start + length > after for (start, length), (after, _) in pairwise(extents)):
        core.fail("invalid-argument", "adv.sign's dst, src and temp_buffer must not overlap.")
    values, negative, positive = (
        scratch.reinterpret_cast(dtype),
        scratch[part:],
        scratch[2 * part :],
    )
    for start in range(0, count, part // dtype.size):
        chunk = min(part // dtype.size, count - start)
        compared, source, result = (
            round_up(chunk, REPEAT_BYTES // dtype.size),
            src[start:],
            dst[start:],
        )
        pipe_barrier(PipeID.PIPE_V)
        if compared != chunk:  # comparing whole repeats in `src` could leave its buffer
            copying: Any = ENTRIES["copy"]
            apply(core, copying, COPY, count_lanes(core, dtype.size, chunk), values, (source,))
            pipe_barrier(PipeID.PIPE_V)
            source = values
        compare_scalar(negative, source, 0, CMPMODE.LT, compared)
        compare_scalar(positive, source, 0, CMPMODE.GT, compared)
        duplicate(result, 1, chunk)
        pipe_barrier(PipeID.PIPE_V)
        duplicate(values, -1, chunk)
        select(result, positive, result, 0, SelMode.VSEL_TENSOR_SCALAR_MODE, chunk)
        pipe_barrier(PipeID.PIPE_V)
        select(result, negative, values, result, SelMode.VSEL_TENSOR_TENSOR_MODE, chunk)
