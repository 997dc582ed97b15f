"""Narrows the cases of an operator's record to those that a user asks for."""

import math
from dataclasses import replace

from ascot.base.dtypes import DType, names
from ascot.cann.cases.rows import Interface
from ascot.cann.cases.sample import Sample, Span
from ascot.cann.cases.tables import as_samples, named
from ascot.record.attributes import type_of
from ascot.record.case import Case
from ascot.record.draw import read_for, shape_problem
from ascot.record.given import Given
from ascot.record.signatures import leading_dtypes, matching
from ascot.runtime.operator import Operator
from ascot.sim import Device
from ascot.tools.verify.options import Options
from ascot.tools.verify.targets import Target


def narrow(operator: Operator, target: Target, options: Options) -> tuple[Target, list[str]]:
    """The target with those cases, and why any row of a table is left out."""
    types = {name: type_of(declared) for name, declared in operator.attributes.items()}
    given = read_for(operator, options.given)
    dtypes, reasons = _dtypes(operator, target, given), list[str]()
    accepted: list[DType] = []
    if options.table:
        interface = Interface(operator.inputs, operator.outputs, types)
        samples, reasons = as_samples(options.rows, interface)
        cases = []
        for sample in [named(samples, options.case)] if options.case else samples:
            try:
                cases.append(_of_row(operator, target, sample, given, options.seed))
            except TypeError as reason:
                reasons.append(f"A row is left out: {reason}.")
        cases = [case for case in cases if case.dtype in dtypes]
    elif options.case:
        raise ValueError(f"{operator.name}: --case names a row of a table, so it needs --cases")
    elif (shape := given.case_shape(operator.inputs)) is not None:
        cases = [Case(shape, each, options.pattern, options.seed, given=given) for each in dtypes]
    else:
        cases = [replace(case, given=given) for case in target.cases if case.dtype in dtypes]
        accepted = [dtype for dtype in target.acceptance_dtypes if dtype in dtypes]
    if options.cores is not None:
        if not target.soc:
            raise ValueError(f"{operator.name}: --cores needs a simulated back end")
        cores = Device(target.soc.name, cores=options.cores).cores
        cases = [replace(case, cores=cores) for case in cases]
    return replace(target, cases=cases, acceptance_dtypes=accepted), reasons


def _dtypes(operator: Operator, target: Target, given: Given) -> list[DType]:
    """The first tensor's dtypes that go with those given."""
    dtypes, first = leading_dtypes(operator, target.backend), operator.tensors[0]
    if given.dtype is not None and given.dtype not in dtypes:
        raise TypeError(
            f"{operator.name}: {target.name} has no {given.dtype}; it takes {names(dtypes)}"
        )
    bare = {} if given.dtype is None else {first: given.dtype}
    choices = matching(operator, target.backend, bare | dict(given.dtypes))
    return list(dict.fromkeys(signature[first] for signature in choices))


def _of_row(operator: Operator, target: Target, sample: Sample, given: Given, seed: int) -> Case:
    """Raises a TypeError if the operator does not take the row's tensors."""
    for name, group in sample.inputs.items():
        if problem := shape_problem(operator, name, len(group)):
            raise TypeError(problem)
    inputs = {name: group[0] for name, group in sample.inputs.items() if group}
    dtypes = {name: group[0].dtype for name, group in sample.tensors.items() if group}
    signature = matching(operator, target.backend, dtypes)[0]
    ranges = {
        name: (min(span.low, span.high), max(span.low, span.high))
        for name, operand in inputs.items()
        if isinstance(span := operand.values, Span)
        and span.low is not None
        and span.high is not None
        and math.isfinite(span.high - span.low)
    }
    row = Given(
        shapes={name: [] for name in operator.optional_inputs}
        | {name: [operand.shape] for name, operand in inputs.items()}
        | dict(given.shapes),
        dtypes=dtypes,
        attributes={**sample.attributes, **given.attributes},
        row=sample.name,
        ranges=ranges,
    )
    shape = next(
        (group[0].shape for group in (*sample.inputs.values(), *sample.outputs.values()) if group),
        (),
    )
    return Case(shape, signature[operator.tensors[0]], seed=seed, given=row)
