"""Sums, maxima and minima of each pair, of each block and of each repeat.

A sum adds neighbours in a tree, and rounds at every level. Masked lanes count as 0.
"""

import functools
from typing import Any

import numpy as np

from ascot.asc.context import integer, not_modelled
from ascot.asc.declare import Choice, Form, Group, Instruction, Int, instruction, per_repeat
from ascot.asc.dtypes import uint32
from ascot.asc.enums import ReduceOrder, ReduceType
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UINT8, UINT16
from ascot.asc.registry import FLOATS, INT32, WORDS, by_chip
from ascot.asc.vector.arithmetic import maximum, minimum
from ascot.asc.vector.elementwise import DST, SRC
from ascot.asc.vector.footprints import footprint
from ascot.asc.vector.lanes import LANE_MASK, SET_MASK, Lanes, masked_lanes
from ascot.asc.vector.operands import Operand, check_finite, check_overlap
from ascot.asc.vector.patterns import scattered
from ascot.asc.vector.precision import SATURATING_FLOATS, settled
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, ARCH_950, BLOCK_BYTES

SUMMED = by_chip(FLOATS, a950=f"{FLOATS} {INT32}")
ORDERED = by_chip(FLOATS, a950=WORDS)
WHOLE_REPEAT = per_repeat(7)
# The registers that hold the last extreme with its index, and the last sum of a whole tensor.
LAST_EXTREME, LAST_SUM = "last extreme", "last sum"

_COMBINE: dict[ReduceType, Any] = {
    ReduceType.SUM: np.add,
    ReduceType.MAX: maximum,
    ReduceType.MIN: minimum,
}
LOCATE = {ReduceType.MAX: np.argmax, ReduceType.MIN: np.argmin}


def _neutral(kind: ReduceType, dtype: np.dtype[Any]) -> Any:
    if kind is ReduceType.SUM:
        return 0
    if dtype.kind in "iu":
        return np.iinfo(dtype).min if kind is ReduceType.MAX else np.iinfo(dtype).max
    return -np.inf if kind is ReduceType.MAX else np.inf


def spread(values: Array, lanes: Lanes, width: int, elsewhere: Any = 0) -> Array:
    """Lay the active lanes out in rows of `width`."""
    if values.size == lanes.repeats * lanes.width:
        return values.reshape(-1, width)
    rows = np.full(lanes.repeats * lanes.width, elsewhere, values.dtype)
    rows[lanes.positions() if lanes.strides else slice(values.size)] = values
    return rows.reshape(-1, width)


def tree(core: Core, rows: Array, combine: Any = np.add) -> Array:
    """Combine each row's neighbours pairwise, level by level, as the hardware does."""
    each_level = combine is np.add and SATURATING_FLOATS in core.modes
    while rows.shape[1] > 1:
        pairs = combine(rows[:, :-1:2], rows[:, 1::2])
        if each_level or rows.shape[1] == 2:
            pairs = settled(core, pairs)
        rows = np.hstack([pairs, rows[:, -1:]]) if rows.shape[1] % 2 else pairs
    return rows[:, 0]


def with_index(values: Array, indices: Array) -> Array:
    """Pair each value with its index, whose integer bits are stored in the value's own dtype."""
    return np.stack([values, indices.astype(f"u{values.itemsize}").view(values.dtype)], axis=1)


def read_source(
    core: Core, call: Instruction, src: LocalTensor, lanes: Lanes, times: int = 1
) -> Operand:
    """Issue a reduction, at so many `times` its usual cost, and read its source."""
    call.issue(core, lanes.repeats * times, 0, footprint(lanes, None, src) if times == 1 else ())
    return Operand(core, src, lanes.pattern(1, src.dtype.size))


def _row_offsets(lanes: Lanes, row: int) -> Array:
    """Return where dst holds `row` results of each repeat. Its stride counts such rows."""
    offsets: Array = np.arange(lanes.repeats)[:, None] * (lanes.strides[2] * row) + np.arange(row)
    return offsets.ravel()


