"""Narrows a target to the cases that a user asks for."""

from dataclasses import dataclass, replace

from ascot.base.arrays import Shape
from ascot.base.dtypes import DType, names
from ascot.record.case import Case
from ascot.record.signatures import leading_dtypes
from ascot.runtime.operator import Operator
from ascot.sim import Device
from ascot.tools.verify.targets import Target


@dataclass(frozen=True)
class Selection:
    """None leaves the choice open. A shape replaces the generated cases by one for each dtype."""

    shape: Shape | None = None
    dtype: DType | None = None
    cores: int | None = None
    pattern: str = "random"
    seed: int = 0


def narrow(operator: Operator, target: Target, selection: Selection) -> Target:
    dtypes = leading_dtypes(operator, target.backend)
    if selection.dtype is not None:
        if selection.dtype not in dtypes:
            raise TypeError(
                f"{operator.name}: {target.name} has no {selection.dtype}; it takes {names(dtypes)}"
            )
        dtypes = [selection.dtype]
    if selection.shape is None:
        cases = [case for case in target.cases if case.dtype in dtypes]
        accepted = [dtype for dtype in target.acceptance_dtypes if dtype in dtypes]
    else:
        cases = [Case(selection.shape, each, selection.pattern, selection.seed) for each in dtypes]
        accepted = []
    if selection.cores is not None:
        if not target.soc:
            raise ValueError(f"{operator.name}: --cores needs a simulated back end")
        cores = Device(target.soc.name, cores=selection.cores).cores
        cases = [replace(case, cores=cores) for case in cases]
    return replace(target, cases=cases, acceptance_dtypes=accepted)
