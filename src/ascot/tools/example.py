"""Runs an operator's example the way a CANN program would call it."""

import sys
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.base.dtypes import FLOATS
from ascot.record.case import Case
from ascot.record.draw import complete, draw
from ascot.record.signatures import leading_dtypes
from ascot.runtime.checked_call import read_call
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import choose_device
from ascot.runtime.two_phase import phase_one, phase_two
from ascot.sim.allowing import allowing, as_error

_DEFAULT_SHAPE = (2, 4)


class StaleExample(ValueError):
    """A record's example is not a call that the record takes."""


def example_arguments(operator: Operator, family: str) -> dict[str, Any]:
    """Return the checked arguments of the record's own example, with new arrays for the outputs."""
    assert operator.example
    given = operator.example()
    try:
        return read_call(operator, family, complete(operator, given, "example"))
    except (TypeError, ValueError) as error:
        code = getattr(operator.example, "__code__", None)
        place = f"{code.co_filename}:{code.co_firstlineno}: " if code else ""
        reason = str(error).removeprefix(f"{operator.name}: ")
        raise StaleExample(
            f"{place}the example does not fit {operator.name} as it is now: {reason}"
        ) from None


def run_example(
    operator: Operator, soc: str | None = None, allow: Collection[str] = ()
) -> dict[str, Array]:
    """The outputs, by name. An operator with no example of its own gets a small plain case."""
    device = choose_device(operator, soc)
    family = device.soc.family
    if operator.example:
        arguments = example_arguments(operator, family)
    else:
        case = Case(_DEFAULT_SHAPE, leading_dtypes(operator, family)[0])
        arguments = read_call(operator, family, draw(operator, family, case).arguments)
    with device, allowing(allow):
        size, executor = phase_one(operator)(*(arguments[name] for name in operator.parameters))
        phase_two(operator)(np.empty(size, np.uint8), size, executor)
    for finding in (each for launch in device.launches for each in launch.warnings):
        if not finding.allowed:
            raise as_error(finding)
        print(f"warning: {finding}", file=sys.stderr)
    return {name: arguments[name] for name in operator.outputs}


def result_lines(outputs: dict[str, Array]) -> Iterator[str]:
    """As CANN's examples print them. Where there are several outputs, each goes by its name."""
    for name, output in outputs.items():
        label = name if len(outputs) > 1 else "result"
        for index, value in enumerate(output.flat):
            text = f"{float(value):f}" if output.dtype in FLOATS else int(value)
            yield f"{label}[{index}] is: {text}"
