"""The engine behind instructions that compute each lane from the same lane of their sources."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.vector.lanes import Lanes
from ascot.asc.vector.operands import Operand, check_finite, check_overlap, destination
from ascot.base.arrays import Array
from ascot.sim.core import Core
from ascot.sim.pipes import V


class Operation(NamedTuple):
    """What one instruction computes.

    `compute` takes the sources' values, then any scalar. A lane is arbitrary if any bit of a
    source's lane is, unless `trace` follows single bits: it takes the sources' marks, then what
    `compute` takes.
    """

    name: str
    compute: Callable[..., Any]
    trace: Callable[..., Array] | None = None
    accumulates: bool = False  # its last source may be what an earlier repeat wrote


def apply(
    core: Core,
    operation: Operation,
    lanes: Lanes,
    dst: LocalTensor,
    sources: Sequence[LocalTensor],
    *scalars: Any,
    reads_dst: bool = False,
) -> None:
    """Run `operation` over `lanes`. With `reads_dst`, dst's old value is a last source."""
    if not lanes.total:
        return
    core.issue(V, operation.name, lanes.repeats, lanes.width)
    inputs = [
        Operand(core, source, lanes.pattern(number, source.dtype.size))
        for number, source in enumerate(sources, 1)
    ]
    if reads_dst:
        inputs.append(Operand(core, dst, lanes.pattern(0, dst.dtype.size)))
    output = destination(core, dst, lanes)
    chained = False
    for operand in inputs:
        may_accumulate = operation.accumulates and operand is inputs[-1] and bool(lanes.strides)
        chained |= check_overlap(core, output, operand, output.size < operand.size, may_accumulate)
    if chained:
        _run_repeat_by_repeat(operation, lanes.repeats, output, inputs, scalars)
    else:
        _run(operation, output, inputs, scalars)
    if not operation.trace:
        check_finite(core, output)


def _run(operation: Operation, output: Operand, inputs: list[Operand], scalars: Any) -> None:
    values = [operand.values for operand in inputs]
    marks = [operand.marks for operand in inputs]
    result_marks: Any = 0
    if any(map(np.count_nonzero, marks)):
        if operation.trace:
            result_marks = operation.trace(*marks, *values, *scalars)
        else:
            result_marks = np.logical_or.reduce([lane_marks != 0 for lane_marks in marks])
    output.store(operation.compute(*values, *scalars), result_marks)


def _run_repeat_by_repeat(
    operation: Operation, repeats: int, output: Operand, inputs: list[Operand], scalars: Any
) -> None:
    rows = {operand: operand.elements().reshape(repeats, -1) for operand in (output, *inputs)}
    for repeat in range(repeats):
        for operand, elements in rows.items():
            operand.where = elements[repeat]
        _run(operation, output, inputs, scalars)
