"""Tries values of tuning parameters: checks the result of each, and measures its modelled time."""

import inspect
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from ascot.ascendc.worker.process import Worker
from ascot.base.spelling import spelling
from ascot.record.extras import extras
from ascot.record.given import read_attribute
from ascot.runtime.macros import with_macros
from ascot.runtime.operator import Operator
from ascot.sim import Device, KernelError, Launch
from ascot.sim.allowing import allowing, read_allow
from ascot.sim.device import recording
from ascot.tools.profile.sample_launch import plain_case, require_mask
from ascot.tools.verify.check import try_case
from ascot.tools.verify.options import Options
from ascot.tools.verify.outcome import Trial
from ascot.tools.verify.streams import divert_output
from ascot.tools.verify.targets import sim_targets

MAX_POINTS = 256

# One value for each name, as the user wrote it.
Point: TypeAlias = Mapping[str, str]

_POWER = re.compile(r"(\d{1,9})(?:\^|\*\*)(\d{1,2})")


@dataclass(frozen=True)
class Measured:
    point: Point
    # None if the result is wrong, since the time of a wrong kernel means nothing.
    cycles: int | None
    # What the result was held to: "reference", "consistency" or "exit status".
    check: str
    problem: Sequence[str] = ()


def read_sweeps(texts: Sequence[str]) -> dict[str, list[str]]:
    """Read each `NAME=A,B,C`. A power such as 2^12 is worked out."""
    sweeps: dict[str, list[str]] = {}
    for text in texts:
        name, _, listed = (
            part.strip() for part in unicodedata.normalize("NFKC", text).partition("=")
        )
        values = re.findall(
            r"[^\s,;\N{IDEOGRAPHIC COMMA}]+", listed.removeprefix("[").removesuffix("]")
        )
        if not (name.isascii() and name.isidentifier() and values):
            raise ValueError(f"--sweep: write NAME=A,B,C, got {text!r}")
        if thousands := next((each for each in values if re.fullmatch(r"0\d+", each)), None):
            raise ValueError(
                f"--sweep: {thousands} starts with 0; a comma separates values, not thousands"
            )
        plain = (
            str(int(power[1]) ** int(power[2])) if (power := _POWER.fullmatch(each)) else each
            for each in values
        )
        sweeps[name] = list(dict.fromkeys([*sweeps.get(name, []), *plain]))
    if (count := math.prod(map(len, sweeps.values()))) > MAX_POINTS:
        raise ValueError(f"--sweep: these are {count} combinations; the limit is {MAX_POINTS}")
    return sweeps


def points_of(sweeps: Mapping[str, Sequence[str]]) -> list[Point]:
    return [dict(zip(sweeps, row, strict=True)) for row in itertools.product(*sweeps.values())]


def ranked(results: Iterable[Measured]) -> list[Measured]:
    """The fastest first, and those that failed last."""
    return sorted(results, key=lambda each: math.inf if each.cycles is None else each.cycles)


def total_cycles(launches: Iterable[Launch]) -> int:
    return sum(launch.cycles for launch in launches)


def tiling_keywords(operator: Operator) -> dict[str, inspect.Parameter]:
    """The tiling function's parameters beyond those that a call fills."""
    assert operator.tiling
    parameters = list(inspect.signature(operator.tiling).parameters.values())
    beyond = parameters if extras(operator).host else parameters[1 + len(operator.parameters) :]
    return {each.name: each for each in beyond if each.default is not each.empty}


def tuned(operator: Operator, point: Point) -> tuple[Operator, dict[str, str]]:
    """Return the record with the point's keywords in its tiling, and the rest as macros."""
    assert operator.tiling
    parameters = {spelling(name): each for name, each in tiling_keywords(operator).items()}
    is_cpp, keywords, macros = isinstance(operator.kernel, Path), dict[str, Any](), {}
    for name, text in point.items():
        parameter = parameters.get(spelling(name))
        if parameter:
            keywords[parameter.name] = read_attribute(
                f"--sweep {name}", text, type(parameter.default)
            )
        elif not is_cpp:
            known = ", ".join(each.name for each in parameters.values()) or "none"
            raise ValueError(
                f"--sweep: the tiling function of {operator.name} has no parameter {name} with a "
                f"default value; it has {known}. Add one at the end, such as `{name}: int = 2`"
            )
        # The tiling and the kernel may both need a value, such as the number of buffers.
        if is_cpp and (not parameter or name.isupper()):
            macros[name] = text
    return replace(operator, tiling=partial(operator.tiling, **keywords)), macros


@dataclass(frozen=True)
class RecordSweep:
    """One call of an operator that has a record. `load` returns the record, in any process."""

    load: Callable[[], Operator]
    options: Options
    mask: str | None

    def measure(self, worker: Worker, point: Point) -> Measured:
        try:
            trial, cycles = worker.call(self._try, point, timeout=self.options.seconds)
        except KernelError as error:
            trial, cycles = Trial().raised(error), 0
        return Measured(point, None if trial.problem else cycles, "reference", trial.problem)

    def _try(self, point: Point) -> tuple[Trial, int]:
        divert_output()
        options, (operator, macros) = self.options, tuned(self.load(), point)
        target = sim_targets(operator, options.soc, quick=True)[0]
        assert target.soc
        device = Device(target.soc.name, cores=options.cores)
        case = plain_case(operator, device, options.given, self.mask)
        with recording() as launches, allowing(read_allow(options.allow)), with_macros(macros):
            trial = try_case(operator, target, case)
        if not trial.problem:
            require_mask(operator, case, self.mask)
        return trial, total_cycles(launches)
