"""Sorting and merging, from the greatest score down. Equal scores keep their order.

On a 910B and a 950, a sorted item takes 8 bytes: the score, and then a uint32 index at byte 4. On a
310P it is a region proposal of 8 elements: x1, y1, x2, y2, score, label and two spare ones.
"""

from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np

from ascot.asc.context import instance, integer
from ascot.asc.declare import (
    Dtype,
    Flag,
    Form,
    Instruction,
    Int,
    Local,
    Out,
    Struct,
    Words,
    instruction,
    per_repeat,
)
from ascot.asc.dtypes import DataType, float32, uint32
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import UINT8, UINT12, UINT32
from ascot.asc.registry import FLOATS, by_chip, record
from ascot.asc.vector.elementwise import DST, SRC, SRC0
from ascot.asc.vector.operands import Operand, forbid_overlap
from ascot.asc.vector.patterns import dense, scattered
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES

_PAIR_BYTES, _PAIRS_PER_REPEAT = 8, 32
_PROPOSAL_FIELDS, _PROPOSALS_PER_REPEAT, _SCORE_FIELD, _LAST_FIELD = 8, 16, 4, 5
_LISTS, _MERGED = 4, "merged counts"
_LISTS_BY_VALID_BIT = {0b11: 2, 0b111: 3, 0b1111: 4}
_PAIRS, _PROPOSALS = by_chip(FLOATS, ""), by_chip("", FLOATS, "")
_TIMES = Int("repeat_time", 0, UINT8)
_SORT_COST, _MERGE_COST = per_repeat(16), per_repeat(0.5)


@record(in_header=True)
@dataclass
class MrgSortSrcList:
    """Up to four sorted lists."""

    dtype: DataType
    src1: Annotated[Any, "LocalTensor"] = None
    src2: Annotated[Any, "LocalTensor"] = None
    src3: Annotated[Any, "LocalTensor"] = None
    src4: Annotated[Any, "LocalTensor"] = None


@record(in_header=True)
@dataclass
class MrgSort4Info:
    """The number of items in each of four lists. `valid_bit` is 3, 7 or 15 for 2, 3 or 4 lists."""

    element_lengths: Annotated[Sequence[int], "uint16_t[4]"] = field(default=(0,) * _LISTS)
    if_exhausted_suspension: bool = False
    valid_bit: int = 15
    repeat_times: int = 1


def _descending(scores: Array) -> Array:
    """Return the order of each row. A NaN comes first."""
    return np.argsort(
        np.where(np.isnan(scores), -np.inf, -scores.astype(np.float64)), kind="stable"
    )


def _store_sorted(output: Operand, items: Array, marks: Array, score_field: int) -> None:
    """Sort `items`, which is (groups, items, fields), within each group."""
    order = _descending(items[:, :, score_field])[:, :, None]
    marks = np.take_along_axis(marks, order, 1)
    marks[marks[:, :, score_field].any(axis=1)] = np.iinfo(marks.dtype).max
    output.store(np.take_along_axis(items, order, 1).ravel(), marks.ravel())


