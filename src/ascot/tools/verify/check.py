"""Runs one case of an operator's record on one back end, and compares it with the reference."""

from typing import Any

import numpy as np

from ascot.base.arrays import Array
from ascot.record.case import Case
from ascot.record.draw import Drawn, draw
from ascot.record.record import ShapeError
from ascot.runtime.operator import Operator
from ascot.tools.compare import differences, max_error, poisoned
from ascot.tools.verify.outcome import Trial
from ascot.tools.verify.targets import Target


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


def compare_output(
    trial: Trial, name: str, expected: Array, actual: Array, tolerance: float | None
) -> None:
    """Record an output's error, and fail if it is past the tolerance."""
    fault = f"wrong values of {name} in {expected.dtype}"
    trial.fail(fault, differences(name, expected, actual, tolerance))
    trial.measure(expected.dtype.name, max_error(expected, actual))


def compare_input(trial: Trial, name: str, before: Array, after: Array) -> None:
    trial.fail(f"the input {name} is changed", differences(f"input {name}", before, after))


def _run(trial: Trial, operator: Operator, target: Target, case: Case, drawn: Drawn) -> None:
    inputs = {name: value for name, value in drawn.arguments.items() if name not in drawn.outputs}
    copies = {name: x.copy() for name, x in inputs.items() if isinstance(x, np.ndarray)}
    expected = _expected(operator, drawn, inputs)
    outputs = {
        name: drawn.arguments[name] if name in drawn.arguments else poisoned(values)
        for name, values in expected.items()
    }
    with target.setting(case) as device:
        try:
            target.run(**inputs, **outputs)
        finally:
            launches = device.launches if target.soc else []
            trial.findings += [each for launch in launches for each in launch.warnings]
    for name, out in outputs.items():
        compare_output(trial, name, expected[name], out, operator.tolerance)
    for name, before in copies.items():
        if not any(inputs[name] is out for out in outputs.values()):
            compare_input(trial, name, before, inputs[name])


def try_case(operator: Operator, target: Target, case: Case) -> Trial:
    trial, arguments = Trial(), {}
    try:
        drawn = draw(operator, target.backend, case)
        arguments = drawn.arguments
        _run(trial, operator, target, case, drawn)
    except ShapeError as refusal:
        return trial.stop("refused", refusal)
    except Exception as error:
        trial.raised(error)
    trial.attributes = {name: arguments[name] for name in operator.attributes if name in arguments}
    trial.absent = {name: arguments.get(name) is None for name in operator.optional_inputs}
    if trial.problem:
        written = [arguments[name] for name in operator.outputs if name in arguments]
        trial.arguments = [
            _describe(name, value, any(value is out for out in written))
            for name, value in arguments.items()
            if name not in operator.outputs
        ]
    return trial


def check_case(operator: Operator, target: Target, case: Case) -> Trial | None:
    """None if the case passes. Raises a ShapeError for a case that the operator does not take."""
    trial = try_case(operator, target, case)
    if trial.result == "refused":
        raise ShapeError(*trial.problem)
    return trial if trial.problem else None


def _describe(name: str, value: Any, in_place: bool) -> str:
    if not isinstance(value, np.ndarray):
        return f"{name} = {value}"
    layout = "" if value.flags.c_contiguous else f", byte strides {value.strides}"
    return f"{name}: {value.dtype} {value.shape}{layout}{', in place' if in_place else ''}"
