"""Runs one case on one back end, and says how its result differs from the reference's."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.base.blame import blame
from ascot.record.case import Case
from ascot.record.draw import Drawn, draw
from ascot.record.record import ShapeError
from ascot.runtime.operator import Operator
from ascot.sim import KernelError
from ascot.tools.verify.compare import differences, poisoned
from ascot.tools.verify.targets import Target


@dataclass(frozen=True)
class Failure:
    case: str
    arguments: list[str]
    problem: list[str]
    # The command line that repeats it.
    command: str = ""


def _expected(operator: Operator, drawn: Drawn, inputs: dict[str, Any]) -> dict[str, Array]:
    """The reference's results, rounded to the outputs' dtypes."""
    with np.errstate(all="ignore"):  # inf and NaN are results, not faults
        results = operator.reference(**inputs)
        results = results if isinstance(results, tuple) else (results,)
        if len(results) != len(operator.outputs) or any(each is None for each in results):
            raise TypeError(f"the reference must return {', '.join(operator.outputs)}")
        expected = {}
        for (name, (shape, dtype)), result in zip(drawn.outputs.items(), results, strict=True):
            # A copy, in case the result is an input that the back end goes on to overwrite.
            expected[name] = np.array(result, dtype)
            # A built-in's options, such as a region, may ask for a part of the result.
            if expected[name].shape != shape and inputs.keys() <= set(operator.parameters):
                raise ValueError(
                    f"the reference gives {name} the shape {np.shape(result)}, "
                    f"but infer_shape gives it {shape}"
                )
    return expected


def _problems(operator: Operator, target: Target, case: Case, drawn: Drawn) -> list[str]:
    inputs = {name: value for name, value in drawn.arguments.items() if name not in drawn.outputs}
    copies = {name: x.copy() for name, x in inputs.items() if isinstance(x, np.ndarray)}
    expected = _expected(operator, drawn, inputs)
    outputs = {
        name: drawn.arguments[name] if name in drawn.arguments else poisoned(values)
        for name, values in expected.items()
    }
    with target.setting(case):
        target.run(**inputs, **outputs)
    problems = []
    for name, out in outputs.items():
        problems += differences(name, expected[name], out, operator.tolerance)
    for name, before in copies.items():
        if not any(inputs[name] is out for out in outputs.values()):
            problems += differences(f"input {name}", before, inputs[name])
    return problems


def check_case(operator: Operator, target: Target, case: Case) -> Failure | None:
    """Raises a ShapeError for a case that the operator does not take."""
    arguments: dict[str, Any] = {}
    try:
        drawn = draw(operator, target.backend, case)
        arguments = drawn.arguments
        problem = _problems(operator, target, case, drawn)
    except ShapeError:
        raise
    except Exception as error:
        problem = describe_error(error)
    if not problem:
        return None
    written = [arguments[name] for name in operator.outputs if name in arguments]
    described = [
        _describe(name, value, any(value is out for out in written))
        for name, value in arguments.items()
        if name not in operator.outputs
    ]
    # Only an operator with a mask, or the like, draws on the pattern.
    pattern = "" if case.pattern == "random" else f", {case.pattern} masks"
    title = f"shape {case.shape}, {case.dtype}{pattern}, seed {case.seed}"
    cores = f", {case.cores} core{'s' if case.cores > 1 else ''}" if case.cores else ""
    return Failure(title + cores, described, problem)


def describe_error(error: Exception) -> list[str]:
    # A finding has its own file and line.
    return (
        f"KernelError: {error}" if isinstance(error, KernelError) else blame(error)
    ).splitlines()


def _describe(name: str, value: Any, in_place: bool) -> str:
    if not isinstance(value, np.ndarray):
        return f"{name} = {value}"
    layout = "" if value.flags.c_contiguous else f", byte strides {value.strides}"
    return f"{name}: {value.dtype} {value.shape}{layout}{', in place' if in_place else ''}"