def _reduce_groups(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    kind: ReduceType,
    group: int,
) -> None:
    """Store one result for each `group` neighbouring lanes."""
    if not lanes.total:
        return
    # A block of float16 takes as long as a whole repeat does.
    times = int(WHOLE_REPEAT.each_repeat) if group == BLOCK_BYTES // 2 else 1
    source, row = read_source(core, call, src, lanes, times), lanes.width // group
    rows = spread(source.values, lanes, group, _neutral(kind, src.dtype.numpy))
    results = tree(core, rows, _COMBINE[kind])
    arbitrary: Any = spread(source.marks, lanes, group).any(axis=1)
    offsets, per_repeat = _row_offsets(lanes, row), row
    # A group with no active lane is skipped, except on a 950.
    if row > 1 and core.architecture is not ARCH_950 and lanes.total < rows.size:
        used = np.unique(lanes.positions() // group)
        offsets, results, arbitrary = offsets[used], results[used], arbitrary[used]
        per_repeat = int(np.count_nonzero(used < row))
    alignment = min(row * dst.dtype.size, BLOCK_BYTES)
    output = Operand(core, dst, scattered(offsets, per_repeat), True, alignment)
    check_overlap(core, output, source, shrinks=True)
    output.store(results, arbitrary)
    if kind is ReduceType.SUM:
        check_finite(core, output)


def _reduce_blocks(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    reduce_type: ReduceType,
) -> None:
    _reduce_groups(core, call, lanes, dst, src, reduce_type, BLOCK_BYTES // src.dtype.size)


def _reduce_pairs(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    reduce_type: ReduceType = ReduceType.SUM,
) -> None:
    if reduce_type is not ReduceType.SUM:
        core.fail("unsupported", f"{call.api} has only SUM, not {reduce_type.name}.")
    _reduce_groups(core, call, lanes, dst, src, reduce_type, 2)


def _reduce_repeats(
    core: Core,
    call: Instruction,
    lanes: Lanes,
    dst: LocalTensor,
    src: LocalTensor,
    order: ReduceOrder,
    reduce_type: ReduceType = ReduceType.SUM,
) -> None:
    if reduce_type is ReduceType.SUM:
        if src.dtype.name not in SUMMED[core.architecture]:
            not_modelled(core, f"{call.api}'s sum of {src.dtype}")
        _reduce_groups(core, call, lanes, dst, src, reduce_type, lanes.width)
        return
    if order >= ReduceOrder.ORDER_ONLY_VALUE and core.architecture is ARCH_310P:
        core.fail("unsupported", f"The {core.soc.family} has no {call.api} with {order.name}.")
    if not lanes.total:
        return
    source, locate = read_source(core, call, src, lanes), LOCATE[reduce_type]
    rows = spread(source.values, lanes, lanes.width, _neutral(reduce_type, src.dtype.numpy))
    # Where every active lane is as far out as the filler, the first active lane is the answer.
    first = (lanes.mask & -lanes.mask).bit_length() - 1
    indices = np.maximum(locate(rows, axis=1), first)
    pairs = with_index(settled(core, rows[np.arange(lanes.repeats), indices]), indices)
    arbitrary = spread(source.marks, lanes, lanes.width).any(axis=1)
    best = locate(pairs[:, 0], keepdims=True)
    overall = with_index(pairs[best, 0], best * lanes.width + indices[best])[0]
    core.registers[LAST_EXTREME] = overall, arbitrary.any()
    if order is ReduceOrder.ORDER_ONLY_INDEX:
        dst, results = dst.reinterpret_cast(uint32), indices[:, None]
    else:
        results = pairs[:, _COLUMNS[order]]
    row = results.shape[1]
    output = Operand(
        core, dst, scattered(_row_offsets(lanes, row), row), True, row * dst.dtype.size
    )
    check_overlap(core, output, source, shrinks=True)
    output.store(results.ravel(), arbitrary.repeat(row))


_COLUMNS = {
    ReduceOrder.ORDER_VALUE_INDEX: [0, 1],
    ReduceOrder.ORDER_INDEX_VALUE: [1, 0],
    ReduceOrder.ORDER_ONLY_VALUE: [0],
}


def _mask_first(
    core: Core, size: int, mask: Any, repeats: Any, dst: Any, block: Any, repeat: Any, sets: Any
) -> Lanes:
    strides = (
        1,
        integer(core, api("src_blk_stride"), block, 0, UINT16),
        integer(core, api("dst_rep_stride"), dst, 0, UINT16),
        integer(core, api("src_rep_stride"), repeat, 0, UINT16),
    )
    return masked_lanes(core, size, mask, repeats, strides, UINT8, sets)


def _repeats_first(core: Core, size: int, repeats: Any, mask: Any, *others: Any) -> Lanes:
    return _mask_first(core, size, mask, repeats, *others)


def _with_dst_block_stride(core: Core, size: int, repeats: Any, mask: Any, *rest: Any) -> Lanes:
    _, block, dst, repeat, sets = rest
    return _mask_first(core, size, mask, repeats, dst, block, repeat, sets)


_STRIDES = Int("dst_rep_stride"), Int("src_blk_stride"), Int("src_rep_stride")
_MASK_FIRST = Group(
    "lanes", _mask_first, LANE_MASK, Int("repeat_time"), *_STRIDES, also=["is_set_mask"]
)
_ORDER = Choice("order", ReduceOrder, default=ReduceOrder.ORDER_VALUE_INDEX)
_KIND = Choice("reduce_type", ReduceType, template=True)
# CANN 9's calls name the source's type too.
_KIND_FIRST = ["reduce_type, T, class U = T, is_set_mask"]


def _old_order(times: str) -> Form:
    return Form(
        DST, SRC, Group("lanes", _repeats_first, Int(times), LANE_MASK, *_STRIDES, SET_MASK)
    )


def _of_one_kind(c_name: str, meaning: Any, kind: ReduceType, form: Form, **options: Any) -> Any:
    fixed = functools.partial(meaning, reduce_type=kind)
    return instruction(c_name, form, module=__name__, **options)(fixed)


def _block_reduce(kind: ReduceType, result: str) -> Any:
    return _of_one_kind(
        f"BlockReduce{kind.name.title()}",
        _reduce_blocks,
        kind,
        _old_order("repeat"),
        dtypes=by_chip(FLOATS),
        name=f"block_reduce_{kind.name.lower()}",
        doc=f"Store the {result} of each 32-byte block. `dst_rep_stride` counts rows of 8 results.",
    )


def _whole_extreme(kind: ReduceType, result: str) -> Any:
    return _of_one_kind(
        f"WholeReduce{kind.name.title()}",
        _reduce_repeats,
        kind,
        Form(DST, SRC, _MASK_FIRST, _ORDER, SET_MASK),
        dtypes=ORDERED,
        cycles=WHOLE_REPEAT,
        name=f"whole_reduce_{kind.name.lower()}",
        doc=f"Store each repeat's {result} and its first lane, `dst_rep_stride` results apart.",
    )


block_reduce_sum = _block_reduce(ReduceType.SUM, "sum")
block_reduce_max = _block_reduce(ReduceType.MAX, "maximum")
block_reduce_min = _block_reduce(ReduceType.MIN, "minimum")
whole_reduce_max = _whole_extreme(ReduceType.MAX, "maximum")
whole_reduce_min = _whole_extreme(ReduceType.MIN, "minimum")

whole_reduce_sum = instruction(
    "WholeReduceSum",
    Form(DST, SRC, _MASK_FIRST, SET_MASK),
    dtypes=SUMMED,
    partly=[ARCH_950],
    cycles=WHOLE_REPEAT,
    name="whole_reduce_sum",
    doc="Store one sum for each repeat, `dst_rep_stride` elements apart.",
)(_reduce_repeats)

repeat_reduce_sum = instruction(
    "RepeatReduceSum",
    Form(
        DST,
        SRC,
        Group(
            "lanes",
            _with_dst_block_stride,
            Int("repeat_time"),
            LANE_MASK,
            *map(Int, ("dst_blk_stride", "src_blk_stride", "dst_rep_stride", "src_rep_stride")),
            SET_MASK,
        ),
    ),
    dtypes=SUMMED,
    partly=[ARCH_950],
    cycles=WHOLE_REPEAT,
    name="repeat_reduce_sum",
    doc="Store one sum for each repeat, as `whole_reduce_sum` does. `dst_blk_stride` is not used.",
)(_reduce_repeats)

pair_reduce_sum = instruction(
    "PairReduceSum",
    _old_order("repeat_time"),
    dtypes=by_chip(FLOATS),
    name="pair_reduce_sum",
    doc="Store the sum of each two neighbouring lanes. `dst_rep_stride` counts 128 bytes.",
)(_reduce_pairs)

reduce_repeat = instruction(
    "ReduceRepeat",
    Form(_KIND, DST, SRC, _MASK_FIRST, _ORDER, SET_MASK, template=_KIND_FIRST),
    dtypes=ORDERED,
    cycles=WHOLE_REPEAT,
    name="reduce_repeat",
    doc="Reduce each repeat. This is CANN 9's name for the three `whole_reduce` calls.",
)(_reduce_repeats)

reduce_data_block = instruction(
    "ReduceDataBlock",
    Form(_KIND, DST, SRC, _MASK_FIRST, SET_MASK, template=_KIND_FIRST),
    dtypes=by_chip(FLOATS),
    name="reduce_data_block",
    doc="""Reduce each 32-byte block. This is CANN 9's name for the three `block_reduce` calls.

    A block with no active lane is skipped. A 950 stores 0, -inf or inf for it.
    """,
)(_reduce_blocks)

reduce_pair_elem = instruction(
    "ReducePairElem",
    Form(_KIND, DST, SRC, _MASK_FIRST, SET_MASK, template=_KIND_FIRST),
    dtypes=by_chip(FLOATS),
    name="reduce_pair_elem",
    doc="""Add each two neighbouring lanes. This is CANN 9's name for `pair_reduce_sum`.

    A pair with no active lane is skipped. A 950 stores 0 for it.
    """,
)(_reduce_pairs)
