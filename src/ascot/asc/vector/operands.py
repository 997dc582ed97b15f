"""A vector instruction's checked access to a tensor, and the rules on overlapping operands."""

import numpy as np

from ascot._machine import Operand as Operand
from ascot.asc.context import not_modelled
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.vector.lanes import Lanes
from ascot.asc.vector.patterns import Pattern
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.findings import api
from ascot.sim.soc import ARCH_310P, BLOCK_BYTES

# Adding this once for each repeat keeps different repeats' addresses apart.
_APART = 1 << 40


def _bytes_by_repeat(operand: Operand) -> tuple[Array, Array]:
    """Return the address of every byte, and the repeat that touches it."""
    pattern, size = operand.pattern, operand.size
    elements = np.arange(pattern.lanes) if pattern.offsets is None else pattern.offsets
    addresses = (operand.address + elements[:, None] * size + np.arange(size)).ravel()
    return addresses, np.arange(addresses.size) // (pattern.per_repeat * size)


def destination(core: Core, tensor: LocalTensor, lanes: Lanes) -> Operand:
    """Return the `dst` operand of an instruction that writes one element for each lane."""
    size = tensor.dtype.size
    if lanes.strides and lanes.strides[0] == 0:
        per_block = BLOCK_BYTES // size
        lowest = (lanes.mask & -lanes.mask).bit_length() - 1
        if lowest // per_block != (lanes.mask.bit_length() - 1) // per_block:
            core.fail("invalid-argument", "A destination block stride of 0 is undefined.")
    return Operand(core, tensor, lanes.pattern(0, size), True)


def check_finite(core: Core, result: Operand) -> None:
    """Fail if arithmetic gave inf or NaN on a 310P, which does not follow IEEE there."""
    if (
        core.architecture is ARCH_310P
        and not (np.isfinite(result.values) | (result.marks != 0)).all()
    ):
        not_modelled(
            core, f"inf and NaN from {api(core.instruction_name)} on the {core.soc.family}"
        )


def _meet(dst: Operand, src: Operand) -> bool:
    return dst.start < src.end and src.start < dst.end


def _same_and_once(a: Pattern, b: Pattern) -> bool:
    """Whether two equally long patterns are plainly one, which visits no element twice."""
    return a.offsets is b.offsets and (a.runs is None or a.runs.distinct)


def coincide(a: Operand, b: Operand) -> bool:
    """Whether two operands of one call are plainly the same lanes."""
    return a.address == b.address and a.pattern.offsets is b.pattern.offsets


def forbid_overlap(core: Core, dst: Operand, src: Operand, role: str) -> None:
    """Fail if `dst` and `src` share any byte."""
    if _meet(dst, src) and np.isin(_bytes_by_repeat(dst)[0], _bytes_by_repeat(src)[0]).any():
        message = f"{api(core.instruction_name)}'s dst must not overlap {role}."
        core.fail("invalid-argument", message, "write to another buffer.")


def check_overlap(
    core: Core, dst: Operand, src: Operand, shrinks: bool = False, may_accumulate: bool = False
) -> bool:
    """Apply the general rule on overlap, and say whether a repeat reads an earlier one's result.

    Within a repeat the two coincide or are disjoint, and only an instruction that
    `may_accumulate` reads what an earlier repeat wrote. One that `shrinks` its data may start at
    its source's address. One that widens its data may end where its source ends, which Huawei's
    page does not promise but working operators rely on.
    """
    if not _meet(dst, src) or (shrinks and dst.address == src.address):
        return False
    alike = dst.size == src.size and dst.pattern.lanes == src.pattern.lanes
    if alike and dst.address == src.address and _same_and_once(dst.pattern, src.pattern):
        return False
    (written, write_repeat), (read, read_repeat) = _bytes_by_repeat(dst), _bytes_by_repeat(src)
    shared = np.isin(written + write_repeat * _APART, read + read_repeat * _APART)
    in_shared_repeat = np.isin(write_repeat, write_repeat[shared])
    problem = ""
    widens = dst.size > src.size and dst.end == src.end
    if shared.any() and not (widens or (alike and (written == read)[in_shared_repeat].all())):
        problem = "partly overlaps a source within one repeat"
    # The sort is stable, so the first match for an address is its earliest write.
    order = np.argsort(written, kind="stable")
    first = order[np.searchsorted(written[order], read).clip(max=order.size - 1)]
    chained = bool(((written[first] == read) & (write_repeat[first] < read_repeat)).any())
    if chained and not may_accumulate:
        problem = problem or "overwrites bytes that a later repeat reads"
    if problem:
        core.fail(
            "invalid-argument",
            f"{api(core.instruction_name)}'s dst (UB bytes [{dst.start}, {dst.end})) {problem} "
            f"(UB bytes [{src.start}, {src.end})).",
            "make them coincide exactly, or write to another buffer.",
        )
    return chained
