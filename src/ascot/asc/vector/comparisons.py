"""Comparisons, which give one bit for each lane, and `select`, which chooses by such bits."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ascot.asc.context import current, instance, member, scalar_of
from ascot.asc.dtypes import int32, uint8
from ascot.asc.enums import CMPMODE, SelMode
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import BinaryRepeatParams, UnaryRepeatParams
from ascot.asc.vector.lanes import Lanes, count_or_repeats
from ascot.asc.vector.operands import Operand, check_overlap, destination, dtype_of, forbid_overlap
from ascot.asc.vector.patterns import dense
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.pipes import V
from ascot.sim.soc import ARCH_950, REPEAT_BYTES

_RELATIONS: dict[CMPMODE, Callable[[Any, Any], Array]] = {
    CMPMODE.LT: operator.lt,
    CMPMODE.GT: operator.gt,
    CMPMODE.EQ: operator.eq,
    CMPMODE.LE: operator.le,
    CMPMODE.GE: operator.ge,
    CMPMODE.NE: lambda a, b: (a < b) | (a > b),  # false with NaN, like all the rest
}


def pack(bits: Array) -> Array:
    """Turn a bool for each lane into bytes, lowest bit first."""
    return np.packbits(bits, bitorder="little")


def unpack(octets: Array) -> Array:
    """Turn bytes into a bool for each lane, lowest bit first."""
    return np.unpackbits(octets, bitorder="little").view(bool)


def _bit_tensor(core: Core, role: str, tensor: LocalTensor) -> LocalTensor:
    if not instance(core, role, tensor, LocalTensor).dtype.integral:
        message = f"{role} holds bits, so it must be uint8 or another integer, not {tensor.dtype}."
        core.fail("invalid-argument", message, "view it with reinterpret_cast(uint8).")
    return tensor.reinterpret_cast(uint8)


def _whole_repeats(core: Core, name: str, lanes: Lanes) -> Lanes:
    if lanes.strides:
        return lanes.unmasked()
    kept = lanes.total - lanes.total % lanes.width
    if kept != lanes.total:
        core.warn(
            "truncated",
            f"{name} works in whole repeats of {REPEAT_BYTES} bytes, so it compares only {kept} "
            f"of {lanes.total} elements.",
            f"round the count up to a multiple of {lanes.width}, and size the buffers for that.",
        )
    return Lanes(kept, lanes.width, kept // lanes.width)


def _compare(
    core: Core,
    name: str,
    dst: LocalTensor,
    sources: tuple[LocalTensor, ...],
    scalars: tuple[Any, ...],
    cmp_mode: CMPMODE,
    asked: Lanes,
) -> None:
    mode, dtype = member(core, "cmp_mode", cmp_mode, CMPMODE), sources[0].dtype
    if dtype is int32 and mode is not CMPMODE.EQ and core.architecture is not ARCH_950:
        message = f"The {core.soc.family} compares int32 only with EQ, not with {mode.name}."
        core.fail("unsupported", message, "cast to float32, or use mins and maxs.")
    bits = _bit_tensor(core, "dst", dst)
    lanes = _whole_repeats(core, name, asked)
    if not lanes.total:
        return
    core.issue(V, name, lanes.repeats)
    inputs = [Operand(core, src, lanes.pattern(i, dtype.size)) for i, src in enumerate(sources, 1)]
    output = Operand(core, bits, dense(lanes.total // 8, lanes.width // 8), writes=True)
    arbitrary = np.zeros(lanes.total, bool)
    if asked.strides and core.architecture is ARCH_950:  # only this one honours the mask
        arbitrary[:] = True
        arbitrary[asked.positions()] = False
    for operand in inputs:
        check_overlap(core, output, operand, shrinks=True)
        arbitrary |= operand.marks != 0
    result = _RELATIONS[mode](*(operand.values for operand in inputs), *scalars)
    output.store(pack(result), pack(arbitrary))


def compare(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    cmp_mode: CMPMODE,
    *args: Any,
    **kwargs: Any,
) -> None:
    """Set bit i of `dst` to whether src0[i] and src1[i] are so related. With NaN they never are."""
    core = current()
    dtype = dtype_of(core, "compare", src0=src0, src1=src1)
    lanes = count_or_repeats(core, dtype.size, BinaryRepeatParams, *args, **kwargs)
    _compare(core, "compare", dst, (src0, src1), (), cmp_mode, lanes)


def compare_scalar(
    dst: LocalTensor,
    src0: LocalTensor,
    src1_scalar: Any,
    cmp_mode: CMPMODE,
    *args: Any,
    **kwargs: Any,
) -> None:
    """`compare`, with one scalar for every lane of the second source."""
    core = current()
    dtype = dtype_of(core, "compare_scalar", src0=src0)
    lanes = count_or_repeats(core, dtype.size, UnaryRepeatParams, *args, **kwargs)
    scalar = scalar_of(core, src1_scalar, dtype)
    _compare(core, "compare_scalar", dst, (src0,), (scalar,), cmp_mode, lanes)


def select(
    dst: LocalTensor,
    sel_mask: LocalTensor,
    src0: LocalTensor,
    src1: Any,
    sel_mode: SelMode,
    *args: Any,
    **kwargs: Any,
) -> None:
    """dst = src0 where the lane's bit of `sel_mask` is 1, else `src1`, a tensor or a scalar."""
    core = current()
    mode = member(core, "sel_mode", sel_mode, SelMode)
    with_scalar = mode is SelMode.VSEL_TENSOR_SCALAR_MODE
    tensors = {"src0": src0} if with_scalar else {"src0": src0, "src1": src1}
    dtype = dtype_of(core, "select", dst=dst, **tensors)
    scalar: Any = scalar_of(core, src1, dtype) if with_scalar else None
    bit_tensor = _bit_tensor(core, "sel_mask", sel_mask)
    lanes = count_or_repeats(core, dtype.size, BinaryRepeatParams, *args, **kwargs)
    if not lanes.total:
        return
    where: slice | Array = lanes.positions() if lanes.strides else slice(lanes.total)
    bit_count = lanes.total if isinstance(where, slice) else int(where[-1]) + 1
    if mode is SelMode.VSEL_CMPMASK_SPR:
        bit_count = min(bit_count, lanes.width)
    else:
        core.require_free_ub(core.architecture.select_ub_bytes, "select")

    core.issue(V, "select", lanes.repeats)
    bits = Operand(core, bit_tensor, dense(-(-bit_count // 8)))
    inputs = [
        Operand(core, src, lanes.pattern(number, dtype.size))
        for number, src in enumerate(tensors.values(), 1)
    ]
    output = destination(core, dst, lanes)
    forbid_overlap(core, output, bits, "sel_mask")
    for operand in inputs:
        check_overlap(core, output, operand)
    if mode is SelMode.VSEL_CMPMASK_SPR:
        where = lanes.positions() % lanes.width
    chosen = unpack(bits.values)[where]
    other, other_marks = (scalar, 0) if with_scalar else (inputs[1].values, inputs[1].marks)
    marks = np.where(chosen, inputs[0].marks, other_marks)
    marks[unpack(bits.marks)[where]] = np.iinfo(marks.dtype).max
    output.store(np.where(chosen, inputs[0].values, other), marks)
