"""The sum, the maximum and the minimum of a whole tensor.

These calls leave arbitrary values in as much of `shared_tmp_buffer` as Huawei's formulas ask for.
Before the 950 the scalar unit waits for the result and stores it, so later work on any pipe may use
it with no event. The exceptions are a sum of more repeats than a repeat has lanes, in the repeat
form, and an extreme with its index within one repeat.
"""

import functools
from typing import Any

import numpy as np

from ascot.asc.context import integer, not_modelled
from ascot.asc.declare import Dtype, Flag, Form, Group, Instruction, Int, Local, Out, instruction
from ascot.asc.dtypes import DataType
from ascot.asc.enums import HardEvent, ReduceType
from ascot.asc.memory.sync import order_pipes
from ascot.asc.memory.tensors import UNWRITTEN_FIX, LocalTensor
from ascot.asc.params import UINT16
from ascot.asc.registry import FLOATS, WORDS, by_chip
from ascot.asc.vector.elementwise import DST, SRC
from ascot.asc.vector.lanes import (
    BLOCKS_PER_REPEAT,
    COUNT_OR_REGISTER,
    LANE_MASK,
    PLAIN_COUNT,
    Lanes,
    masked_lanes,
)
from ascot.asc.vector.operands import Operand, check_finite
from ascot.asc.vector.patterns import dense
from ascot.asc.vector.precision import SATURATING_FLOATS, settled
from ascot.asc.vector.reductions import (
    LAST_EXTREME,
    LAST_SUM,
    LOCATE,
    WHOLE_REPEAT,
    read_source,
    spread,
    tree,
    with_index,
)
from ascot.base.arrays import Array
from ascot.base.integers import round_up
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_910B, ARCH_950, BLOCK_BYTES


def _repeat_form(core: Core, size: int, mask: Any, repeats: Any, stride: Any) -> Lanes:
    strides = 1, 1, 1, integer(core, api("src_rep_stride"), stride, 0, UINT16)
    return masked_lanes(core, size, mask, repeats, strides, UINT16)


_TENSORS = DST, SRC, Local("shared_tmp_buffer")
_REPEATS = Group("lanes", _repeat_form, LANE_MASK, Int("repeat_time"), Int("src_rep_stride"))
_WITH_INDEX = Flag("cal_index", default=False)


