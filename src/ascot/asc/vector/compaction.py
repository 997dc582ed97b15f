"""Packing together the elements that a pattern of bits keeps."""

from typing import Any

import numpy as np

from ascot.asc.context import integer
from ascot.asc.declare import (
    Choice,
    Flag,
    Form,
    Instruction,
    Int,
    Local,
    Out,
    Struct,
    instruction,
    per_repeat,
)
from ascot.asc.dtypes import DataType, uint8
from ascot.asc.enums import GatherMaskMode
from ascot.asc.memory.tensors import UNWRITTEN_FIX, LocalTensor
from ascot.asc.params import UINT32, GatherMaskParams, checked
from ascot.asc.registry import WORDS, by_chip
from ascot.asc.vector.comparisons import unpack
from ascot.asc.vector.elementwise import DST, SRC0
from ascot.asc.vector.lanes import MAX_LANES
from ascot.asc.vector.masks import COUNTER_MODE
from ascot.asc.vector.operands import Operand, forbid_overlap
from ascot.asc.vector.patterns import Pattern, dense, scattered, strided
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES, REPEAT_BYTES

# fixed pattern -> (period, phase) of the lanes that it keeps
_FIXED_PATTERNS = {1: (2, 0), 2: (2, 1), 3: (4, 0), 4: (4, 1), 5: (4, 2), 6: (4, 3), 7: (1, 0)}
_KEEP_ALL = 7
_KEPT_COUNT = "kept count"


def _kept_by_tensor(
    core: Core, pattern: LocalTensor, size: int, lanes: Pattern, repeat_bytes: int
) -> tuple[Array, Operand]:
    Local("src1_pattern", DataType(f"uint{8 * size}")).read(core, pattern)
    repeat, lane = np.divmod(np.arange(lanes.lanes), lanes.per_repeat)
    octets = scattered(repeat * repeat_bytes + lane // 8)
    bits = Operand(core, pattern.reinterpret_cast(uint8), octets)
    bit = np.arange(lanes.lanes) * 8 + lane % 8
    if unpack(bits.marks)[bit].any():
        message = f"The pattern has bits of {pattern.buffer.label} that were never written."
        core.fail("uninitialized", message, UNWRITTEN_FIX)
    return unpack(bits.values)[bit], bits


def _kept_by_number(core: Core, pattern: Any, lanes: Pattern) -> Array:
    number = integer(core, "A fixed src1_pattern", pattern, 1, _KEEP_ALL)
    if number == _KEEP_ALL and core.architecture is ARCH_310P:
        core.fail("unsupported", f"The {core.soc.family} has no fixed pattern {_KEEP_ALL}.")
    period, phase = _FIXED_PATTERNS[number]
    kept: Array = np.arange(lanes.lanes) % lanes.per_repeat % period == phase
    return kept


@instruction(
    "GatherMask",
    *(
        Form(
            DST,
            SRC0,
            pattern,
            Flag("reduce_mode"),
            Int("mask", -(2**63), 2**63 - 1),
            Struct("params", GatherMaskParams),
            Choice(
                "gather_mask_mode", GatherMaskMode, default=GatherMaskMode.DEFAULT, template=True
            ),
            Out("kept_count", "uint64_t"),
        )
        for pattern in (Local("src1_pattern", "U"), Int("src1_pattern"))
    ),
    dtypes=by_chip(f"{WORDS} bfloat16", WORDS, f"{WORDS} bfloat16 int8 uint8"),
    cycles=per_repeat(2),
)
def gather_mask(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    src1_pattern: LocalTensor | int,
    reduce_mode: bool,
    mask: int,
    params: GatherMaskParams,
) -> int:
    """Pack the elements of `src0` that the pattern keeps into `dst`, and return their number.

    The pattern is a tensor of bits or a number from 1 to 7. A repeat covers 256 bytes, or with
    `reduce_mode`, `mask` elements (on a 310P, `mask` is then the total). The call leaves the mask
    register in its normal mode.
    """
    core.clear_mode(COUNTER_MODE)
    core.registers[_KEPT_COUNT] = 0
    size = dst.dtype.size
    block_stride, repeats, repeat_stride, pattern_stride = checked(core, params)
    width = row = REPEAT_BYTES // size
    if reduce_mode and core.architecture is ARCH_310P:
        total = integer(core, "mask", mask, 0, UINT32)
        repeats = -(-total // width)
    else:
        row = integer(core, "mask", mask, 0, UINT32) if reduce_mode else width
        total = row * repeats
    if not total:
        return 0
    call.issue(core, repeats * -(-row // width))
    core.scalar_waits_for_vector()  # S reads the number kept
    if total > MAX_LANES:
        Operand(core, src0, dense(total))
    lanes = strided(size, (1 << row) - 1, repeats, block_stride, repeat_stride)
    if lanes.lanes > total:
        offsets = np.arange(total) if lanes.offsets is None else lanes.offsets[:total]
        lanes = scattered(offsets, row)
    source, bits = Operand(core, src0, lanes), None
    if isinstance(src1_pattern, LocalTensor):
        step = pattern_stride * BLOCK_BYTES
        if core.architecture is ARCH_310P and (reduce_mode or step):
            step = width // 8  # this chip reads the bits with no gaps, whatever the stride
        kept, bits = _kept_by_tensor(core, src1_pattern, size, lanes, step)
    else:
        kept = _kept_by_number(core, src1_pattern, lanes)
    count = core.registers[_KEPT_COUNT] = int(np.count_nonzero(kept))
    if count:
        output = Operand(core, dst, dense(count), writes=True)
        if dst.address > src0.address:  # from lower down, the packing never overtakes the reading
            forbid_overlap(core, output, source, "a later part of src0")
        if bits:
            forbid_overlap(core, output, bits, "src1_pattern")
        output.store(source.values[kept], source.marks[kept])
    return count


@instruction("GetGatherMaskRemainCount", Form(returns="int64_t"))
def get_gather_mask_remain_count(core: Core, call: Instruction) -> int:
    """Return the number of elements that the last `gather_mask` kept."""
    if _KEPT_COUNT not in core.registers:
        core.fail("uninitialized", f"{call.api} has no {api('gather_mask')} before it.")
    count: int = core.registers[_KEPT_COUNT]
    return count
