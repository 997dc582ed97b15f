"""A vector instruction's checked access to a tensor, and the rules on overlapping operands."""

from typing import Any

import numpy as np

from ascot.asc.context import instance, not_modelled
from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import LocalTensor, check_aligned
from ascot.asc.vector.lanes import Lanes
from ascot.asc.vector.patterns import Pattern
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES


def dtype_of(core: Core, name: str, **tensors: object) -> DataType:
    """Return the dtype that these local tensors share, which this SoC must have `name` for."""
    first: DataType | None = None
    for role, tensor in tensors.items():
        dtype = instance(core, role, tensor, LocalTensor).dtype
        if first is not None and dtype is not first:
            core.fail(
                "invalid-argument",
                f"{name} needs operands of one dtype, but {next(iter(tensors))} is {first} "
                f"and {role} is {dtype}.",
                "convert with cast, or view the bytes with reinterpret_cast.",
            )
        first = dtype
    assert first is not None
    core.require(name, first.name)
    return first


class Operand:
    """Some elements of a tensor. Making one checks and records the current instruction's access."""

    __slots__ = ("address", "all_marks", "all_values", "end", "pattern", "size", "start", "where")

    def __init__(
        self,
        core: Core,
        tensor: LocalTensor,
        pattern: Pattern,
        writes: bool = False,
        alignment: int = BLOCK_BYTES,
    ) -> None:
        check_aligned(core, tensor, alignment)
        self.address, self.size = address, size = tensor.address, tensor.dtype.size
        runs = [(address + start * size, address + end * size) for start, end in pattern.runs]
        core.touch_ub(tensor.buffer, runs, writes)
        self.start, self.end, self.pattern = runs[0][0], runs[-1][1], pattern
        self.all_values, self.all_marks = core.ub.views(tensor.dtype.numpy)
        first = address // size
        self.where: slice | Array = (
            slice(first, first + pattern.lanes)
            if pattern.offsets is None
            else pattern.offsets + first
        )

    @property
    def values(self) -> Array:
        """The lanes' values. This may be a view of UB."""
        return self.all_values[self.where]

    @property
    def marks(self) -> Array:
        """For each lane, the bits of it that were never written. This may be a view."""
        return self.all_marks[self.where]

    def store(self, values: Any, marks: Any = 0) -> None:
        """Write the lanes. `marks` are bits as in `marks`, or a bool for each whole lane."""
        if isinstance(marks, np.ndarray) and marks.dtype == bool:
            marks = -marks.astype(self.all_marks.dtype)
        self.all_values[self.where] = values
        self.all_marks[self.where] = marks

    def elements(self) -> Array:
        """Return each lane's element number in UB."""
        where = self.where
        return np.arange(where.start, where.stop) if isinstance(where, slice) else where

    def bytes_by_repeat(self) -> tuple[Array, Array]:
        """Return the address of every byte, and the repeat that touches it."""
        addresses = (self.elements()[:, None] * self.size + np.arange(self.size)).ravel()
        return addresses, np.arange(addresses.size) // (self.pattern.per_repeat * self.size)


def destination(core: Core, tensor: LocalTensor, lanes: Lanes) -> Operand:
    """Return the `dst` operand of an instruction that writes one element for each lane."""
    size = tensor.dtype.size
    if lanes.strides and lanes.strides[0] == 0:
        per_block = BLOCK_BYTES // size
        lowest = (lanes.mask & -lanes.mask).bit_length() - 1
        if lowest // per_block != (lanes.mask.bit_length() - 1) // per_block:
            core.fail("invalid-argument", "A destination block stride of 0 is undefined.")
    return Operand(core, tensor, lanes.pattern(0, size), writes=True)


def check_finite(core: Core, result: Operand) -> None:
    """Fail if arithmetic gave inf or NaN on a 310P, which does not follow IEEE there."""
    if (
        core.architecture is ARCH_310P
        and not (np.isfinite(result.values) | (result.marks != 0)).all()
    ):
        not_modelled(core, f"inf and NaN from {core.instruction.name} on the {core.soc.family}")


def _meet(dst: Operand, src: Operand) -> bool:
    return dst.start < src.end and src.start < dst.end


def _same_and_once(a: Pattern, b: Pattern) -> bool:
    """Whether two equally long patterns are plainly one, which visits no element twice."""
    return a.offsets is b.offsets and sum(end - start for start, end in a.runs) == a.lanes


def forbid_overlap(core: Core, dst: Operand, src: Operand, role: str) -> None:
    """Fail if `dst` and `src` share any byte."""
    if _meet(dst, src) and np.isin(dst.bytes_by_repeat()[0], src.bytes_by_repeat()[0]).any():
        message = f"{core.instruction.name}'s dst must not overlap {role}."
        core.fail("invalid-argument", message, "write to another buffer.")


def check_overlap(
    core: Core, dst: Operand, src: Operand, shrinks: bool = False, may_accumulate: bool = False
) -> bool:
    """Apply the general rule on overlap, and say whether a repeat reads an earlier one's result.

    Within a repeat the two coincide or are disjoint, and only an instruction that
    `may_accumulate` reads what an earlier repeat wrote. One that `shrinks` its data may start at
    its source's address.
    """
    if not _meet(dst, src) or (shrinks and dst.address == src.address):
        return False
    alike = dst.size == src.size and dst.pattern.lanes == src.pattern.lanes
    if alike and dst.address == src.address and _same_and_once(dst.pattern, src.pattern):
        return False
    (written, write_repeat), (read, read_repeat) = dst.bytes_by_repeat(), src.bytes_by_repeat()
    shared = np.isin(written + write_repeat * core.ub.size, read + read_repeat * core.ub.size)
    in_shared_repeat = np.isin(write_repeat, write_repeat[shared])
    problem = ""
    if shared.any() and not (alike and (written == read)[in_shared_repeat].all()):
        problem = "partly overlaps a source within one repeat"
    first_write = np.full(max(dst.end, src.end), np.iinfo(np.int64).max)
    np.minimum.at(first_write, written, write_repeat)
    chained = bool((first_write[read] < read_repeat).any())
    if chained and not may_accumulate:
        problem = problem or "overwrites bytes that a later repeat reads"
    if problem:
        core.fail(
            "invalid-argument",
            f"{core.instruction.name}'s dst (UB bytes [{dst.start}, {dst.end})) {problem} "
            f"(UB bytes [{src.start}, {src.end})).",
            "make them coincide exactly, or write to another buffer.",
        )
    return chained
