"""Casts that multiply by the scale which `set_deq_scale` left in a register."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ascot.asc.context import integer
from ascot.asc.declare import (
    Flag,
    Form,
    Instruction,
    Int,
    Local,
    Scalar,
    Struct,
    instruction,
    per_repeat,
)
from ascot.asc.dtypes import float16, float32, int8, uint64
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.registry import by_chip, record
from ascot.asc.vector.arithmetic import rectified
from ascot.asc.vector.casts import DEQ_SCALE, half_scale, scaled_to_half
from ascot.asc.vector.elementwise import DST, MIXED, UNARY_REPEATS, Operation, apply
from ascot.asc.vector.lanes import PLAIN_COUNT, Lanes
from ascot.asc.vector.operands import Operand, check_overlap
from ascot.asc.vector.patterns import dense, scattered
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_910B, BLOCK_BYTES

_GROUPS = 16  # one for each int16 of a block
# Where a 64-bit setting holds its offset and its sign mode. The scale is the low word.
_OFFSET_BIT, _OFFSET_BITS, _SIGN_BIT = 37, 9, 46
# The hardware reads only 10 bits of the scale's fraction.
_SCALE_BITS = 0xFFFFE000


@record(in_header=True)
@dataclass
class VdeqInfo:
    """A scale, an offset and a sign mode for each of the 16 lanes of a block."""

    scale: Annotated[Sequence[float], "float[16] vdeqScale"]
    offset: Annotated[Sequence[int], "int16_t[16] vdeqOffset"]
    sign_mode: Annotated[Sequence[bool], "bool[16] vdeqSignMode"]


def _setting(core: Core, scale: Any, offset: Any, sign_mode: Any) -> int:
    offset = integer(core, "offset", offset, -(2**15), 2**15 - 1) % 2**_OFFSET_BITS
    scale_bits = int(np.float32(scale).view(np.uint32))
    return scale_bits | int(offset) << _OFFSET_BIT | bool(sign_mode) << _SIGN_BIT


@instruction(
    "SetDeqScale",
    Form(Scalar("scale", float16)),
    Form(Scalar("scale", float32), Int("offset", -(2**15), 2**15 - 1), Flag("sign_mode")),
    Form(Local("vdeq"), Struct("vdeq_info", VdeqInfo)),
)
def set_deq_scale(
    core: Core,
    call: Instruction,
    scale: Any,
    offset: int | None,
    sign_mode: bool,
    vdeq: LocalTensor | None,
    vdeq_info: VdeqInfo,
) -> None:
    """Set the scale of later casts.

    The first form is for int32 to float16. The second is for int16 to 8 bits, and only 9 bits of
    its offset count. The third sets 16 of those, and stores them in 128 bytes of `vdeq`.
    """
    if vdeq is None:
        plain = scale if offset is None else [_setting(core, scale, offset, sign_mode)]
        core.registers[DEQ_SCALE] = plain
        return
    lists = vdeq_info.scale, vdeq_info.offset, vdeq_info.sign_mode
    if any(len(each) != _GROUPS for each in lists):
        core.fail("invalid-argument", f"Each list of a VdeqInfo must have {_GROUPS} items.")
    settings = [_setting(core, *each) for each in zip(*lists, strict=True)]
    call.issue(core, 1)
    words = Operand(core, vdeq.reinterpret_cast(uint64), dense(_GROUPS), True)
    words.store(np.array(settings, np.uint64))
    core.registers[DEQ_SCALE] = settings


def _settings(core: Core, call: Instruction, is_vec_deq: bool, dst: LocalTensor) -> Array:
    settings = core.registers.get(DEQ_SCALE)
    if not isinstance(settings, list) or (len(settings) == _GROUPS) != is_vec_deq:
        form = "a tensor and a VdeqInfo" if is_vec_deq else "a scale, an offset and a sign mode"
        core.fail(
            "invalid-argument",
            f"{call.api} of int16 has no scale for {api('is_vec_deq')} {str(is_vec_deq).lower()}.",
            f"call {api('set_deq_scale')} with {form} first.",
        )
    words = np.resize(np.array(settings, np.int64), _GROUPS)
    if ((words >> _SIGN_BIT & 1) != (dst.dtype is int8)).any():
        message = f"The scale's sign mode does not match dst, which is {dst.dtype}."
        core.fail("invalid-argument", message, "use true for int8, and false for uint8.")
    return words


def _quantized(x: Array, words: Array, dtype: np.dtype[Any]) -> Array:
    scale = (words & _SCALE_BITS).astype(np.uint32).view(np.float32)
    half_range = 2 ** (_OFFSET_BITS - 1)
    offset = ((words >> _OFFSET_BIT) + half_range) % 2**_OFFSET_BITS - half_range
    limits = np.iinfo(dtype)
    product = np.rint(x * scale).clip(-half_range, half_range - 1)
    result: Array = (product + offset).clip(limits.min, limits.max).astype(dtype)
    return result


_SOURCE = Local("src", "U")
_OPTIONS = (
    Flag("is_vec_deq", default=True, template=True),
    Flag("half_block", default=True, template=True),
)
_FROM_INT16 = "int8/int16 uint8/int16"


@instruction(
    "CastDeq",
    Form(DST, _SOURCE, PLAIN_COUNT, *_OPTIONS),
    Form(DST, _SOURCE, UNARY_REPEATS, *_OPTIONS),
    dtypes=by_chip(f"{_FROM_INT16} float16/int32", _FROM_INT16),
    aliases=["CastDequant"],
)
def cast_deq(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    is_vec_deq: bool,
    half_block: bool,
) -> None:
    """dst = src * scale from int32, or src * scale + offset, saturated, from int16.

    A block of int16 fills half a block of `dst`: bytes 16 to 31 with `half_block`, else 0 to 15.
    """
    if not lanes.total:
        return
    if dst.dtype is float16:
        apply(core, call, Operation(scaled_to_half), lanes, dst, (src,), [half_scale(core, call)])
        return
    words = _settings(core, call, is_vec_deq, dst)[lanes.positions() % _GROUPS]
    call.issue(core, lanes.repeats)
    source = Operand(core, src, lanes.pattern(1, src.dtype.size))
    block, lane = np.divmod(lanes.offsets(0, _GROUPS), _GROUPS)
    places = scattered(block * BLOCK_BYTES + half_block * _GROUPS + lane, lanes.lanes_in_a_repeat)
    output = Operand(core, dst, places, True)
    check_overlap(core, output, source, shrinks=True)
    output.store(_quantized(source.values, words, dst.dtype.numpy), source.marks != 0)


_ADD_DEQ_RELU = Operation(lambda a, b, scale: rectified(scaled_to_half(a + b, scale)))


@instruction("AddDeqRelu", *MIXED, dtypes=by_chip("float16/int32"), cycles=per_repeat(7))
def add_deq_relu(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
) -> None:
    """dst = relu((src0 + src1) * scale). A 910B needs the top 8 KB of UB left free for it."""
    if core.architecture is ARCH_910B:
        core.require_free_ub(core.architecture.select_ub_bytes, call.api)
    apply(core, call, _ADD_DEQ_RELU, lanes, dst, (src0, src1), [half_scale(core, call)])