def _paired(scores: Array, indices: Array, groups: int) -> Array:
    pairs = np.zeros((scores.size, _PAIR_BYTES // scores.itemsize), scores.dtype)
    pairs[:, 0] = scores
    pairs.view(np.uint32)[:, 1] = indices
    return pairs.reshape(groups, -1, pairs.shape[1])


def _sort_pairs(
    core: Core, dst: LocalTensor, src: LocalTensor, index: LocalTensor, count: int, groups: int
) -> None:
    scores, indices = Operand(core, src, dense(count)), Operand(core, index, dense(count))
    output = Operand(core, dst, dense(count * _PAIR_BYTES // dst.dtype.size), True)
    items = _paired(scores.values, indices.values, groups)
    _store_sorted(output, items, _paired(scores.marks, indices.marks, groups), 0)


@instruction(
    "Sort32", Form(DST, SRC0, Local("src1", uint32), _TIMES), dtypes=_PAIRS, cycles=_SORT_COST
)
def sort32(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    repeat_time: int,
) -> None:
    """In each repeat, pair 32 scores from `src0` with 32 indices from `src1`, and sort them."""
    if repeat_time:
        call.issue(core, repeat_time)
        _sort_pairs(core, dst, src0, src1, repeat_time * _PAIRS_PER_REPEAT, repeat_time)


@instruction(
    "Sort",
    Form(
        DST,
        Local("concat"),
        Local("index", uint32),
        Local("tmp"),
        _TIMES,
        Flag("is_full_sort", default=False, template=True, shown=True),
    ),
    dtypes=_PAIRS,
    partly=[ARCH_310P],
    cycles=_SORT_COST,
)
def sort(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    concat: LocalTensor,
    index: LocalTensor,
    tmp: LocalTensor,
    repeat_time: int,
    is_full_sort: bool,
) -> None:
    """Sort each 32 scores with their indices, or with `is_full_sort`, all of them together.

    A full sort overwrites as many bytes of `tmp` as it stores in `dst`.
    """
    if not repeat_time:
        return
    count = repeat_time * _PAIRS_PER_REPEAT
    merges = ((repeat_time - 1).bit_length() + 1) // 2 * is_full_sort
    call.issue(
        core, repeat_time + merges * count * _MERGE_COST.each_repeat / _SORT_COST.each_repeat
    )
    _sort_pairs(core, dst, concat, index, count, 1 if is_full_sort else repeat_time)
    if is_full_sort:
        used = count * _PAIR_BYTES // tmp.dtype.size
        Operand(core, tmp, dense(used), True).store(0, np.ones(used, bool))


@instruction(
    "Concat",
    Form(DST, SRC, Local("tmp"), _TIMES, only="python"),
    dtypes=_PAIRS,
    partly=[ARCH_310P],
)
def concat(
    core: Core, call: Instruction, dst: LocalTensor, src: LocalTensor, repeat_time: int
) -> None:
    """Prepare 16 scores a repeat for `sort`, which on these chips takes them as they are.

    In C++, `dst` becomes another name for `src`. In Python, the scores are copied to it.
    """
    count = min(repeat_time * _PAIRS_PER_REPEAT, src.get_size(), dst.get_size())
    if count and dst.address != src.address:
        call.issue(core, repeat_time)
        source = Operand(core, src, dense(count))
        Operand(core, dst, dense(count), True).store(source.values, source.marks)


@instruction(
    "Extract",
    Form(Local("dst_value"), Local("dst_index", uint32), SRC, _TIMES),
    dtypes=_PAIRS,
    partly=[ARCH_310P],
    cycles=per_repeat(4),
)
def extract(
    core: Core,
    call: Instruction,
    dst_value: LocalTensor,
    dst_index: LocalTensor,
    src: LocalTensor,
    repeat_time: int,
) -> None:
    """In each repeat, split 32 sorted items into their scores and their indices."""
    if not repeat_time:
        return
    count, fields = repeat_time * _PAIRS_PER_REPEAT, _PAIR_BYTES // src.dtype.size
    call.issue(core, repeat_time)
    source = Operand(core, src, dense(count * fields))
    values, marks = source.values.copy(), source.marks.copy()
    Operand(core, dst_value, dense(count), True).store(values[::fields], marks[::fields])
    indices = (each.view(np.uint32)[1::2] for each in (values, marks))
    Operand(core, dst_index, dense(count), True).store(*indices)


def _layout(core: Core, dtype: DataType) -> tuple[int, int]:
    """Return the number of elements in a sorted item, and which of them is the score."""
    if core.architecture is ARCH_310P:
        return _PROPOSAL_FIELDS, _SCORE_FIELD
    return _PAIR_BYTES // dtype.size, 0


def _merge_order(scores: Sequence[Array], stops: bool) -> tuple[Array, Array]:
    """Return the order in which items are taken, and how many come from each list."""
    # An item waits for those before it in its list, which matters if a list is not sorted.
    waited = np.concatenate([np.minimum.accumulate(each) for each in scores])
    order = _descending(waited)
    origin = np.repeat(np.arange(len(scores)), [each.size for each in scores])[order]
    if stops:
        ends = (np.flatnonzero(origin == number)[-1] for number in np.unique(origin))
        order = order[: min(ends) + 1]
    return order, np.bincount(origin[: order.size], minlength=_LISTS)


def _sources(core: Core, dst: LocalTensor, lists: MrgSortSrcList, info: MrgSort4Info) -> list[Any]:
    """Return each valid list's tensor and length."""
    if info.valid_bit not in _LISTS_BY_VALID_BIT:
        message = f"{api('valid_bit')} must be 3, 7 or 15, got {info.valid_bit}."
        core.fail("invalid-argument", message)
    tensors = lists.src1, lists.src2, lists.src3, lists.src4
    found = []
    for number in range(_LISTS_BY_VALID_BIT[info.valid_bit]):
        length = integer(core, "The length of a list", info.element_lengths[number], 0, UINT12)
        name = f"src{number + 1}"
        if length and instance(core, name, tensors[number], LocalTensor).dtype is not dst.dtype:
            message = f"{name} is {tensors[number].dtype}, but dst is {dst.dtype}."
            core.fail("invalid-argument", message)
        found.append((tensors[number], length))
    return found


def _merge(
    core: Core, call: Instruction, dst: LocalTensor, sort_list: MrgSortSrcList, params: MrgSort4Info
) -> None:
    lists, (fields, score) = _sources(core, dst, sort_list, params), _layout(core, dst.dtype)
    total = sum(length for _, length in lists)
    repeats = integer(core, api("repeat_times"), params.repeat_times, 0, UINT8)
    if not total * repeats:
        return
    call.issue(core, total * repeats)
    alignment = min(fields * dst.dtype.size, BLOCK_BYTES)
    for start in range(0, repeats * total * fields, total * fields):
        sources = [
            Operand(core, tensor[start:], dense(length * fields), False, alignment)
            if length
            else None
            for tensor, length in lists
        ]
        read = [source for source in sources if source]
        scores = [each.values[score::fields] if each else np.empty(0) for each in sources]
        order, core.registers[_MERGED] = _merge_order(scores, params.if_exhausted_suspension)
        output = Operand(core, dst[start:], dense(order.size * fields), True, alignment)
        for source in read:
            forbid_overlap(core, output, source, "a source list")
        values = np.concatenate([each.values for each in read]).reshape(-1, fields)
        marks = np.concatenate([each.marks for each in read]).reshape(-1, fields)
        if marks[:, score].any():
            marks[:] = np.iinfo(marks.dtype).max
        output.store(values[order].ravel(), marks[order].ravel())


class _Lists(Struct):
    """An MrgSortSrcList, which in C++ is a template."""

    def __init__(self, name: str) -> None:
        super().__init__(name, MrgSortSrcList)
        self.c_type = "const MrgSortSrcList<T>&"


_INFO = Struct("params", MrgSort4Info)


@instruction(
    "MrgSort",
    Form(DST, _Lists("sort_list"), _INFO),
    Form(
        DST,
        _Lists("sort_list"),
        Words("element_count_list", "uint16_t", _LISTS),
        Words("sorted_num", "uint32_t", _LISTS, written=True),
        Int("valid_bit"),
        _TIMES,
        Flag("is_exhausted_suspension", default=False, template=True),
        only="python",
    ),
    dtypes=_PAIRS,
    partly=[ARCH_310P],
    cycles=_MERGE_COST,
)
def mrg_sort(
    core: Core,
    call: Instruction,
    dst: LocalTensor,
    sort_list: MrgSortSrcList,
    params: MrgSort4Info | None,
    element_count_list: Sequence[int],
    sorted_num: MutableSequence[int],
    valid_bit: int,
    repeat_time: int,
    is_exhausted_suspension: bool,
) -> None:
    """Merge up to four sorted lists. Each repeat moves on by the four lists' total length.

    With suspension, the merge stops when a list runs out. `sorted_num`, or `get_mrg_sort_result`,
    then tells how many items came from each list.
    """
    info = params or MrgSort4Info(
        element_count_list, is_exhausted_suspension, valid_bit, repeat_time
    )
    _merge(core, call, dst, sort_list, info)
    if is_exhausted_suspension:
        sorted_num[:] = _merged_counts(core)


@instruction("MrgSort4", Form(DST, _Lists("src"), _INFO), dtypes=_PROPOSALS, cycles=_MERGE_COST)
def mrg_sort4(
    core: Core, call: Instruction, dst: LocalTensor, src: MrgSortSrcList, params: MrgSort4Info
) -> None:
    """Merge up to four sorted lists of region proposals."""
    _merge(core, call, dst, src, params)


def _merged_counts(core: Core) -> tuple[int, ...]:
    return tuple(map(int, core.registers.get(_MERGED, (0,) * _LISTS)))


get_mrg_sort_result = instruction(
    "GetMrgSortResult",
    Form(*(Out(f"list{number}", "uint16_t") for number in range(1, _LISTS + 1))),
    name="get_mrg_sort_result",
    doc="Return how many items the last merge took from each of its four lists.",
)(_merged_counts)


def _sorted_elements(core: Core, dtype: DataType, elem_count: int, elem_offset: int) -> int:
    return (elem_offset if elem_count is None else elem_count) * _layout(core, dtype)[0]


_SCORES = Dtype("dtype", default=float32)

get_sort_len = instruction(
    "GetSortLen",
    Form(Int("elem_count", 0, UINT32), _SCORES, returns="uint32_t"),
    dtypes=by_chip(FLOATS),
    name="get_sort_len",
    doc="Return how many elements of `dtype` hold this many sorted items.",
)(_sorted_elements)

get_sort_offset = instruction(
    "GetSortOffset",
    Form(Int("elem_offset", 0, UINT32), _SCORES, returns="uint32_t"),
    dtypes=by_chip(FLOATS),
    name="get_sort_offset",
    doc="Return the element of `dtype` at which the sorted item with this number starts.",
)(_sorted_elements)


@instruction("RpSort16", Form(DST, SRC, _TIMES), dtypes=_PROPOSALS, cycles=_SORT_COST)
def rp_sort16(
    core: Core, call: Instruction, dst: LocalTensor, src: LocalTensor, repeat_time: int
) -> None:
    """In each repeat, sort 16 region proposals."""
    if repeat_time:
        call.issue(core, repeat_time)
        shape = repeat_time, _PROPOSALS_PER_REPEAT, _PROPOSAL_FIELDS
        everything = dense(repeat_time * _PROPOSALS_PER_REPEAT * _PROPOSAL_FIELDS)
        source, output = Operand(core, src, everything), Operand(core, dst, everything, True)
        items, marks = source.values.reshape(shape), source.marks.reshape(shape)
        _store_sorted(output, items, marks, _SCORE_FIELD)


def _move_field(c_name: str, name: str, doc: str, into_proposals: bool) -> Any:
    def meaning(
        core: Core,
        call: Instruction,
        dst: LocalTensor,
        src: LocalTensor,
        repeat_time: int,
        mode_number: int,
    ) -> None:
        if count := repeat_time * _PROPOSALS_PER_REPEAT:
            call.issue(core, repeat_time)
            packed, spread = (
                dense(count),
                scattered(np.arange(count) * _PROPOSAL_FIELDS + mode_number),
            )
            source = Operand(core, src, packed if into_proposals else spread)
            output = Operand(core, dst, spread if into_proposals else packed, True)
            output.store(source.values.copy(), source.marks.copy())

    form = Form(DST, SRC, _TIMES, Int("mode_number", 0, _LAST_FIELD))
    return instruction(c_name, form, dtypes=_PROPOSALS, name=name, doc=doc)(meaning)


proposal_concat = _move_field(
    "ProposalConcat",
    "proposal_concat",
    "In each repeat, store 16 elements in field `mode_number` of 16 region proposals.",
    into_proposals=True,
)
proposal_extract = _move_field(
    "ProposalExtract",
    "proposal_extract",
    "In each repeat, take field `mode_number` of 16 region proposals.",
    into_proposals=False,
)