def _finish(
    core: Core, dst: LocalTensor, source: Operand, results: Array, scratch: LocalTensor, used: int
) -> Operand:
    """Leave `used` elements of scratch arbitrary, and store the results, which may overlap it."""
    arbitrary = np.full(results.size, source.marks.any())
    if used:
        size = round_up(used, BLOCK_BYTES // scratch.dtype.size)
        Operand(core, scratch, dense(size), writes=True).store(0, np.ones(size, bool))
    output = Operand(core, dst, dense(results.size), True, results.nbytes)
    output.store(results, arbitrary)
    return output


def _pass_through_scalar_unit(core: Core) -> None:
    if core.architecture is not ARCH_950:
        order_pipes(core, HardEvent.V_S)


def _full_repeats(lanes: Lanes) -> int:
    """The repeat count that Huawei's formulas for scratch start from."""
    return lanes.repeats if lanes.strides else max(lanes.total // lanes.width, 1)


@instruction(
    "ReduceSum",
    Form(*_TENSORS, COUNT_OR_REGISTER),
    Form(*_TENSORS, _REPEATS),
    dtypes=by_chip(FLOATS, a950=f"{FLOATS} int64 uint64"),
    cycles=WHOLE_REPEAT,
)
def reduce_sum(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    count: int | None,
) -> None:
    """dst[0] = the sum of the lanes.

    Each repeat is added in a tree. The count form on a 910B then adds the repeats in order, and
    every other form adds them in a tree too.
    """
    if not lanes.total:
        return
    source = read_source(core, call, src, lanes)
    sums = tree(core, spread(source.values, lanes, lanes.width))
    if core.architecture is ARCH_910B and count is not None:  # which needs no scratch
        total, used = settled(core, np.add.accumulate(sums)[-1:]), 0
    else:
        total, used = tree(core, sums[None]), _full_repeats(lanes)
    core.registers[LAST_SUM] = total, source.marks.any()
    check_finite(core, _finish(core, dst, source, total, shared_tmp_buffer, used))
    if not lanes.strides or lanes.repeats <= lanes.width:
        _pass_through_scalar_unit(core)


def _extreme_scratch(lanes: Lanes, with_index: bool, per_block: int) -> int:
    """Each round leaves a value and an index for each repeat; finding the index keeps them all."""
    pairs = 2 * _full_repeats(lanes)
    elements = round_up(pairs, per_block)
    while with_index and pairs > 2:
        pairs = 2 * -(-pairs // lanes.width)
        elements += round_up(pairs, per_block)
    return elements


def _find_extreme(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    shared_tmp_buffer: LocalTensor,
    cal_index: bool,
    kind: ReduceType,
) -> None:
    if cal_index and lanes.strides and lanes.strides[3] != BLOCKS_PER_REPEAT and lanes.repeats > 1:
        not_modelled(core, f"{call.api}'s index where repeats are not contiguous")
    if not lanes.total:
        return
    source = read_source(core, call, src, lanes)
    values = source.values
    if SATURATING_FLOATS in core.modes:
        values = settled(core, values.copy())
    best = [LOCATE[kind](values)]
    pair = with_index(values[best], lanes.positions()[best])[0]
    core.registers[LAST_EXTREME] = pair, source.marks.any()
    used = _extreme_scratch(lanes, cal_index, BLOCK_BYTES // src.dtype.size)
    if core.architecture is ARCH_950:
        used = 0
    _finish(core, dst, source, pair if cal_index else pair[:1], shared_tmp_buffer, used)
    if not cal_index or lanes.repeats > 1:
        _pass_through_scalar_unit(core)


def _extreme(kind: ReduceType, result: str) -> Any:
    return instruction(
        f"Reduce{kind.name.title()}",
        Form(*_TENSORS, PLAIN_COUNT, _WITH_INDEX),
        Form(*_TENSORS, _REPEATS, _WITH_INDEX),
        dtypes=by_chip(FLOATS, a950=f"{WORDS} int64 uint64"),
        cycles=WHOLE_REPEAT,
        name=f"reduce_{kind.name.lower()}",
        module=__name__,
        doc=f"dst[0] = the {result}. With `cal_index`, dst[1] holds the bits of its first index.",
    )(functools.partial(_find_extreme, kind=kind))


reduce_max = _extreme(ReduceType.MAX, "maximum")
reduce_min = _extreme(ReduceType.MIN, "minimum")


def _last(core: Core, call: Instruction, register: str, dtype: DataType, writer: str) -> Array:
    if register not in core.registers:
        message = f"{call.api} reads a register that no reduction has written."
        core.fail("uninitialized", message, f"call {api(writer)} first.")
    last: tuple[Array, bool] = core.registers[register]
    values, is_arbitrary = last
    if values.dtype != dtype.numpy:
        message = f"{call.api} reads {dtype}, but the last reduction was of {values.dtype}."
        core.fail("invalid-argument", message)
    if is_arbitrary:
        message = f"{call.api} reads a result that was computed from bytes that were never written."
        core.fail("uninitialized", message, UNWRITTEN_FIX)
    return values


@instruction(
    "GetAccVal",
    Form(Dtype("dtype"), returns="T"),
    dtypes=by_chip(FLOATS, ""),
    aliases=["GetReduceRepeatSumSpr"],
)
def get_acc_val(core: Core, call: Instruction, dtype: DataType) -> Any:
    """Return the result of the last `reduce_sum`."""
    return _last(core, call, LAST_SUM, dtype, "reduce_sum")[0]


@instruction(
    "GetReduceMaxMinCount",
    Form(Dtype("dtype"), Out("value", "T"), Out("index", "T")),
    Form(Dtype("dtype"), Out("value", "T"), only="cpp"),
    dtypes=by_chip(FLOATS, a950=""),
    aliases=["GetReduceRepeatMaxMinSpr"],
)
def get_reduce_max_min_count(core: Core, call: Instruction, dtype: DataType) -> tuple[Any, Any]:
    """Return the extreme over all repeats of the last reduction, and the bits of its index."""
    value, index = _last(core, call, LAST_EXTREME, dtype, "whole_reduce_max")
    return value, index
