"""The engine behind instructions that compute each lane from the same lane of their sources."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ascot.asc.declare import Form, Instruction, Local, Scalar, Struct, instruction
from ascot.asc.dtypes import DataType
from ascot.asc.memory.tensors import LocalTensor
from ascot.asc.params import BinaryRepeatParams, UnaryRepeatParams
from ascot.asc.vector.footprints import footprint
from ascot.asc.vector.lanes import COUNT, COUNT_OR_REGISTER, PLAIN_COUNT, Lanes, repeats
from ascot.asc.vector.operands import Operand, check_finite, check_overlap, coincide, destination
from ascot.asc.vector.precision import flushed, flushes_subnormals, settled
from ascot.base.arrays import Array
from ascot.sim.core import Core

DST, SRC, SRC0, SRC1 = Local("dst"), Local("src"), Local("src0"), Local("src1")
UNARY_REPEATS, BINARY_REPEATS = repeats(UnaryRepeatParams), repeats(BinaryRepeatParams)
# A call may name the scalar's type too, as in Adds<half, half>.
SCALAR_TEMPLATES = "T, is_set_mask", "T, class S, is_set_mask"

UNARY = Form(DST, SRC, COUNT), Form(DST, SRC, UNARY_REPEATS)
BINARY = Form(DST, SRC0, SRC1, COUNT), Form(DST, SRC0, SRC1, BINARY_REPEATS)
WITH_SCALAR = (
    Form(DST, SRC, Scalar("scalar"), COUNT_OR_REGISTER, template=SCALAR_TEMPLATES),
    Form(DST, SRC, Scalar("scalar"), UNARY_REPEATS, template=SCALAR_TEMPLATES),
)
BINARY_COUNT = (Form(DST, SRC0, SRC1, PLAIN_COUNT),)
# The sources' dtype may differ from dst's.
MIXED = tuple(
    Form(DST, Local("src0", "U"), Local("src1", "U"), extent) for extent in (COUNT, BINARY_REPEATS)
)


def configurable(forms: Sequence[Form], config: type) -> list[Form]:
    """Add the template argument that chooses a 950's algorithm to each of `forms`."""
    last = Struct("config", config, default=config(), template=True)
    return [Form(*form.items, last) for form in forms]


_IS_STALE = attrgetter("stale")


class Operation(NamedTuple):
    """What one instruction computes.

    `compute` takes the sources' values, then any scalar. A lane is arbitrary if any bit of a
    source's lane is, unless `trace` follows single bits: it takes the sources' marks, then what
    `compute` takes.
    """

    compute: Callable[..., Any]
    trace: Callable[..., Array] | None = None
    accumulates: bool = False  # its last source may be what an earlier repeat wrote
    reads_dst: bool = False  # dst's old value is a last source
    cancels: bool = False  # it gives 0 for an integer and itself, whatever that holds


def lanewise(
    c_name: str,
    forms: Sequence[Form],
    *,
    trace: Callable[..., Array] | None = None,
    accumulates: bool = False,
    reads_dst: bool = False,
    cancels: bool = False,
    last: Callable[[Core, DataType], Any] | None = None,
    **declaration: Any,
) -> Callable[[Callable[..., Any]], Callable[..., None]]:
    """Declare a lane-wise instruction above a NumPy function of its sources and its scalar.

    If `last` is given, it makes one more argument from the core and dst's dtype.
    """

    def declare(compute: Callable[..., Any]) -> Callable[..., None]:
        plain = Operation(compute, trace, accumulates, reads_dst, cancels)
        flushing = plain._replace(compute=lambda *xs: flushed(compute(*map(flushed, xs))))

        def meaning(
            core: Core,
            call: Instruction,
            lanes: Lanes,
            dst: LocalTensor,
            src: LocalTensor | None,
            src0: LocalTensor,
            src1: LocalTensor,
            scalar: Any,
            config: Any,
        ) -> None:
            operation = flushing if config and flushes_subnormals(core, config) else plain
            scalars: tuple[Any, ...] = () if scalar is None else (scalar,)
            if last:
                scalars += (last(core, dst.dtype),)
            apply(
                core, call, operation, lanes, dst, (src0, src1) if src is None else (src,), scalars
            )

        declaration.update(name=compute.__name__, doc=compute.__doc__, module=compute.__module__)
        return instruction(c_name, *forms, **declaration)(meaning)

    return declare


def apply(
    core: Core,
    call: Instruction,
    operation: Operation,
    lanes: Lanes,
    dst: LocalTensor,
    sources: Sequence[LocalTensor],
    scalars: Sequence[Any] = (),
) -> None:
    """Run `operation` over `lanes`."""
    if not lanes.total:
        return
    call.issue(core, lanes.repeats, lanes.width, footprint(lanes, dst, *sources))
    inputs = [
        Operand(core, source, lanes.pattern(number, source.dtype.size))
        for number, source in enumerate(sources, 1)
    ]
    if operation.reads_dst:
        inputs.append(Operand(core, dst, lanes.pattern(0, dst.dtype.size)))
    output = destination(core, dst, lanes)
    chained = False
    for operand in inputs:
        if output.start < operand.end and operand.start < output.end:
            accumulates = operation.accumulates and operand is inputs[-1] and bool(lanes.strides)
            chained |= check_overlap(core, output, operand, output.size < operand.size, accumulates)
    if chained:
        _run_repeat_by_repeat(core, operation, lanes, output, inputs, scalars)
    else:
        _run(core, operation, output, inputs, scalars)
    if not operation.trace:
        check_finite(core, output)


def _run(
    core: Core, operation: Operation, output: Operand, inputs: list[Operand], scalars: Any
) -> None:
    values = [operand.values for operand in inputs]
    result_marks: Any = 0
    if any(map(_IS_STALE, inputs)):
        marks = [operand.marks for operand in inputs]
        if operation.cancels and values[0].dtype.kind in "iu" and coincide(*inputs):
            result_marks = 0
        elif operation.trace:
            result_marks = operation.trace(*marks, *values, *scalars)
        else:
            result_marks = np.logical_or.reduce([lane_marks != 0 for lane_marks in marks])
    result = operation.compute(*values, *scalars)
    output.store(result if operation.trace else settled(core, result), result_marks)


def _run_repeat_by_repeat(
    core: Core,
    operation: Operation,
    lanes: Lanes,
    output: Operand,
    inputs: list[Operand],
    scalars: Any,
) -> None:
    step = lanes.lanes_in_a_repeat
    for start in range(0, lanes.total, step):
        parts = [operand.part(start, step) for operand in inputs]
        _run(core, operation, output.part(start, step), parts, scalars)
