"""Runs one case on one back end, and says how its result differs from the reference's."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ascot.core.arrays import Array
from ascot.core.dtypes import bits_dtype
from ascot.devkit.verify.targets import Target
from ascot.ops.case import Case
from ascot.ops.operator import Operator

SHOWN_DIFFERENCES = 5


@dataclass(frozen=True)
class Failure:
    case: str
    arguments: list[str]
    problem: list[str]
    # The command line that repeats it.
    command: str = ""


def check_case(operator: Operator, target: Target, case: Case) -> Failure | None:
    # A fresh copy of the case, because drawing from it moves its generator.
    arguments = operator.cases(replace(case))
    (output,) = operator.outputs
    inputs = {name: value for name, value in arguments.items() if name != output}
    expected = np.asarray(operator.reference(**inputs))
    out = arguments[output] if output in arguments else poisoned(expected)
    kept = {
        name: value.copy()
        for name, value in inputs.items()
        if isinstance(value, np.ndarray) and value is not out
    }
    try:
        with target.setting(case):
            target.run(**inputs, **{output: out})
    except Exception as error:
        problem = describe_error(error)
    else:
        problem = differences(output, expected, out)
        for name, before in kept.items():
            problem += differences(f"input {name}", before, inputs[name])
    if not problem:
        return None
    described = [_describe(name, value, value is out) for name, value in inputs.items()]
    title = f"shape {case.shape}, {case.dtype}, {case.pattern} mask, seed {case.seed}"
    cores = f", {case.cores} core{'s' if case.cores > 1 else ''}" if case.cores else ""
    return Failure(title + cores, described, problem)


def describe_error(error: Exception) -> list[str]:
    return f"{type(error).__name__}: {error}".splitlines()


def poisoned(expected: Array) -> Array:
    """An output in which every bit is wrong, so that a byte left unwritten shows."""
    return np.array(~_bits(expected), order="C").view(expected.dtype)


def differences(name: str, expected: Array, actual: Array) -> list[str]:
    wrong = _bits(expected) != _bits(actual)
    if not wrong.any():
        return []
    lines = [f"{name}: {np.count_nonzero(wrong)} of {expected.size} elements differ"]
    for place in np.flatnonzero(wrong)[:SHOWN_DIFFERENCES]:
        index = tuple(int(i) for i in np.unravel_index(place, expected.shape))
        lines.append(
            f"  at {list(index)}: expected {_show(expected, index)}, got {_show(actual, index)}"
        )
    return lines


def _bits(array: Array) -> Array:
    return array.view(bits_dtype(array.dtype))


def _show(array: Array, index: tuple[int, ...]) -> str:
    return f"{array[index]} (0x{int(_bits(array)[index]):0{2 * array.itemsize}x})"


def _describe(name: str, value: Any, in_place: bool) -> str:
    if not isinstance(value, np.ndarray):
        return f"{name} = {value}"
    layout = "" if value.flags.c_contiguous else f", byte strides {value.strides}"
    return f"{name}: {value.dtype} {value.shape}{layout}{', in place' if in_place else ''}"
