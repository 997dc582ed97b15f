"""`ascot info`: what is installed."""

from typing import Annotated

import typer

import ascot
from ascot.base.cpu import INSTRUCTION_SETS
from ascot.cli.common import load_installed, new_table, show
from ascot.record.signatures import describe_dtypes
from ascot.record.variants import variant_names, with_variant
from ascot.runtime.operator import Operator
from ascot.tools.bench.gpu import describe_gpu
from ascot.tools.machine import describe_cpu


def _backends(operator: Operator) -> list[tuple[str, str]]:
    """Each one's label and dtypes."""
    compiled = ", ".join(["cpu"] * bool(operator.cpu) + ["cuda"] * bool(operator.gpu))
    labels = {"cpu": compiled} | {soc: f"sim:{soc}" for soc in operator.socs}
    rows = [(labels[key], describe_dtypes(operator, key)) for key in labels if labels[key]]
    return rows or [("none", "")]


def info(
    cmake_dir: Annotated[
        bool, typer.Option("--cmake-dir", help="Print only the folder to give CMake as ASC_DIR.")
    ] = False,
) -> None:
    """Show the operators, back ends, instruction set, threads and simulated SoCs."""
    from ascot.sim.soc import FAMILIES, SOCS, find_soc
    from ascot.tools.cmake.install import install_package

    if cmake_dir:
        print(install_package())
        return
    table = new_table("operator", "back end", "dtypes")
    operators, broken = load_installed()
    for name, operator in operators.items():
        for variant in variant_names(operator):
            record = with_variant(operator, variant)
            title = name if record is operator else f"  --variant {variant}"
            for place, backend in enumerate(_backends(record)):
                table.add_row("" if place else title, *backend)
    socs = new_table("simulated SoC", "cores", "UB bytes", "models, the default first")
    for family in FAMILIES:
        default = find_soc(family)
        models = ", ".join(soc.name for soc in SOCS if soc.family == family)
        socs.add_row(family, str(default.cores), str(default.architecture.ub_bytes), models)
    show(
        f"ascot {ascot.__version__}",
        f"CPU: {describe_cpu()}",
        f"instruction sets: {', '.join(INSTRUCTION_SETS)}",
        f"GPU: {describe_gpu() or 'none'}",
        "",
        table,
        *(f"BROKEN: {reason}" for reason in broken.values()),
        "",
        socs,
    )
