"""The back ends at hand for an operator, each as a function on NumPy arrays."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from ascot.base.cpu import instruction_set
from ascot.base.dtypes import DType
from ascot.record.case import Case
from ascot.record.extras import extras
from ascot.record.signatures import leading_dtypes
from ascot.runtime.cuda.devices import default_device
from ascot.runtime.cuda.transfer import on_arrays
from ascot.runtime.operator import Operator
from ascot.runtime.simulated import choose_device, run_on_device
from ascot.sim import Device
from ascot.sim.allowing import as_error
from ascot.sim.soc import SoC, find_soc
from ascot.tools.generated_cases import generate_cases, generate_simulated_cases, quick_cases
from ascot.tools.tiling import full_tiles


@dataclass(frozen=True)
class Target:
    name: str
    cases: list[Case]
    # Takes a case's arguments and the outputs, by name.
    run: Callable[..., None]
    # What a case runs inside, such as a device with the case's cores.
    setting: Callable[[Case], AbstractContextManager[Any]] = nullcontext
    # The dtypes that take the operator's acceptance tests.
    acceptance_dtypes: Sequence[DType] = ()
    soc: SoC | None = None

    @property
    def backend(self) -> str:
        """Its key in the record's `dtypes`."""
        return self.soc.family if self.soc else "cpu"


def _run_on_cpu(kernel: Callable[..., None], isa: str, /, **arguments: Any) -> None:
    with instruction_set(isa):
        kernel(**arguments)


def _cpu_targets(operator: Operator, quick: bool) -> list[Target]:
    if not operator.cpu:
        return []
    dtypes = leading_dtypes(operator, "cpu")
    cases = quick_cases(dtypes) if quick else generate_cases(dtypes)
    instruction_sets = extras(operator).instruction_sets
    if not instruction_sets:
        return [Target("cpu", cases, operator.cpu)]
    return [
        Target(
            f"cpu:{isa}",
            cases,
            partial(_run_on_cpu, operator.cpu, isa),
            acceptance_dtypes=() if quick else dtypes,
        )
        for isa in instruction_sets
    ]


def _gpu_targets(operator: Operator, quick: bool) -> list[Target]:
    if not operator.gpu or not default_device():
        return []
    dtypes = leading_dtypes(operator, "cpu")
    cases = quick_cases(dtypes) if quick else generate_cases(dtypes, streaming=False)
    name = "cuda" if default_device() == "cuda" else "cuda:interpreter"
    return [Target(name, cases, on_arrays(operator))]


def _run_simulated(operator: Operator, soc: SoC, /, **arguments: Any) -> None:
    """Here a warning fails too, unless it is allowed."""
    device = choose_device(operator, soc.name)
    earlier = len(device.launches)
    run_on_device(operator, device, **arguments)
    for launch in device.launches[earlier:]:
        for warning in launch.warnings:
            if not warning.allowed:
                raise as_error(warning)


def _sim_target(operator: Operator, soc: SoC, quick: bool, kind: str) -> Target:
    dtypes = leading_dtypes(operator, soc.family)
    if quick:
        cases = quick_cases(dtypes, soc.cores)
    else:
        cases = generate_simulated_cases(dtypes, soc.cores, full_tiles(operator, soc, dtypes))
    return Target(
        f"{kind}:{soc.family if soc == find_soc(soc.family) else soc.name}",
        cases,
        partial(_run_simulated, operator, soc),
        setting=lambda case: Device(soc.name, cores=case.cores),
        acceptance_dtypes=() if quick else dtypes,
        soc=soc,
    )


def sim_targets(
    operator: Operator, soc: str | None = None, quick: bool = False, kind: str = "sim"
) -> list[Target]:
    """The operator's kernel on `soc`, or on each of its SoCs."""
    names = operator.socs if soc is None else [soc]
    return [_sim_target(operator, choose_device(operator, name).soc, quick, kind) for name in names]


def _exported_targets(operator: Operator, soc: str | None, quick: bool) -> list[Target]:
    """The kernel and the tiling function as `ascot export` writes them, compiled."""
    from ascot.tools.export.compiled import exported

    names = operator.socs if soc is None else [soc]
    return [sim_targets(exported(operator, name), name, quick, "exported")[0] for name in names]


def find_targets(
    operator: Operator, backend: str | None = None, soc: str | None = None, quick: bool = False
) -> list[Target]:
    """All of them, or those that `backend` and `soc` name: "cpu" means every "cpu:..."."""
    wanted = None if backend is None else "".join(backend.split()).lower()
    kind, colon, variant = (wanted or "sim").partition(":")
    if kind in ("sim", "exported") and operator.socs and (wanted or soc is not None):
        if colon and soc is not None and find_soc(variant) != find_soc(soc):
            raise ValueError(f"--backend {backend} and --soc {soc} name different SoCs")
        find = sim_targets if kind == "sim" else _exported_targets
        return find(operator, variant if colon else soc, quick)
    if soc is not None:
        raise ValueError(f"{operator.name}: --soc {soc} needs a simulated back end")
    # Looking for a GPU imports torch, which a run on the CPU alone is spared.
    on_gpu = [] if kind == "cpu" else _gpu_targets(operator, quick)
    targets = _cpu_targets(operator, quick) + on_gpu + sim_targets(operator, None, quick)
    if wanted is None:
        return targets
    chosen = [target for target in targets if wanted in (target.name, target.name.split(":")[0])]
    if not chosen:
        at_hand = ", ".join(target.name for target in targets)
        raise ValueError(f"{operator.name}: no backend {backend!r} to verify; at hand: {at_hand}")
    return chosen
